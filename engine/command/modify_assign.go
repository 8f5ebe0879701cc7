package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// newRow has what a clause gives each column of a table. That is nil for one that is to be generated, and in a deletion.
type newRow []logical.Expr

const errMergeColumn types.ErrorClass = "DELTA_MERGE_UNRESOLVED_EXPRESSION"

func (s *Statement) newRowOf(ctx context.Context, t *warehouse.Table, old []logical.Column, clause analyzer.Clause, evolves bool) (newRow, error) {
	row := make(newRow, len(t.Columns))
	if clause.Action == unresolved.DeleteRow {
		return row, nil
	}
	sets := make([][]analyzer.Assignment, len(t.Columns))
	positions := positionsOf(t.Columns)
	for _, a := range clause.Set {
		if at := positions.find(a.Path[0]); at >= 0 {
			sets[at] = append(sets[at], a)
		} else if !clause.Star {
			return nil, checkColumns(t, a.Path[:1], errUnresolvedColumn)
		}
	}
	matching := byName
	if evolves {
		matching = byNameOrNull
	}
	for i, column := range t.Columns {
		isUnset := len(sets[i]) == 0 || len(sets[i]) == 1 && sets[i][0].Value == nil
		if isUnset && column.Generated != "" {
			continue
		}
		if isUnset && clause.Star && !evolves {
			return nil, errMergeColumn.Errorf("* needs the column `%s` in the source", column.Name)
		}
		before := old[i].Ref()
		if clause.Action == unresolved.InsertRow || isUnset && len(sets[i]) > 0 {
			fallback, err := s.defaultOf(ctx, column)
			if err != nil {
				return nil, err
			}
			before = fallback
		}
		row[i] = before
		if isUnset {
			continue
		}
		value, err := s.withAssignments(ctx, before, sets[i], 1, matching)
		if err != nil {
			return nil, err
		}
		if row[i], err = s.fitted(ctx, value, column); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// withAssignments returns a value after some assignments, whose paths lead to it in their first so many names.
func (s *Statement) withAssignments(ctx context.Context, before logical.Expr, set []analyzer.Assignment, depth int,
	matching fieldMatching) (logical.Expr, error) {
	if len(set) == 0 {
		return before, nil
	}
	name, t := strings.Join(set[0].Path[:depth], "."), before.Type()
	if slices.ContainsFunc(set, func(a analyzer.Assignment) bool { return len(a.Path) == depth }) {
		if len(set) > 1 {
			return nil, types.ErrorClass("DELTA_CONFLICT_SET_COLUMN").Errorf("`%s` is given a value twice", name)
		}
		value := cmp.Or(set[0].Value, logical.Null(t))
		if !sharesNames(value.Type(), t) {
			matching = byPosition
		}
		return s.assigned(ctx, value, warehouse.Column{Name: name, Type: format.JSONType{Type: t}}, matching)
	}
	for _, a := range set {
		if t.Kind() != types.KindStruct || t.Fields().Index(a.Path[depth]) < 0 {
			return nil, types.ErrorClass("FIELD_NOT_FOUND").Errorf("`%s`, of type %s, has no field `%s` to set", name, t, a.Path[depth])
		}
	}
	var args []logical.Expr
	for i, field := range t.Fields() {
		own := slices.DeleteFunc(slices.Clone(set), func(a analyzer.Assignment) bool { return !strings.EqualFold(a.Path[depth], field.Name) })
		value, err := s.withAssignments(ctx, &logical.GetField{Input: before, Index: i}, own, depth+1, matching)
		if err != nil {
			return nil, err
		}
		args = append(args, logical.Text(field.Name), value)
	}
	return analyzer.Apply(ctx, "named_struct", args, s.host.Query)
}

// sharesNames reports false for a struct that has none of another's field names, as struct(1, 2) does not.
func sharesNames(from, to types.Type) bool {
	if from.Kind() != to.Kind() {
		return false
	}
	for i, field := range from.Fields() {
		if from.Kind() == types.KindStruct && to.Fields().Index(field.Name) >= 0 ||
			from.Kind() != types.KindStruct && sharesNames(field.Type, to.Fields()[i].Type) {
			return true
		}
	}
	return false
}
