package flint

import (
	"context"
	"maps"
	"slices"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
)

// Changes counts the rows that an UPDATE, a DELETE or a MERGE changed. Affected is the sum of the others. What Spark
// does not report, as for any MERGE, is 0.
type Changes struct {
	Affected, Updated, Deleted, Inserted int64
}

// Modifier updates and deletes the rows of a Delta table. Each call that does is one commit, all or nothing.
type Modifier struct {
	session      *Session
	table, alias string
	// observations are those of a MERGE's source.
	observations []*observation
}

// Modify returns the means to change the rows of a table, which is named as for Table: sales, or delta.`path`.
func (s *Session) Modify(table string) Modifier { return Modifier{session: s, table: table} }

// Alias returns a copy whose columns are qualified by a name, in place of the table's own.
func (m Modifier) Alias(name string) Modifier {
	m.alias = name
	return m
}

// Update gives new values to the rows where a condition is true, which for all rows is Lit(true). A key of set names a
// column, or a field inside one. Every value sees the row as it was before.
func (m Modifier) Update(ctx context.Context, where Column, set map[string]Column) (Changes, error) {
	assignments, err := assignmentsOf(set)
	if err != nil {
		return Changes{}, err
	}
	rows, err := m.apply(ctx, where, unresolved.Clause{Action: unresolved.UpdateRow, Set: assignments})
	return Changes{Affected: rows, Updated: rows}, err
}

// Delete removes the rows where a condition is true, which for all rows is Lit(true).
func (m Modifier) Delete(ctx context.Context, where Column) (Changes, error) {
	rows, err := m.apply(ctx, where, unresolved.Clause{Action: unresolved.DeleteRow})
	return Changes{Affected: rows, Deleted: rows}, err
}

func (m Modifier) apply(ctx context.Context, where Column, clause unresolved.Clause) (int64, error) {
	statement := unresolved.Modify{On: where.unnamed(), Clauses: []unresolved.Clause{clause}}
	result, err := m.run(ctx, statement, engine.Request{})
	return result.Rows, err
}

// run gives a statement its table, and runs it.
func (m Modifier) run(ctx context.Context, statement unresolved.Modify, request engine.Request) (Result, error) {
	table, err := frames.SplitName(m.table)
	if err != nil {
		return Result{}, err
	}
	statement.Table = table
	statement.Alias = m.alias
	command := &DataFrame{session: m.session, statement: &statement, observations: m.observations}
	return command.run(ctx, request)
}

// assignmentsOf sorts by name, so that one map always gives the same statement.
func assignmentsOf(set map[string]Column) ([]unresolved.Assignment, error) {
	if len(set) == 0 {
		return nil, errArgument.Errorf("there is no column to give a value to")
	}
	var assignments []unresolved.Assignment
	for _, name := range slices.Sorted(maps.Keys(set)) {
		parts, err := frames.SplitName(name)
		if err != nil {
			return nil, err
		}
		assignments = append(assignments, unresolved.Assignment{Column: parts, Value: set[name].unnamed()})
	}
	return assignments, nil
}
