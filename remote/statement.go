package remote

import (
	"context"
	"strconv"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// Execute implements engine.Backend.
func (s *session) Execute(ctx context.Context, request engine.Request, report func(engine.Progress)) (engine.Outcome, error) {
	if err := s.enter(); err != nil {
		return engine.Outcome{}, err
	}
	defer s.leave()
	e := &execution{session: s, request: request, report: report}
	if request.Yield == nil && changesRows(request.Statement) {
		e.request.Yield = e.takeAffectedRows
	}
	if err := ignoreEnough(e.statement(ctx)); err != nil {
		return engine.Outcome{}, err
	}
	return engine.Outcome{RowsWritten: e.written}, nil
}

// changesRows reports whether a statement is one that a Delta table answers with its counts of rows.
func changesRows(statement unresolved.Statement) bool {
	switch engine.Parsed(statement).(type) {
	case *unresolved.Modify, *unresolved.Insert:
		return true
	}
	return false
}

// takeAffectedRows reads Delta's count, which is -1 if it is not known.
func (e *execution) takeAffectedRows(batch *vector.Batch) bool {
	isCount := len(e.schema) > 0 && e.schema[0].Name == "num_affected_rows" && e.schema[0].Type == types.BigInt
	if isCount && !batch.Columns[0].IsNull(0) {
		e.written = max(batch.Columns[0].Integer(0), 0)
	}
	return true
}

func (e *execution) statement(ctx context.Context) error {
	switch n := e.request.Statement.(type) {
	case *unresolved.Explain:
		return e.explain(ctx, n)
	case *unresolved.Unpersist:
		return e.drop(ctx, n.Node)
	}
	plan, err := e.prepare(ctx, e.request.Statement, !e.request.SchemaOnly)
	if err != nil {
		return err
	}
	if e.request.SchemaOnly {
		schema, err := e.schemaOf(ctx, plan.Root)
		if err != nil {
			return err
		}
		return e.begin(ctx, schema)
	}
	if err := e.run(ctx, plan); err != nil {
		return err
	}
	return e.follow(ctx, engine.Parsed(e.request.Statement))
}

// prepare translates a statement, and readies the server for it. Without withRows, local data goes without its rows,
// and nothing is cached.
func (s *session) prepare(ctx context.Context, statement unresolved.Statement, withRows bool) (*wire.Plan, error) {
	t := newTranslator(ctx, s, withRows)
	plan := t.statement(statement)
	if t.err != nil {
		return nil, t.err
	} else if err := s.start(ctx); err != nil {
		return nil, err
	}
	for _, node := range t.cached {
		if withRows && !node.Dropped.Load() {
			if err := s.persist(ctx, node, t.relations[node.Input]); err != nil {
				return nil, err
			}
		}
	}
	return plan, nil
}

func (s *session) schemaOf(ctx context.Context, relation *wire.Relation) (types.Schema, error) {
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	response, err := s.analyze(ctx, &wire.AnalyzeRequest{Schema: &wire.AnalyzeRequest_Subject{Plan: &wire.Plan{Root: relation}}})
	if err != nil {
		return nil, err
	}
	return wire.ImportSchema(response.GetSchema().GetType())
}

var saveModes = [...]wire.Write_Mode{
	unresolved.ErrorIfExists: wire.Write_ERROR_IF_EXISTS, unresolved.Append: wire.Write_APPEND,
	unresolved.Overwrite: wire.Write_OVERWRITE, unresolved.Ignore: wire.Write_IGNORE,
}

func (t *translator) statement(statement unresolved.Statement) *wire.Plan {
	switch n := statement.(type) {
	case *unresolved.Query:
		return &wire.Plan{Root: t.relation(n.Plan)}
	case *unresolved.Verbatim:
		return &wire.Plan{Root: t.relation(n)}
	case *unresolved.CreateView:
		view := &wire.CreateView{Input: t.relation(n.Plan), Name: t.nameSQL(n.Name...), Replace: n.Replace}
		return &wire.Plan{Command: &wire.Command{CreateView: view}}
	case *unresolved.Save:
		if n.Table == nil && n.Format == "" {
			t.refuse("a write to a single file", "Spark writes folders; use Parquet, CSV or JSON")
			return nil
		}
		write := &wire.Write{Format: n.Format, Mode: saveModes[n.Mode], PartitionBy: n.PartitionBy, Options: n.Options}
		if n.Table == nil {
			write.Path = &n.Path
		} else {
			write.Table = &wire.Write_Table{Name: t.nameSQL(n.Table...), Method: wire.Write_SAVE_AS_TABLE}
		}
		return t.write(write, n.Query)
	case *unresolved.Insert:
		if n.ReplaceWhere != nil {
			t.refuse("REPLACE WHERE outside a statement's text", "use the option replaceWhere")
		}
		table := &wire.Write_Table{Name: t.nameSQL(n.Table...), Method: wire.Write_INSERT_INTO}
		write := &wire.Write{Mode: wire.Write_APPEND, Table: table, Options: n.Options}
		if n.Overwrite {
			write.Mode = wire.Write_OVERWRITE
		}
		return t.write(write, n.Query)
	case *unresolved.Modify:
		return t.modify(n)
	default:
		t.fail(types.InternalError.Errorf("no DataFrame makes a %T", n))
	}
	return nil
}

// write has Spark count the rows on their way, since it reports nothing else of a write.
func (t *translator) write(write *wire.Write, query unresolved.Plan) *wire.Plan {
	count := t.expr(unresolved.Named(unresolved.Apply("count", unresolved.Bool(true)), "rows"))
	id := t.session.lastID.Add(1)
	write.Input = &wire.Relation{
		Common:  &wire.Relation_Common{Id: &id},
		Observe: &wire.Named{Input: t.relation(query), Name: "flint_written_" + strconv.FormatInt(id, 10), Args: []*wire.Expr{count}},
	}
	return &wire.Plan{Command: &wire.Command{Write: write}}
}
