package command

import (
	"context"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/catalog/table"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
)

// The names of the two sides of a join with deletes.
const (
	rowsSide    = "rows"
	deletesSide = "deletes"
)

// joinDeletes returns a join of some rows with the deletes that match them.
func joinDeletes(how unresolved.JoinType, rows unresolved.Plan, deletes table.Deletes) unresolved.Plan {
	compare := func(op string, path ...string) unresolved.Expr {
		left := &unresolved.Name{Parts: append([]string{rowsSide}, path...)}
		right := &unresolved.Name{Parts: append([]string{deletesSide}, path...)}
		return &unresolved.Binary{Op: op, Left: left, Right: right}
	}
	on := &unresolved.And{Terms: []unresolved.Expr{compare("<", table.SequenceColumn)}}
	for _, key := range deletes.Keys {
		on.Terms = append(on.Terms, compare("<=>", key...))
	}
	if deletes.IsPartitioned {
		on.Terms = append(on.Terms, compare("=", table.PartitionColumn))
	}
	return &unresolved.Join{Type: how, Left: rows, Right: side(deletesSide, deletes.Source), On: on}
}

func side(name string, source *folder.Source) unresolved.Plan {
	return &unresolved.As{Name: name, Input: &unresolved.Source{Source: source}}
}

func selectFrom(rows unresolved.Plan, columns ...string) unresolved.Plan {
	selected := &unresolved.Select{From: rows}
	for _, column := range columns {
		selected.Items = append(selected.Items, unresolved.Column(column))
	}
	return selected
}

// undeleted returns some columns of the rows that no delete matches. As a join, that is pruned, adapted and spilled as any other.
func undeleted(rows table.Rows, columns []string) unresolved.Plan {
	plan := side(rowsSide, rows.Source)
	for _, deletes := range rows.Deletes {
		plan = joinDeletes(unresolved.LeftAnti, plan, deletes)
	}
	return selectFrom(plan, columns...)
}

// scanLive is the Scan of a table, with any rows that are deleted by value masked too.
func (s *Statement) scanLive(ctx context.Context, t table.Logged) (*folder.Source, error) {
	source, err := t.Scan(ctx)
	versioned, isVersioned := t.(table.Versioned)
	if !isVersioned || s.host.PlansOnly || err != nil {
		return source, err
	}
	rows, err := versioned.Rows(ctx, true)
	if rows.Deletes == nil || err != nil {
		return source, err
	}
	deleted := positions{}
	for _, deletes := range rows.Deletes {
		matched := joinDeletes(unresolved.LeftSemi, side(rowsSide, rows.Source.WithPositions()), deletes)
		if err := s.addPositions(ctx, deleted, selectFrom(matched, folder.FileColumn, folder.RowColumn)); err != nil {
			return nil, err
		}
	}
	masks := map[int32]*folder.Mask{}
	for file := range source.Files {
		masks[source.Number(file)] = nil
	}
	for file, rows := range deleted {
		masks[file] = &folder.Mask{Rows: rows}
	}
	return source.Only(masks)
}

// addPositions runs a query that gives the number of a file, and a position in that.
func (s *Statement) addPositions(ctx context.Context, to positions, query unresolved.Plan) error {
	plan, err := s.analyze(ctx, query)
	if err != nil {
		return err
	}
	var run []uint64
	return s.host.Stream(ctx, plan, func(batch *vector.Batch) bool {
		files, rows := batch.Columns[0], batch.Columns[1]
		for i := range batch.Len {
			run = append(run, uint64(rows.Integer(i)))
			if i+1 == batch.Len || files.Integer(i+1) != files.Integer(i) {
				to.add(int32(files.Integer(i)), run)
				run = run[:0]
			}
		}
		return true
	})
}
