package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// changeCounts is the row that an UPDATE or a DELETE gives.
type changeCounts struct {
	Affected int64 `flint:"num_affected_rows"`
}

// mergeCounts is the row that a MERGE gives.
type mergeCounts struct {
	Affected int64 `flint:"num_affected_rows"`
	Updated  int64 `flint:"num_updated_rows"`
	Deleted  int64 `flint:"num_deleted_rows"`
	Inserted int64 `flint:"num_inserted_rows"`
}

func operationOf(n *unresolved.Modify) string {
	switch {
	case n.Source != nil:
		return "MERGE"
	case hasAction(n, unresolved.DeleteRow):
		return "DELETE"
	}
	return "UPDATE"
}

func hasAction(n *unresolved.Modify, action unresolved.Action) bool {
	return slices.ContainsFunc(n.Clauses, func(c unresolved.Clause) bool { return c.Action == action })
}

// changesRows reports false for a MERGE that only inserts.
func changesRows(n *unresolved.Modify) bool {
	return hasAction(n, unresolved.UpdateRow) || hasAction(n, unresolved.DeleteRow)
}

// addsRows reports false for a statement that only deletes.
func addsRows(n *unresolved.Modify) bool {
	return hasAction(n, unresolved.UpdateRow) || hasAction(n, unresolved.InsertRow)
}

// findLogged is findDelta for a statement that suits an Iceberg table too.
func (s *Statement) findLogged(ctx context.Context, parts []string, statement string) (table.Logged, error) {
	if t, err := s.findIceberg(ctx, parts); t != nil || err != nil {
		return t, cmp.Or(err, s.checkIcebergWrite(nil))
	}
	return s.findDelta(ctx, parts, statement)
}

// ChangesOf returns the plan that finds the rows which a statement changes.
func (s *Statement) ChangesOf(ctx context.Context, n *unresolved.Modify) (logical.Plan, error) {
	t, err := s.findLogged(ctx, n.Table, operationOf(n))
	if err != nil {
		return nil, err
	}
	_, changes, err := s.planRewrite(ctx, t, n, &table.Change{})
	return changes, err
}

func (s *Statement) modify(ctx context.Context, n *unresolved.Modify) error {
	t, err := s.findLogged(ctx, n.Table, operationOf(n))
	if err != nil {
		return err
	}
	change, err := s.newChange(operationOf(n), nil)
	if err := cmp.Or(err, t.CheckWritable(changesRows(n))); err != nil {
		return err
	}
	if n.OnText != "" {
		change.Parameters["predicate"] = jsonList([]string{redact.URLs(n.OnText)})
	}
	r, changes, err := s.planRewrite(ctx, t, n, change)
	if err != nil {
		return err
	}
	if !s.isApplied(t, change) {
		if err := r.run(ctx, n, changes); err != nil {
			return err
		}
	}
	counts := r.counts()
	s.affect(counts.Affected)
	if n.Source == nil {
		s.answer, err = rowsOf(changeCounts{counts.Affected})
	} else {
		s.answer, err = rowsOf(counts)
	}
	return err
}

// affect says how many rows a statement has changed, which are fewer than it wrote if it copied some.
func (s *Statement) affect(rows int64) {
	s.written = cmp.Or(s.written, &write.Result{})
	s.written.Rows = rows
}

func (s *Statement) evolves(n *unresolved.Modify) bool {
	return n.Source != nil && (n.EvolvesSchema || conf.AutoMergeSchema.Get(s.host.Query.Env.Settings))
}

// planRewrite returns the plan of a statement's changes, as planChanges describes it, and the means to make them.
func (s *Statement) planRewrite(ctx context.Context, t table.Logged, n *unresolved.Modify, change *table.Change) (*rewrite, logical.Plan, error) {
	if s.evolves(n) {
		evolved, err := s.evolvedBy(ctx, t, n)
		if err != nil {
			return nil, nil, err
		}
		t = evolved
	}
	r := &rewrite{Statement: s, table: t, change: change, changed: positions{}, updated: positions{}, kept: positions{}}
	changes, err := r.analyze(ctx, n, func(m *analyzer.Modification) (logical.Plan, error) {
		change.Concerns = s.concernsOf(m.Candidates)
		return s.planChanges(ctx, t, n, m)
	})
	return r, changes, err
}

func (r *rewrite) analyze(ctx context.Context, n *unresolved.Modify, build func(*analyzer.Modification) (logical.Plan, error)) (
	_ logical.Plan, err error) {
	if r.source, err = r.scanLive(ctx, r.table); err != nil {
		return nil, err
	}
	definition := r.table.Definition()
	target := analyzer.Relation{Name: n.Table, Source: r.source.WithPositions(), Chars: charsOf(definition.Columns)}
	if definition.Name.Table != "" {
		target.Name = nameOf(definition)
	}
	return analyzer.Modify(ctx, n, target, r.host.Query, build)
}

// evolvedBy returns a table with all that the clauses of a MERGE assign to.
func (s *Statement) evolvedBy(ctx context.Context, t table.Logged, n *unresolved.Modify) (table.Logged, error) {
	var assigned types.Schema
	_, err := (&rewrite{Statement: s, table: t}).analyze(ctx, n, func(m *analyzer.Modification) (logical.Plan, error) {
		for _, clause := range m.Clauses {
			for _, a := range clause.Set {
				if a.Value != nil {
					assigned = append(assigned, fieldAt(a.Path, a.Value.Type()))
				}
			}
		}
		return m.Rows, nil
	})
	if err != nil {
		return nil, err
	}
	return t.Evolved(assigned)
}

// fieldAt returns a column that has a type at the end of a path of structs.
func fieldAt(path []string, t types.Type) types.Field {
	if len(path) > 1 {
		t = types.Struct(fieldAt(path[1:], t))
	}
	return types.Field{Name: path[0], Type: t}
}

// concernsOf returns a test that runs the plan of a statement's candidates over other files of its table.
func (s *Statement) concernsOf(candidates logical.Plan) func(context.Context, *folder.Source) (bool, error) {
	return func(ctx context.Context, files *folder.Source) (bool, error) {
		return s.hasRows(ctx, logical.Keep(logical.TransformUp(candidates, func(p logical.Plan) logical.Plan {
			if scan, ok := p.(*logical.Scan); ok {
				return &logical.Scan{Source: files.WithPositions(), Columns: scan.Columns}
			}
			return p
		}), nil))
	}
}
