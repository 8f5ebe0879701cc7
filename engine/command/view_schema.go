package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical/analyzer"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// expandView gives the query of a stored view, with its columns as its mode says, whatever has become of its tables.
func (s *Statement) expandView(t *warehouse.Table, into *analyzer.Relation) error {
	statement, err := s.host.Query.Parse(t.Query.Text)
	query, isQuery := statement.(*unresolved.Query)
	if err != nil || !isQuery {
		return types.ErrorClass("INVALID_VIEW_TEXT").Errorf("the text of the view %s is not a query", t.Name)
	}
	if schemaModeOf(t) == unresolved.Evolution {
		into.Plan = &unresolved.Deferred{Input: query.Plan, Build: func(input unresolved.Plan, now types.Schema) unresolved.Plan {
			if err := format.CheckNames(format.Names(now)); err != nil {
				return &unresolved.Invalid{Err: err}
			}
			return input
		}}
		return nil
	}
	into.Columns = format.Names(t.Schema())
	into.Plan = query.Plan
	if format.CheckNames(t.Query.Columns) != nil { // only their positions tell such columns apart
		return nil
	}
	named := &unresolved.As{Name: t.Name.Table, Input: query.Plan}
	into.Plan = &unresolved.Deferred{Input: named, Build: func(input unresolved.Plan, now types.Schema) unresolved.Plan {
		items, err := keptColumns(t, now)
		if err != nil {
			return &unresolved.Invalid{Err: err}
		}
		return &unresolved.Select{Items: items, From: input}
	}}
	return nil
}

func schemaModeOf(t *warehouse.Table) unresolved.SchemaMode {
	return cmp.Or(unresolved.SchemaMode(t.Query.SchemaMode), unresolved.Compensation)
}

// keptColumns returns the columns of a view, from those that its query has now.
func keptColumns(t *warehouse.Table, now types.Schema) (items []unresolved.Expr, _ error) {
	mode := schemaModeOf(t)
	positions := map[string][]int{}
	for i, field := range now {
		positions[strings.ToLower(field.Name)] = append(positions[strings.ToLower(field.Name)], i)
	}
	for i, column := range t.Columns {
		name := t.Query.Columns[i]
		found := positions[strings.ToLower(name)]
		if len(found) != 1 {
			return nil, types.ErrorClass("INCOMPATIBLE_VIEW_SCHEMA_CHANGE").Errorf("the query of the view %s now has %d columns "+
				"called `%s`, and not one; make the view again", t.Name, len(found), name)
		}
		var value unresolved.Expr = unresolved.Column(name)
		if from := now[found[0]].Type; mode == unresolved.Binding && !canUpCast(from, column.Type.Type) {
			return nil, types.ErrorClass("CANNOT_UP_CAST_DATATYPE").Errorf("the view %s has `%s` as %s, which cannot hold every %s",
				t.Name, column.Name, column.Type.Type, from)
		}
		if mode != unresolved.TypeEvolution {
			value = &unresolved.Cast{Input: value, To: column.Type.Type, IfNeeded: true}
		}
		items = append(items, unresolved.Named(value, column.Name))
	}
	return items, nil
}

// wholeDigits returns the most that an integer or a decimal has before its point.
func wholeDigits(t types.Type) int {
	ofIntegers := map[types.Type]int{types.TinyInt: 3, types.SmallInt: 5, types.Int: 10, types.BigInt: 20}
	return cmp.Or(ofIntegers[t], t.Precision()-t.Scale())
}

// canUpCast reports whether Spark takes a cast to lose nothing.
func canUpCast(from, to types.Type) bool {
	isDecimal := func(t types.Type) bool { return t.Kind() == types.KindDecimal }
	switch {
	case from.Equal(to) || from == types.Null:
		return true
	case from.IsNested() || to.IsNested():
		return from.Kind() == to.Kind() &&
			slices.EqualFunc(from.Fields(), to.Fields(), func(a, b types.Field) bool { return canUpCast(a.Type, b.Type) })
	case isDecimal(to) && (isDecimal(from) || from.IsInteger()):
		return to.Scale() >= from.Scale() && wholeDigits(to) >= wholeDigits(from)
	case isDecimal(from) && to.IsInteger():
		return from.Scale() == 0 && wholeDigits(from) < wholeDigits(to)
	case from.IsInteger() && to.IsInteger():
		return wholeDigits(from) < wholeDigits(to)
	case to.IsFloating():
		return from.IsInteger() || from == types.Float
	}
	return to.Kind() == types.KindString || from.Kind() == to.Kind() || coerce.IsDatetime(from) &&
		coerce.IsDatetime(to) && to != types.Date
}

// evolvedView returns a stored view with the columns that it has now, if they may have changed and can be found.
func (s *Statement) evolvedView(ctx context.Context, t *warehouse.Table) *warehouse.Table {
	if mode := schemaModeOf(t); mode != unresolved.Evolution && mode != unresolved.TypeEvolution || s.filling[t.Name] {
		return t
	}
	s.filling[t.Name] = true // its columns are known without its rows
	defer delete(s.filling, t.Name)
	plan, err := s.analyze(ctx, &unresolved.Table{Name: partsOf(t.Name)})
	if err != nil {
		return t
	}
	evolved := *t
	evolved.Columns = s.columnsOf(plan)
	for i, column := range evolved.Columns {
		if at := indexOf(t.Columns, column.Name); at >= 0 {
			evolved.Columns[i].Comment = t.Columns[at].Comment
		}
	}
	return &evolved
}

// storedSchemaMode returns a mode as the warehouse has it. A view that has named its columns keeps those names.
func storedSchemaMode(mode unresolved.SchemaMode, namesColumns bool) string {
	if mode == unresolved.Evolution && namesColumns {
		return string(unresolved.TypeEvolution)
	}
	return when(mode != unresolved.Compensation, string(mode))
}
