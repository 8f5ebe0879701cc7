package analyzer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// emitAggregate builds the aggregation, and rewrites everything above it to read its columns.
func (a *analyzer) emitAggregate(b *block, later *clauses) {
	if a.err != nil {
		return
	}
	a.refuseVariants(errGroupType, "grouped", b.keys...)
	input := logical.SetOf(b.columns)
	node := &logical.Aggregate{Keys: mapped(b.keys, a.withSortedMaps), Calls: b.calls, Input: b.plan}
	g := regrouper{analyzer: a, block: b, input: input, replaced: map[logical.ColumnID]logical.Expr{}}
	for _, key := range node.Keys {
		ref, isRef := key.(*logical.Ref)
		switch {
		case isRef && input.Has(ref.Column.ID) && !b.hasSets:
			node.Columns = append(node.Columns, ref.Column)
		case isRef:
			node.Columns = append(node.Columns, a.IDs.Column(ref.Column.Name, key.Type()))
		default:
			node.Columns = append(node.Columns, a.IDs.Column("key", key.Type()))
		}
	}
	g.keyColumns = node.Columns
	if b.hasSets {
		id := a.expandSets(b, node)
		for _, flag := range b.flags {
			g.replaced[flag.column.ID] = a.flagValue(b, flag, id)
		}
	}
	node.Columns = slices.Concat(node.Columns, b.results)
	b.plan, b.columns = node, node.Columns
	if len(node.Columns) == 0 {
		b.plan = logical.OneRow()
	}
	g.rewriteBlock(later)
}

// expandSets puts an Expand under the aggregation, which repeats each row for each set. It returns the grouping ID.
func (a *analyzer) expandSets(b *block, node *logical.Aggregate) logical.Expr {
	read := logical.References(logical.Exprs(&logical.Aggregate{Calls: node.Calls})...)
	carried := slices.DeleteFunc(slices.Clone(b.columns), func(c logical.Column) bool { return !read.Has(c.ID) })
	// Keys are computed once, below the Expand, so that every set sees the same values.
	computed := a.IDs.Copies(node.Columns)
	expand := &logical.Expand{Input: &logical.Project{
		Exprs: append(logical.Refs(carried), node.Keys...), Columns: slices.Concat(carried, computed), Input: node.Input,
	}}
	seen, repeats := map[uint64]int64{}, false
	for _, set := range b.sets {
		row, id := logical.Refs(carried), uint64(0)
		for i, key := range computed {
			if id <<= 1; slices.Contains(set, i) {
				row = append(row, key.Ref())
			} else {
				row, id = append(row, logical.Null(key.Type)), id|1
			}
		}
		row = append(row, logical.Integer(types.BigInt, int64(id)), logical.Integer(types.Int, seen[id]))
		expand.Projections, repeats = append(expand.Projections, row), repeats || seen[id] > 0
		seen[id]++
	}
	id := a.IDs.Column("spark_grouping_id", types.BigInt)
	node.Columns = append(slices.Clip(node.Columns), id)
	if repeats {
		node.Columns = append(node.Columns, a.IDs.Column("repeat", types.Int))
	} else {
		expand.Projections = mapped(expand.Projections, func(row []logical.Expr) []logical.Expr { return row[:len(row)-1] })
	}
	copies, renamed := a.IDs.Copies(carried), map[logical.ColumnID]logical.Expr{}
	for i, c := range carried {
		renamed[c.ID] = copies[i].Ref()
	}
	node.Calls = logical.MapExprs(&logical.Aggregate{Calls: node.Calls}, func(e logical.Expr) logical.Expr {
		return logical.Substitute(e, renamed)
	}).(*logical.Aggregate).Calls
	node.Keys, node.Input = logical.Refs(node.Columns), expand
	expand.Columns = slices.Concat(copies, node.Columns)
	return id.Ref()
}

