package server

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// node translates a relation. Inputs come before the expressions that read them, which name their nodes.
func (t *translator) node(r *wire.Relation) plan {
	switch {
	case r.Read != nil:
		return t.read(r.Read)
	case r.Sql != nil:
		return t.sqlRelation(r.Sql, nil)
	case r.Range != nil:
		return numbers(r.Range)
	case r.Local != nil:
		return t.local(r.Local.Schema, r.Local.Arrow)
	case r.Uploaded != nil:
		return t.uploaded(r.Uploaded)
	case r.Checkpointed != nil:
		return t.session.checkpointed(r.Checkpointed.Text)
	case r.TableFunction != nil:
		return &unresolved.TableFunction{Call: unresolved.Apply(r.TableFunction.Name, t.exprs(r.TableFunction.Args)...)}
	case r.WithRelations != nil:
		return t.withRelations(r.WithRelations)
	case r.Project != nil:
		return t.project(r.Project)
	case r.Filter != nil:
		return &unresolved.Filter{Input: t.relation(r.Filter.Input), Condition: t.expr(r.Filter.Condition)}
	case r.Join != nil:
		return t.join(r.Join, false)
	case r.LateralJoin != nil:
		return t.join(r.LateralJoin, true)
	case r.SetOperation != nil:
		return t.setOperation(r.SetOperation)
	case r.Aggregate != nil:
		return t.aggregate(r.Aggregate)
	case r.Sort != nil && len(r.Sort.Keys) == 0:
		return malformed("key to sort by")
	case r.Sort != nil:
		return &unresolved.Sort{Input: t.relation(r.Sort.Input), Keys: mapped(r.Sort.Keys, t.sortKey), Local: !r.Sort.Global}
	case r.Limit != nil:
		return &unresolved.Limit{Input: t.relation(r.Limit.Input), Count: integer(r.Limit.Count)}
	case r.Offset != nil:
		return &unresolved.Limit{Input: t.relation(r.Offset.Input), Offset: integer(r.Offset.Count)}
	case r.Tail != nil:
		return t.tail(r.Tail)
	case r.Sample != nil:
		return t.sample(r.Sample)
	case r.Deduplicate != nil:
		return t.deduplicate(r.Deduplicate)
	case r.Hint != nil:
		return &unresolved.Hint{Input: t.relation(r.Hint.Input), Name: r.Hint.Name, Args: t.hintArguments(r.Hint)}
	case r.Repartition != nil:
		return t.repartition(r.Repartition)
	case r.RepartitionBy != nil:
		return t.repartitionBy(r.RepartitionBy)
	case r.Watermark != nil: // it means nothing to a batch
		return &unresolved.As{Input: t.relation(r.Watermark.Input)}
	case r.Observe != nil:
		return t.observed(r)
	case r.Show != nil:
		return t.show(r.Show, asText)
	case r.Html != nil:
		return t.show(r.Html, asHTML)
	case r.Catalog != nil:
		return t.catalog(r.Catalog)
	}
	return cmp.Or(t.columnsNode(r), t.statisticsNode(r), t.pythonNode(r), plan(malformed("kind of relation")))
}

// columnsNode returns nil unless a relation changes the columns of its input.
func (t *translator) columnsNode(r *wire.Relation) plan {
	switch {
	case r.Alias != nil:
		return &unresolved.As{Input: t.relation(r.Alias.Input), Name: r.Alias.Name}
	case r.ToDf != nil:
		return &unresolved.As{Input: t.relation(r.ToDf.Input), Columns: append([]string{}, r.ToDf.Names...)}
	case r.Rename != nil:
		renames := r.Rename.Renames
		return &unresolved.Rename{Input: t.relation(r.Rename.Input), From: mapped(renames, (*wire.Pair).GetKey), To: mapped(renames, (*wire.Pair).GetValue)}
	case r.Drop != nil:
		return t.drop(r.Drop)
	case r.WithColumns != nil:
		return t.withColumns(r.WithColumns)
	case r.Unpivot != nil:
		return t.unpivot(r.Unpivot)
	case r.Conform != nil:
		schema, err := t.typeOf(r.Conform.Schema)
		if err != nil || schema.Kind() != types.KindStruct {
			return malformed("schema")
		}
		return frames.Matching(t.relation(r.Conform.Input), schema.Fields())
	case r.Transpose != nil:
		input := t.relation(r.Transpose.Input)
		return frames.Transpose(input, cmp.Or(t.exprs(r.Transpose.Index)...), t.collector)
	}
	return nil
}

func integer(value int32) expr { return unresolved.Integer(types.Int, int64(value)) }

func numbers(r *wire.Range) plan {
	call := unresolved.Apply("range")
	for _, bound := range []int64{r.Start, r.End, r.Step} {
		call.Args = append(call.Args, unresolved.Integer(types.BigInt, bound))
	}
	if r.Partitions != nil {
		call.Args = append(call.Args, integer(*r.Partitions))
	}
	return &unresolved.TableFunction{Call: call}
}

func optionsOf(given map[string]string) unresolved.Options {
	if len(given) == 0 {
		return nil
	}
	options := unresolved.Options{}
	for key, value := range given {
		options[strings.ToLower(key)] = value
	}
	return options
}

