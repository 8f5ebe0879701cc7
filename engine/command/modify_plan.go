package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// changeKind is what becomes of a row.
type changeKind int8

const (
	// rowKept is for a row that is matched, though no clause applies. It must not be matched again.
	rowKept changeKind = iota
	rowDeleted
	rowUpdated
	rowInserted
)

var kindsOfActions = [...]changeKind{unresolved.UpdateRow: rowUpdated, unresolved.DeleteRow: rowDeleted, unresolved.InsertRow: rowInserted}

func (k changeKind) literal() logical.Expr { return logical.Integer(types.TinyInt, int64(k)) }

// givesRow returns the test of whether a kind is one that has a new row.
func givesRow(kind logical.Column) logical.Expr {
	return &logical.Compare{Op: logical.GreaterOrEqual, Left: kind.Ref(), Right: rowUpdated.literal()}
}

const kindColumn = "_flint_change"

// mustMatchOnce reports whether it would be unclear what to do with a row that several rows of the source match.
func mustMatchOnce(n *unresolved.Modify) bool {
	return n.Source != nil && slices.ContainsFunc(n.Clauses, func(c unresolved.Clause) bool {
		return c.Match == unresolved.Matched && (c.Condition != nil || c.Action != unresolved.DeleteRow)
	})
}

// planChanges returns a row for each change. It has the table's columns as they are to be, if the statement addsRows; then
// the changeKind; and then the file and the position of the old row, if the statement changesRows.
func (s *Statement) planChanges(ctx context.Context, t table.Logged, n *unresolved.Modify, m *analyzer.Modification) (logical.Plan, error) {
	rows, taken := s.chooseClauses(n, m)
	kinds := make([]logical.Expr, len(m.Clauses))
	for i, clause := range m.Clauses {
		kinds[i] = kindsOfActions[clause.Action].literal()
	}
	kind := s.host.Query.IDs.Column(kindColumn, types.TinyInt)
	changes := &logical.Project{Input: rows, Exprs: []logical.Expr{taken.pick(kinds, rowKept.literal())}, Columns: []logical.Column{kind}}
	if changesRows(n) {
		changes.Exprs = append(changes.Exprs, m.File.Ref(), m.Position.Ref())
		changes.Columns = append(changes.Columns, m.File, m.Position)
	}
	if !addsRows(n) {
		return changes, nil
	}
	plan, err := s.withNewRows(ctx, t.Definition(), changes, m, taken, s.evolves(n))
	if err != nil {
		return nil, err
	}
	return s.checked(ctx, t, plan, givesRow(kind))
}

// takenClause is the position of the clause that applies to a row. It has no column if there is only one, for all rows.
type takenClause struct{ column *logical.Column }

// chooseClauses returns the rows that a clause applies to, and those that have to be watched for a second match.
func (s *Statement) chooseClauses(n *unresolved.Modify, m *analyzer.Modification) (logical.Plan, takenClause) {
	if len(m.Clauses) == 1 && logical.IsBool(m.Clauses[0].Applies, true) {
		return m.Rows, takenClause{}
	}
	first := &logical.Case{Else: logical.Null(types.Int)}
	for i, clause := range m.Clauses {
		first.Conditions = append(first.Conditions, clause.Applies)
		first.Results = append(first.Results, logical.Integer(types.Int, int64(i)))
	}
	if mustMatchOnce(n) {
		first.Conditions = append(first.Conditions, m.IsMatched)
		first.Results = append(first.Results, logical.Integer(types.Int, -1))
	}
	taken := s.host.Query.IDs.Column("_flint_clause", types.Int)
	project := logical.Keep(m.Rows, slices.Clone(m.Rows.Output()))
	project.Exprs = append(project.Exprs, first)
	project.Columns = append(project.Columns, taken)
	return logical.Where(project, &logical.IsNull{Input: taken.Ref(), Negated: true}), takenClause{&taken}
}

// pick returns the value for a row's clause, or another for a clause that has nil.
func (t takenClause) pick(values []logical.Expr, otherwise logical.Expr) logical.Expr {
	if t.column == nil {
		return cmp.Or(values[0], otherwise)
	}
	picked := &logical.Case{Else: otherwise}
	for i, value := range values {
		if value != nil {
			is := &logical.Compare{Op: logical.Equal, Left: t.column.Ref(), Right: logical.Integer(types.Int, int64(i))}
			picked.Conditions = append(picked.Conditions, is)
			picked.Results = append(picked.Results, value)
		}
	}
	if picked.Results == nil {
		return otherwise
	}
	return picked
}

// withNewRows puts a table's columns before those of the changes.
func (s *Statement) withNewRows(ctx context.Context, t *warehouse.Table, changes *logical.Project, m *analyzer.Modification,
	taken takenClause, evolves bool) (logical.Plan, error) {
	rows := make([]newRow, len(m.Clauses))
	for i, clause := range m.Clauses {
		row, err := s.newRowOf(ctx, t, m.Columns, clause, evolves)
		if err != nil {
			return nil, err
		}
		rows[i] = row
	}
	project := &logical.Project{Input: changes.Input, Columns: s.newColumns(t.Schema())}
	for at, column := range t.Columns {
		values := make([]logical.Expr, len(rows))
		for i, row := range rows {
			values[i] = row[at]
		}
		project.Exprs = append(project.Exprs, taken.pick(values, logical.Null(column.Type.Type)))
	}
	project.Exprs = append(project.Exprs, changes.Exprs...)
	project.Columns = append(project.Columns, changes.Columns...)
	width := len(project.Columns)
	isGiven := make([]logical.Expr, len(t.Columns))
	for at, column := range t.Columns {
		if column.Generated == "" {
			continue
		}
		lacks := make([]logical.Expr, len(rows))
		for i, row := range rows {
			if row[at] == nil && m.Clauses[i].Action != unresolved.DeleteRow {
				lacks[i] = logical.False
			}
		}
		flag := s.host.Query.IDs.Column("_flint_given", types.Boolean)
		project.Exprs = append(project.Exprs, taken.pick(lacks, logical.True))
		project.Columns = append(project.Columns, flag)
		isGiven[at] = flag.Ref()
	}
	plan, err := s.generated(ctx, t, project, isGiven)
	if err != nil {
		return nil, err
	}
	return logical.Keep(plan, plan.Output()[:width]), nil
}
