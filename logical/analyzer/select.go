package analyzer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	selectList        = "the select list"
	pipeAggregateList = "|> AGGREGATE"

	errPipeLacksAggregate types.ErrorClass = "PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION"
)

// clauses holds the expressions of a block that are computed after its aggregation, besides the items.
type clauses struct {
	having, qualify logical.Expr
	tail            []logical.Plan
}

// selectQuery resolves a SELECT, and the nodes above it that see what it sees.
func (a *analyzer) selectQuery(n *unresolved.Select, tail []unresolved.Plan, in surroundings) *relation {
	input := a.plan(n.From, in)
	if n.Where != nil {
		input = input.over(logical.Where(input.plan, a.condition(n.Where, in.over(input, "WHERE"), errFilterType)))
	}
	input = a.timeWindows(n, input, in)
	b := newBlock(input)
	b.named, b.hasKeys = n.Windows, n.GroupBy != nil
	b.hasSets = n.GroupBy != nil && slices.ContainsFunc(n.GroupBy.Elements, func(g unresolved.Grouping) bool {
		return g.Kind != unresolved.Plain
	})
	clause := func(name string, aliases aliasRule, windows bool) *scope {
		return &scope{
			surroundings: in, input: input, clause: name, block: b, aliases: aliases, takesAggregates: true, takesWindows: windows,
		}
	}
	if n.Pipe == unresolved.PipeAggregate {
		a.pipeAggregate(n, clause(pipeAggregateList, lateralAliases, false))
	} else {
		a.selectList(n.Items, clause(selectList, lateralAliases, true))
		a.groupBy(n, clause("GROUP BY", lateralAliases, false))
	}
	if len(b.calls) > 0 && (n.Pipe == unresolved.PipeSelect || n.Pipe == unresolved.PipeExtend) {
		a.fail(errPipeAggregates, "only |> AGGREGATE takes aggregate functions")
	}
	var later clauses
	if n.Having != nil {
		later.having = a.explicitCast(a.expr(n.Having, clause("HAVING", keysFirst, false)), types.Boolean, false)
		if b.reads(later.having, b.windowColumns) {
			a.fail(types.UnsupportedFeature+".LATERAL_COLUMN_ALIAS_IN_AGGREGATE_WITH_WINDOW_AND_HAVING",
				"HAVING cannot read a window function; use QUALIFY")
		}
	}
	if n.Qualify != nil {
		later.qualify = a.condition(n.Qualify, clause("QUALIFY", lateralAliases, true), errFilterType)
	}
	aggregates := n.GroupBy != nil || n.Having != nil && !n.HavingFilters || len(b.calls) > 0
	s := clause("ORDER BY", outputFirst, true)
	s.takesAggregates = aggregates
	later.tail = a.tail(tail, s)
	if b.overgrown {
		a.fail(errTooComplex, "an item is too large with the aliases in it written out; compute them in a subquery")
	}
	if aggregates {
		a.emitAggregate(b, &later)
	} else if len(b.flags) > 0 {
		a.fail(errGroupingPlace, "grouping and grouping_id need ROLLUP, CUBE or GROUPING SETS")
	}
	if n.Pipe == unresolved.PipeExtend {
		b.keepQualified()
	}
	if a.err != nil {
		return noColumns()
	}
	return a.finish(b, later, n.Distinct)
}

// finish builds the plan above the aggregation.
func (a *analyzer) finish(b *block, later clauses, distinct bool) *relation {
	b.emitFilter(later.having)
	b.emitGenerators()
	if later.qualify != nil {
		b.emitWindows()
		b.emitFilter(later.qualify)
	}
	var read []logical.Expr
	for i, node := range later.tail {
		if distinct {
			later.tail[i] = a.overItems(b, node)
		} else {
			read = append(read, logical.Exprs(node)...)
		}
	}
	b.emitItems(read)
	r := b.output.over(b.plan)
	if distinct {
		r = a.distinct(r)
	}
	return stacked(r, later.tail)
}

func (a *analyzer) selectList(items []unresolved.Expr, s *scope) {
	for _, e := range items {
		if star, ok := e.(*unresolved.Star); ok {
			for _, t := range a.star(star, s) {
				a.addAttribute(s.block, t)
			}
		} else {
			a.selectItem(e, s)
		}
	}
}

// addAttribute adds an item that is a column of the input, or that has a value.
func (a *analyzer) addAttribute(b *block, t attribute) {
	// A key of a grouping set, or one whose maps get sorted, is another column after the aggregation.
	if t.value == nil && !b.hasSets && (!b.hasKeys || !holdsMap(t.column.Type)) {
		b.pass(t)
		return
	}
	e := t.expr()
	b.define(attribute{name: t.name, qualifier: t.qualifier, column: a.columnFor(t.name, e)}, e)
}

func (a *analyzer) selectItem(e unresolved.Expr, s *scope) {
	var names []string
	if alias, ok := e.(*unresolved.Alias); ok {
		e, names = alias.Input, alias.Names
		defer a.annotateLast(s.block, alias.Metadata)
	}
	switch n := e.(type) {
	case *unresolved.Name:
		if names == nil {
			value, t := a.name(n, s)
			if t == nil {
				t = &attribute{value: value}
			}
			t.name = a.columnName(n)
			a.addAttribute(s.block, *t)
			return
		}
	case *unresolved.Call:
		if g := a.generator(n, names, s); g != nil {
			s.block.generators = append(s.block.generators, g)
			for _, t := range attributesOf(g.Columns) {
				s.block.pass(t)
			}
			return
		}
	}
	value := a.expr(e, s)
	if len(names) > 1 {
		a.fail("MULTI_ALIAS_WITHOUT_GENERATOR", "only a generator, such as explode, takes several names")
	} else if names == nil {
		names = []string{a.columnName(e)}
	}
	a.addAttribute(s.block, attribute{name: names[0], value: value})
}

// annotateLast reports the metadata, if there is any, of the item that was added last.
func (a *analyzer) annotateLast(b *block, metadata string) {
	if metadata != "" && a.err == nil && a.Annotated != nil && len(b.items) > 0 {
		a.Annotated(b.items[len(b.items)-1].column.ID, metadata)
	}
}

// pipeAggregate resolves the keys, which come out first, and the items of |> AGGREGATE.
func (a *analyzer) pipeAggregate(n *unresolved.Select, s *scope) {
	b := s.block
	if n.GroupBy != nil {
		keys := *s
		keys.clause, keys.takesAggregates = "GROUP BY", false
		for _, element := range n.GroupBy.Elements {
			for _, key := range element.Keys {
				if ordinal, ok := key.(*unresolved.Ordinal); !ok {
					a.selectList([]unresolved.Expr{key}, &keys)
				} else if visible := b.input.visible(); a.inRange(ordinal, len(visible), "GROUP_BY_POS_OUT_OF_RANGE") {
					a.addAttribute(b, visible[ordinal.Position-1])
				}
			}
		}
		for _, it := range b.items {
			a.addKey(b, b.inlined(it.expr))
		}
	}
	keys := len(b.items)
	a.selectList(n.Items, s)
	for _, it := range b.items[keys:] {
		if !b.reads(it.expr, b.resultColumns) {
			a.fail(errPipeLacksAggregate,
				"%s is not an aggregate; move it to GROUP BY", quoted(it.column.Name))
		}
	}
}

func (a *analyzer) inRange(n *unresolved.Ordinal, columns int, class types.ErrorClass) bool {
	if n.Position < 1 || n.Position > columns {
		a.fail(class, "there is no column at position %d; the positions are 1 to %d", n.Position, columns)
	}
	return a.err == nil
}