func (t *translator) formatOr(name string) string {
	return strings.ToLower(cmp.Or(name, conf.DefaultSource.Get(t.session.engine.Settings())))
}

func (t *translator) read(r *wire.Read) plan {
	if r.Table != nil {
		name, err := sql.ParseName(r.Table.Name)
		if err != nil {
			return failed(err)
		}
		return &unresolved.Table{Name: name, Options: optionsOf(r.Table.Options)}
	}
	files := &unresolved.Files{Format: t.formatOr(r.Files.GetFormat()), Paths: r.Files.GetPaths(), Options: optionsOf(r.Files.GetOptions())}
	if path, ok := files.Options["path"]; ok {
		files.Paths = append(slices.Clip(files.Paths), path)
		delete(files.Options, "path")
	}
	if len(files.Paths) == 0 && files.Format != jdbc.Format {
		return failed(errArgument.Errorf("there is no path to read"))
	}
	if r.Files.Schema != "" {
		_, schema, err := t.parseSchema(r.Files.Schema)
		if err != nil {
			return failed(err)
		}
		files.Schema = schema
	}
	return files
}

// withRelations gives the references to subqueries or, as named queries, to SQL.
func (t *translator) withRelations(w *wire.WithRelations) plan {
	for _, reference := range w.References {
		t.references[reference.GetCommon().GetId()] = reference
	}
	if w.Root.GetSql() != nil {
		return t.sqlRelation(w.Root.Sql, w.References)
	}
	return t.relation(w.Root)
}

func (t *translator) project(p *wire.Project) plan {
	node := &unresolved.Select{}
	if p.Input != nil {
		node.From = t.relation(p.Input)
	}
	node.Items = t.exprs(p.Items)
	return node
}

var joinTypes = map[wire.Join_Kind]unresolved.JoinType{
	wire.Join_INNER: unresolved.Inner, wire.Join_CROSS: unresolved.Inner, wire.Join_FULL_OUTER: unresolved.FullOuter,
	wire.Join_LEFT_OUTER: unresolved.LeftOuter, wire.Join_RIGHT_OUTER: unresolved.RightOuter,
	wire.Join_LEFT_SEMI: unresolved.LeftSemi, wire.Join_LEFT_ANTI: unresolved.LeftAnti,
}

func (t *translator) join(j *wire.Join, isLateral bool) plan {
	how, isKnown := joinTypes[j.Kind]
	if !isKnown || j.On != nil && j.Using != nil {
		return malformed("kind of join")
	}
	node := &unresolved.Join{Type: how, Using: j.Using, Lateral: isLateral, Left: t.relation(j.Left), Right: t.relation(j.Right)}
	if j.On != nil {
		node.On = t.expr(j.On)
	}
	return node
}

var setOperators = map[wire.SetOperation_Kind]unresolved.SetOperator{
	wire.SetOperation_UNION: unresolved.Union, wire.SetOperation_INTERSECT: unresolved.Intersect, wire.SetOperation_EXCEPT: unresolved.Except,
}

func (t *translator) setOperation(s *wire.SetOperation) plan {
	op, isKnown := setOperators[s.Kind]
	if !isKnown {
		return malformed("set operation")
	}
	return &unresolved.SetOperation{
		Op: op, All: s.All, ByName: s.ByName, AllowMissing: s.AllowMissing, Left: t.relation(s.Left), Right: t.relation(s.Right),
	}
}

func (t *translator) aggregate(a *wire.Aggregate) plan {
	input := t.relation(a.Input)
	keys, aggregates := t.exprs(a.Keys), t.exprs(a.Aggregates)
	node := &unresolved.Select{Items: slices.Concat(keys, aggregates), GroupBy: unresolved.Keys(keys...), From: input}
	switch a.Kind {
	case wire.Aggregate_GROUP_BY:
	case wire.Aggregate_ROLLUP:
		node.GroupBy = unresolved.Combine(unresolved.Rollup, keys...)
	case wire.Aggregate_CUBE:
		node.GroupBy = unresolved.Combine(unresolved.Cube, keys...)
	case wire.Aggregate_GROUPING_SETS:
		sets := mapped(a.Sets, func(set *wire.Aggregate_Set) unresolved.Grouping { return unresolved.Grouping{Keys: t.exprs(set.Keys)} })
		node.GroupBy = &unresolved.GroupBy{Elements: []unresolved.Grouping{{Kind: unresolved.Sets, Keys: keys, Parts: sets}}}
	case wire.Aggregate_PIVOT:
		return t.pivot(a.Pivot, &unresolved.Pivot{Aggregates: aggregates, GroupBy: node.GroupBy, Input: input})
	default:
		return malformed("kind of grouping")
	}
	return node
}

func (t *translator) pivot(p *wire.Aggregate_Pivot, node *unresolved.Pivot) plan {
	node.Columns = []expr{t.expr(p.GetColumn())}
	node.Values = mapped(p.GetValues(), t.literal)
	if len(node.Values) == 0 {
		values, err := frames.PivotValues(node.Input, node.Columns[0], t.collector)
		if err != nil {
			return failed(err)
		}
		node.Values = values
	}
	return node
}

