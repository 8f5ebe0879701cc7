package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// pivot becomes one aggregation, in which each aggregate is repeated for each value, with a filter.
func (a *analyzer) pivot(n *unresolved.Pivot, in surroundings) *relation {
	input := a.plan(n.Input, in)
	scopeOf := func(b *block) *scope {
		return &scope{surroundings: in, input: input, clause: "PIVOT", block: b, takesAggregates: true}
	}
	column := a.expr(oneOrRow(n.Columns), in.over(input, "PIVOT"))
	if !coerce.Orderable(column.Type()) {
		return a.failPlan("INCOMPARABLE_PIVOT_COLUMN", "a pivot cannot compare values of the type %s", column.Type())
	}
	trial := newBlock(input)
	aggregates := a.exprs(n.Aggregates, scopeOf(trial))
	for i, e := range aggregates {
		if trial.reads(e, logical.SetOf(trial.columns)) {
			return a.failPlan("AGGREGATE_EXPRESSION_REQUIRED_FOR_PIVOT", "%s is not an aggregate", a.text(n.Aggregates[i]))
		}
	}
	b := newBlock(input)
	b.hasKeys = true
	if n.GroupBy != nil {
		a.selectList(n.GroupBy.Elements[0].Keys, scopeOf(b))
	} else {
		mentioned := logical.References(append(logical.Exprs(&logical.Aggregate{Calls: trial.calls}), column)...)
		for _, t := range input.visible() {
			if !mentioned.Has(t.column.ID) {
				a.addAttribute(b, t)
			}
		}
	}
	for _, it := range b.items {
		a.addKey(b, it.expr)
	}
	// Where all results are numbers or booleans, Spark gives NULL for a value that a group lacks, even for count.
	absentIsNull := !slices.ContainsFunc(aggregates, func(e logical.Expr) bool { return !e.Type().IsNumeric() && e.Type() != types.Boolean })
	for _, written := range n.Values {
		value, name := a.pivotValue(written, column.Type(), in.over(input, "PIVOT"))
		s := scopeOf(b)
		s.pivot = &logical.Compare{Op: logical.NullSafeEqual, Left: column, Right: value}
		for _, e := range n.Aggregates {
			result := a.expr(e, s)
			if absentIsNull {
				rows := a.addAggregate(b, logical.AggregateCall{Function: aggregate.Count, Filter: s.pivot}, types.BigInt)
				present := a.compare(logical.Greater, rows.Ref(), logical.Integer(types.BigInt, 0))
				result = a.choice("PIVOT", []logical.Expr{present}, []logical.Expr{result}, placeholder)
			}
			t := attribute{name: name, value: result}
			if len(n.Aggregates) > 1 {
				t.name += "_" + a.columnName(e)
			}
			a.addAttribute(b, t)
		}
	}
	if a.emitAggregate(b, &clauses{}); a.err != nil {
		return noColumns()
	}
	return a.finish(b, clauses{}, false)
}

func oneOrRow(list []unresolved.Expr) unresolved.Expr {
	if len(list) == 1 {
		return list[0]
	}
	return &unresolved.Row{Items: list}
}

// pivotValue returns a value in the type of the pivot's column, and the name that it gives its columns.
func (a *analyzer) pivotValue(written unresolved.Expr, t types.Type, s *scope) (logical.Expr, string) {
	e := a.expr(written, s)
	value := a.mustFold(e, "NON_LITERAL_PIVOT_VALUES", "a value of PIVOT")
	if cast.Check(false, e.Type(), t, cast.Default) != nil {
		return a.fail("PIVOT_VALUE_DATA_TYPE_MISMATCH", "a value of the type %s does not fit a column of the type %s", e.Type(), t), ""
	}
	name := "null"
	if alias, ok := written.(*unresolved.Alias); ok {
		name = alias.Names[0]
	} else if !value.IsNull(0) {
		name = string(cast.AppendText(nil, a.Env.Zone, value, 0))
	}
	return a.cast(e, t), name
}

// unpivot becomes an Expand, with a projection for each group.
func (a *analyzer) unpivot(n *unresolved.Unpivot, in surroundings) *relation {
	input := a.plan(n.Input, in)
	kept, groups := a.unpivotColumns(n, in.over(input, "UNPIVOT"))
	if len(groups) == 0 {
		return a.failPlan("UNPIVOT_REQUIRES_VALUE_COLUMNS", "there are no columns to unpivot")
	}
	expand := &logical.Expand{Input: input.plan}
	for _, t := range kept {
		expand.Columns = append(expand.Columns, a.columnFor(t.name, t.expr()))
	}
	expand.Columns = append(expand.Columns, a.IDs.Column(n.NameColumn, types.String))
	for _, g := range groups {
		if len(g.values) != len(n.ValueColumns) {
			return a.failPlan("UNPIVOT_VALUE_SIZE_MISMATCH", "each group must have %d columns", len(n.ValueColumns))
		}
		expand.Projections = append(expand.Projections, slices.Concat(mapped(kept, attribute.expr), []logical.Expr{logical.Text(g.name)}, g.values))
	}
	var present []logical.Expr
	for i, name := range n.ValueColumns {
		found := mapped(groups, func(g unpivotGroup) types.Type { return g.values[i].Type() })
		t, ok := coerce.Fold(a.rules.WiderWithoutStrings, found)
		if !ok {
			return a.failPlan("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "the column %s would mix the types %s", quoted(name), typeList(found))
		}
		for _, row := range expand.Projections {
			row[len(expand.Columns)] = a.cast(row[len(expand.Columns)], t)
		}
		column := a.IDs.Column(name, t)
		expand.Columns, present = append(expand.Columns, column), append(present, &logical.IsNull{Input: column.Ref(), Negated: true})
	}
	if n.IncludeNulls {
		return relationOf(expand)
	}
	return relationOf(logical.Where(expand, logical.AnyOf(present...)))
}

type unpivotGroup struct {
	name   string
	values []logical.Expr
}

func (a *analyzer) unpivotColumns(n *unresolved.Unpivot, s *scope) (kept []attribute, groups []unpivotGroup) {
	var mentioned logical.ColumnSet
	for _, e := range n.Keep {
		kept = append(kept, attribute{value: a.expr(e, s), name: a.columnName(e)})
	}
	mentioned.AddAll(logical.References(mapped(kept, attribute.expr)...))
	for _, g := range n.Groups {
		values := a.exprs(g.Columns, s)
		mentioned.AddAll(logical.References(values...))
		groups = append(groups, unpivotGroup{cmp.Or(g.Name, strings.Join(mapped(g.Columns, a.columnName), "_")), values})
	}
	for _, t := range s.input.visible() {
		switch {
		case mentioned.Has(t.column.ID):
		case n.Keep == nil:
			kept = append(kept, t)
		case n.Groups == nil:
			groups = append(groups, unpivotGroup{t.name, []logical.Expr{t.expr()}})
		}
	}
	return kept, groups
}