func (a *analyzer) flagValue(b *block, flag groupingFlag, id logical.Expr) logical.Expr {
	if flag.isID {
		if len(flag.args) > 0 && !slices.EqualFunc(flag.args, b.keys, logical.Same) {
			return a.fail("GROUPING_ID_COLUMN_MISMATCH", "grouping_id takes all the keys of GROUP BY in order, or none")
		}
		return id
	}
	position, ok := b.keyAt(flag.args[0])
	if !ok {
		return a.fail("GROUPING_COLUMN_MISMATCH", "the argument of grouping is not a key of GROUP BY")
	}
	shifted := a.operator("shiftright", id, logical.Integer(types.Int, int64(len(b.keys)-1-position)))
	return a.cast(a.operator("&", shifted, logical.Integer(types.BigInt, 1)), types.TinyInt)
}

// regrouper rewrites expressions over a block's input into expressions over its aggregation.
type regrouper struct {
	*analyzer
	block      *block
	input      logical.ColumnSet
	keyColumns []logical.Column
	// pastItems is set for the clauses that see only the result of the aggregation.
	pastItems bool
	// replaced holds the values of the calls of grouping and grouping_id.
	replaced map[logical.ColumnID]logical.Expr
}

func (g *regrouper) rewriteBlock(later *clauses) {
	b := g.block
	for _, it := range b.items {
		if position, isKey := b.keyAt(it.expr); isKey && b.pending[it.column.ID] != nil {
			b.pending[it.column.ID] = g.keyColumns[position].Ref()
		} else if e := g.rewrite(it.expr); b.pending[it.column.ID] != nil {
			b.pending[it.column.ID] = e
		}
	}
	g.pastItems = true
	later.having, later.qualify = g.rewrite(later.having), g.rewrite(later.qualify)
	for i, node := range later.tail {
		later.tail[i] = logical.MapExprs(node, g.rewrite)
	}
	g.pastItems = false
	for i, w := range b.windows {
		b.windows[i] = logical.MapExprs(w, g.rewrite).(*logical.Window)
	}
	for _, generate := range b.generators {
		generate.Rows = g.rewrite(generate.Rows)
	}
}

func (g *regrouper) rewrite(e logical.Expr) logical.Expr {
	if _, isLiteral := e.(*logical.Literal); isLiteral || e == nil || g.err != nil {
		return e
	}
	// A constant stays one, even if it is a key too: a function may need to know its value.
	if position, ok := g.block.keyAt(e); ok && !g.fold(e).foldable {
		return g.keyColumns[position].Ref()
	}
	switch n := e.(type) {
	case *logical.Ref:
		if value := g.replaced[n.Column.ID]; value != nil {
			return value
		}
		if g.input.Has(n.Column.ID) {
			return g.ungrouped(n.Column)
		}
	case *logical.Subquery:
		keys := map[logical.ColumnID]logical.Expr{}
		for _, c := range logical.FreeColumns(n.Plan) {
			if _, isKey := g.block.keyAt(c.Ref()); !isKey && g.input.Has(c.ID) && n.Kind == logical.ScalarSubquery && !g.pastItems {
				return g.fail("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION",
					"a subquery reads %s, which is neither grouped nor aggregated", quoted(c.Name))
			}
			keys[c.ID] = g.rewrite(c.Ref())
		}
		return &logical.Subquery{Kind: n.Kind, Values: mapped(n.Values, g.rewrite), Plan: logical.SubstitutePlan(n.Plan, keys)}
	}
	return logical.MapOperands(e, g.rewrite)
}

func (g *regrouper) ungrouped(c logical.Column) logical.Expr {
	if g.pastItems {
		return g.fail("UNRESOLVED_COLUMN.WITH_SUGGESTION", "%s is neither an item nor a key of GROUP BY", quoted(c.Name))
	}
	if len(g.block.keys) == 0 && !g.block.hasSets {
		return g.fail("MISSING_GROUP_BY", "%s is outside any aggregate, and the query has no GROUP BY", quoted(c.Name))
	}
	return g.fail("MISSING_AGGREGATION",
		"%s is neither grouped nor aggregated; add it to GROUP BY, or use any_value(%[1]s)", quoted(c.Name))
}
