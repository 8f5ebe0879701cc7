package remote

import (
	"cmp"
	"context"
	"strings"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// translator turns the nodes that DataFrames make into Spark's, for one statement. After a failure its results are
// worthless, and err holds the first.
type translator struct {
	ctx      context.Context
	session  *session
	withRows bool
	err      error
	// isBlamed is set once err names the Go line that built its node.
	isBlamed bool
	// uploaded counts the bytes of local data.
	uploaded int64

	// ids numbers the nodes, so that a column can say which one it is from.
	ids       map[unresolved.Plan]int64
	relations map[unresolved.Plan]*wire.Relation
	// cached has each node after those inside it.
	cached []*unresolved.Cached
	// variables are the parameters of the lambdas around the expression at hand.
	variables []string
	// textual names what is being written out as SQL, for refusals.
	textual string
}

func newTranslator(ctx context.Context, s *session, withRows bool) *translator {
	return &translator{ctx: ctx, session: s, withRows: withRows, ids: map[unresolved.Plan]int64{}, relations: map[unresolved.Plan]*wire.Relation{}}
}

func (t *translator) fail(err error)          { t.err = cmp.Or(t.err, err) }
func (t *translator) refuse(what, why string) { t.fail(engine.CannotTravel(what, why)) }

// idOf returns a node's number, and for nil, 0, which is not sent.
func (t *translator) idOf(plan unresolved.Plan) *int64 {
	if plan == nil {
		return nil
	}
	if t.ids[plan] == 0 {
		t.ids[plan] = t.session.lastID.Add(1)
	}
	return new(t.ids[plan])
}

func (t *translator) relation(plan unresolved.Plan) *wire.Relation {
	if t.relations[plan] == nil {
		isSound := t.err == nil
		relation := cmp.Or(t.node(plan), &wire.Relation{})
		if isSound && t.err != nil && !t.isBlamed && plan != nil && plan.Site().IsKnown() {
			t.err = plan.Site().Blame(t.err)
			t.isBlamed = true
		}
		relation.Common, t.relations[plan] = &wire.Relation_Common{Id: t.idOf(plan)}, relation
	}
	return t.relations[plan]
}

// columnsOf asks Spark, which runs no job for it.
func (t *translator) columnsOf(relation *wire.Relation) (columns types.Schema) {
	if t.err == nil {
		columns, t.err = t.session.schemaOf(t.ctx, relation)
	}
	return columns
}

// over returns a new relation with the rows of a plan, which can take a number of its own.
func (t *translator) over(plan unresolved.Plan) *wire.Relation {
	return &wire.Relation{Project: &wire.Project{Input: t.relation(plan), Items: []*wire.Expr{{Star: &wire.Name{}}}}}
}

var (
	joinKinds = [...]wire.Join_Kind{
		unresolved.Inner: wire.Join_INNER, unresolved.LeftOuter: wire.Join_LEFT_OUTER, unresolved.RightOuter: wire.Join_RIGHT_OUTER,
		unresolved.FullOuter: wire.Join_FULL_OUTER, unresolved.LeftSemi: wire.Join_LEFT_SEMI, unresolved.LeftAnti: wire.Join_LEFT_ANTI,
	}
	setKinds = [...]wire.SetOperation_Kind{
		unresolved.Union: wire.SetOperation_UNION, unresolved.Intersect: wire.SetOperation_INTERSECT, unresolved.Except: wire.SetOperation_EXCEPT,
	}
)

func (t *translator) node(plan unresolved.Plan) *wire.Relation {
	switch n := plan.(type) {
	case *unresolved.Verbatim:
		return &wire.Relation{Sql: t.sql(n)}
	case *unresolved.Table:
		return &wire.Relation{Read: &wire.Read{Table: t.table(n)}}
	case *unresolved.Files:
		return &wire.Relation{Read: &wire.Read{Files: t.files(n)}}
	case *unresolved.Source:
		return &wire.Relation{Local: &wire.Local{Arrow: t.upload(n.Source)}}
	case *unresolved.TableFunction:
		return &wire.Relation{TableFunction: &wire.Call{Name: n.Call.Name, Args: t.exprs(n.Call.Args)}}
	case *unresolved.As:
		if n.Columns != nil {
			return &wire.Relation{ToDf: &wire.Columns{Input: t.relation(n.Input), Names: n.Columns}}
		}
		return &wire.Relation{Alias: &wire.Named{Input: t.relation(n.Input), Name: n.Name}}
	case *unresolved.Select:
		return t.selection(n)
	case *unresolved.Pivot:
		return t.pivot(n)
	case *unresolved.Unpivot:
		return &wire.Relation{Unpivot: t.unpivot(n)}
	case *unresolved.Filter:
		return &wire.Relation{Filter: &wire.Filter{Input: t.relation(n.Input), Condition: t.expr(n.Condition)}}
	case *unresolved.Join:
		join := &wire.Join{Left: t.relation(n.Left), Right: t.relation(n.Right), Kind: joinKinds[n.Type], Using: n.Using}
		if n.On != nil {
			join.On = t.expr(n.On)
		} else if n.Using == nil {
			join.Kind = wire.Join_CROSS
		}
		return &wire.Relation{Join: join}
	case *unresolved.SetOperation:
		return &wire.Relation{SetOperation: &wire.SetOperation{
			Left: t.relation(n.Left), Right: t.relation(n.Right), Kind: setKinds[n.Op], All: n.All, ByName: n.ByName, AllowMissing: n.AllowMissing,
		}}
	case *unresolved.Sort:
		return &wire.Relation{Sort: &wire.Sort{Input: t.relation(n.Input), Keys: t.sortKeys(n.Keys), Global: !n.Local}}
	case *unresolved.Limit:
		if n.Count == nil {
			return &wire.Relation{Offset: t.count(n.Input, n.Offset)}
		}
		return &wire.Relation{Limit: t.count(n.Input, n.Count)}
	case *unresolved.Hint:
		return &wire.Relation{Hint: &wire.Named{Input: t.relation(n.Input), Name: n.Name, Args: t.exprs(n.Args)}}
	case *unresolved.Sample:
		return &wire.Relation{Sample: &wire.Sample{Input: t.relation(n.Input), Fraction: n.Fraction, Seed: n.Seed}}
	case *unresolved.WithColumns:
		with := &wire.WithColumns{Input: t.relation(n.Input)}
		for i, name := range n.Names {
			with.Columns = append(with.Columns, &wire.Alias{Input: t.expr(n.Exprs[i]), Names: []string{name}})
		}
		return &wire.Relation{WithColumns: with}
	case *unresolved.Rename:
		return renamed(t.relation(n.Input), n.From, n.To)
	case *unresolved.Drop:
		return &wire.Relation{Drop: t.drop(n)}
	case *unresolved.DropDuplicates:
		return &wire.Relation{Deduplicate: &wire.Columns{Input: t.relation(n.Input), Names: n.Columns, All: len(n.Columns) == 0}}
	case *unresolved.Deferred:
		if columns := t.columnsOf(t.relation(n.Input)); t.err == nil {
			return t.over(n.Build(n.Input, columns))
		}
	case *unresolved.Cached:
		relation := t.over(n.Input)
		t.cached = append(t.cached, n)
		return relation
	case *unresolved.Transform:
		t.refuse("the step "+n.Name+" of a Dataset", "it is Go code; say it with Columns, or collect the rows first")
	case *unresolved.Invalid:
		t.fail(n.Err)
	default:
		t.fail(types.InternalError.Errorf("no DataFrame makes a %T", n))
	}
	return nil
}

// nameSQL returns a name that Spark's parser takes apart again.
func (t *translator) nameSQL(parts ...string) string { return t.withoutVariables(quoted(parts...)) }

// withoutVariables refuses text that would change on its way into Spark's parser, even between quotes.
func (t *translator) withoutVariables(text string) string {
	if strings.Contains(text, "${") {
		t.refuse("the name "+text, "Spark would read ${ as the start of a variable")
	}
	return text
}

func (t *translator) table(n *unresolved.Table) *wire.Read_Table {
	if n.AsOf != nil {
		t.refuse("AS OF outside a statement's text", "use the option versionAsOf or timestampAsOf")
	}
	return &wire.Read_Table{Name: t.nameSQL(n.Name...), Options: n.Options}
}

func (t *translator) files(n *unresolved.Files) *wire.Read_Files {
	if n.FS != nil {
		t.refuse("an fs.FS or an io.Reader", "its bytes are in this process; put them on Spark's storage")
	} else if n.Format == "" {
		t.refuse("a file whose format is to be detected",
			"Spark must be told the format; use Format and Load, or in SQL, parquet.`path`")
	}
	return &wire.Read_Files{Format: n.Format, Schema: sql.ColumnsText(n.Schema), Options: n.Options, Paths: n.Paths}
}

func (t *translator) count(input unresolved.Plan, count unresolved.Expr) *wire.Count {
	n := t.expr(count).GetLiteral()
	if n.GetBigInt() != 0 {
		t.fail(types.ErrorClass("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE").Errorf("a limit or an offset of %d is not an INT", n.GetBigInt()))
	}
	return &wire.Count{Input: t.relation(input), Count: n.GetInt()}
}

func renamed(input *wire.Relation, from, to []string) *wire.Relation {
	rename := &wire.Rename{Input: input}
	for i := range from {
		rename.Renames = append(rename.Renames, &wire.Pair{Key: from[i], Value: &to[i]})
	}
	return &wire.Relation{Rename: rename}
}

// drop sends a plain name as text, which leaves out every column that has it.
func (t *translator) drop(n *unresolved.Drop) *wire.Drop {
	drop := &wire.Drop{Input: t.relation(n.Input)}
	for _, name := range n.Columns {
		if len(name.Parts) == 1 && name.Origin == nil {
			drop.Names = append(drop.Names, name.Parts[0])
		} else {
			drop.Columns = append(drop.Columns, t.expr(name))
		}
	}
	return drop
}