func (t *translator) tail(c *wire.Count) plan {
	if c.Count < 0 {
		return failed(errArgument.Errorf("a tail cannot have %d rows", c.Count))
	}
	return planOf(t.collect(engine.Request{Statement: &unresolved.Query{Plan: t.relation(c.Input)}}, int(c.Count)))
}

func planOf(result table, err error) plan {
	if err != nil {
		return failed(err)
	}
	return frames.Local(result.schema, result.rows)
}

func (t *translator) sample(s *wire.Sample) plan {
	input, seed := t.relation(s.Input), cmp.Or(s.Seed, new(rand.Int64()))
	switch {
	case s.WithReplacement:
		return frames.Resample(input, s.Fraction-s.From, *seed)
	case !(s.From >= 0 && s.From <= s.Fraction && s.Fraction <= 1+1e-6): //nolint:staticcheck // NaN must fail too
		return failed(errArgument.Errorf("the fraction of a sample must be from 0 to 1, not %v", s.Fraction-s.From))
	case s.Sorts || s.From > 0:
		return frames.Share(input, s.From, s.Fraction, *seed)
	}
	return &unresolved.Sample{Fraction: min(s.Fraction, 1), Seed: seed, Input: input}
}

func (t *translator) deduplicate(c *wire.Columns) plan {
	if c.WithinWatermark {
		return failed(refuse(streams))
	} else if !c.All && len(c.Names) == 0 {
		return malformed("columns to compare")
	}
	return &unresolved.DropDuplicates{Input: t.relation(c.Input), Columns: c.Names}
}

// hintArguments reads a string as the name of a column or a table.
func (t *translator) hintArguments(hint *wire.Named) []expr {
	return mapped(hint.Args, func(arg *wire.Expr) expr {
		switch literal := arg.GetLiteral(); {
		case literal != nil && literal.Text != nil:
			return frames.Column(*literal.Text, nil)
		case literal != nil && literal.BigInt != nil:
			return integer(int32(min(*literal.BigInt, math.MaxInt32)))
		}
		return t.expr(arg)
	})
}

func (t *translator) repartition(r *wire.Repartition) plan {
	hint := &unresolved.Hint{Input: t.relation(r.Input), Name: "coalesce", Args: []expr{integer(r.Partitions)}}
	if r.Shuffles {
		hint.Name = "repartition"
	}
	return hint
}

func (t *translator) repartitionBy(r *wire.RepartitionBy) plan {
	hint := &unresolved.Hint{Input: t.relation(r.Input), Name: "repartition"}
	if r.Partitions != nil {
		hint.Args = append(hint.Args, integer(*r.Partitions))
	}
	for _, key := range r.Keys {
		if key.GetSortKey() != nil {
			hint.Name = "repartition_by_range"
			hint.Order = append(hint.Order, t.sortKey(key.SortKey))
		} else {
			hint.Args = append(hint.Args, t.expr(key))
		}
	}
	return hint
}

func (t *translator) drop(d *wire.Drop) plan {
	node := &unresolved.Drop{Input: t.relation(d.Input), Strict: true}
	for _, column := range t.exprs(d.Columns) {
		if name, isName := column.(*unresolved.Name); isName { // anything else is no column of the input
			node.Columns = append(node.Columns, name)
		}
	}
	if node.Columns == nil {
		return &unresolved.Drop{Input: node.Input, Columns: mapped(d.Names, unresolved.Column)}
	}
	return &unresolved.Drop{Input: node, Columns: mapped(d.Names, unresolved.Column)}
}

func (t *translator) withColumns(w *wire.WithColumns) plan {
	node := &unresolved.WithColumns{Input: t.relation(w.Input), Metadata: map[string]string{}}
	for _, column := range w.Columns {
		if len(column.Names) != 1 {
			return malformed("name for a column")
		}
		node.Metadata[column.Names[0]] = column.Metadata
		if column.Metadata == "" && column.Input.GetName() != nil { // unlike an alias, it takes none from the other column
			node.Metadata[column.Names[0]] = "{}"
		}
		node.Names = append(node.Names, column.Names[0])
		node.Exprs = append(node.Exprs, unnamed(t.expr(column.Input)))
	}
	return node
}

func (t *translator) unpivot(u *wire.Unpivot) plan {
	node := &unresolved.Unpivot{Input: t.relation(u.Input), NameColumn: u.NameColumn, ValueColumns: []string{u.ValueColumn}, IncludeNulls: true}
	node.Keep = t.exprs(u.Ids)
	if u.Values != nil && len(u.Values.Values) == 0 {
		return failed(types.ErrorClass("UNPIVOT_REQUIRES_VALUE_COLUMNS").Errorf("an unpivot needs at least one column of values"))
	}
	for _, value := range t.exprs(u.Values.GetValues()) {
		group := unresolved.UnpivotGroup{Columns: []expr{unnamed(value)}}
		if alias, ok := value.(*unresolved.Alias); ok {
			group.Name = alias.Names[0]
		}
		node.Groups = append(node.Groups, group)
	}
	return node
}
