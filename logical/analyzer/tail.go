package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// selectWithTail resolves a run of the nodes that keep their input's columns: sorts, filters and hints. Over a
// SELECT, they may also read what its select list could, so they are resolved with it.
func (a *analyzer) selectWithTail(p unresolved.Plan, in surroundings) *relation {
	var tail []unresolved.Plan
	outerHints := len(in.hints)
	for input := tailInput(p); input != nil; input = tailInput(p) {
		if hint, ok := p.(*unresolved.Hint); ok {
			in.hints = append(slices.Clip(in.hints), a.joinHints(hint)...)
		}
		tail, p = append(tail, p), input
	}
	if a.depth += len(tail); !a.descend() {
		return noColumns()
	}
	slices.Reverse(tail)
	var r *relation
	if n, ok := p.(*unresolved.Select); ok {
		r = a.selectQuery(n, tail, in)
	} else {
		r = a.tailAlone(a.plan(p, in), tail, in)
	}
	a.ascend()
	a.blame(p)
	a.blame(tail...)
	for _, node := range tail {
		if isSelect(p) || tailInput(p) != nil {
			a.remember(p, r, a.depth)
		}
		p = node
		a.depth--
	}
	return a.settleHints(r, in.hints[outerHints:])
}

func isSelect(p unresolved.Plan) bool {
	_, ok := p.(*unresolved.Select)
	return ok
}

func tailInput(p unresolved.Plan) unresolved.Plan {
	switch n := p.(type) {
	case *unresolved.Sort:
		return n.Input
	case *unresolved.Distribute:
		return n.Input
	case *unresolved.Filter:
		return n.Input
	case *unresolved.Hint:
		return n.Input
	}
	return nil
}

// tailAlone puts a tail over a relation that is not a SELECT.
func (a *analyzer) tailAlone(r *relation, tail []unresolved.Plan, in surroundings) *relation {
	b := newBlock(r)
	b.output = r
	nodes := a.tail(tail, &scope{surroundings: in, input: r, block: b, takesWindows: true})
	b.emitWindows()
	return stacked(r.over(b.plan), nodes)
}

// tail returns the nodes, from the bottom up, without their inputs.
func (a *analyzer) tail(tail []unresolved.Plan, shared *scope) []logical.Plan {
	var nodes []logical.Plan
	isSound := a.err == nil
	for i, p := range tail {
		s := *shared
		// A node may name the columns of those below it, which are remembered for good only once all are resolved.
		if input := tailInput(p); i > 0 || isSelect(input) {
			before := a.origins[input]
			a.remember(input, s.block.output, a.depth-i)
			defer func() { a.origins[input] = before }()
		}
		switch n := p.(type) {
		case *unresolved.Sort:
			s.clause = "ORDER BY"
			nodes = append(nodes, &logical.Sort{Keys: a.orderBy(n.Keys, &s), Local: n.Local})
		case *unresolved.Distribute:
			s.clause = "DISTRIBUTE BY"
			nodes = append(nodes, &logical.Repartition{Keys: mapped(n.Keys, func(e unresolved.Expr) logical.SortKey {
				key := a.expr(e, &s)
				a.refuseVariants(errPartitionType, "partitioned", key)
				return logical.SortKey{Expr: key, NullsFirst: true}
			})})
		case *unresolved.Filter:
			s.clause, s.takesWindows = "WHERE", false
			nodes = append(nodes, &logical.Filter{Condition: a.condition(n.Condition, &s, errFilterType)})
		case *unresolved.Hint:
			s.clause, s.takesWindows, s.takesAggregates = "a hint", false, false
			if node := a.partitionHint(n, &s); node != nil {
				nodes = append(nodes, node)
			}
		}
		if isSound {
			a.blame(tail[i:]...)
		}
	}
	return nodes
}

func stacked(r *relation, nodes []logical.Plan) *relation {
	plan := r.plan
	for _, node := range nodes {
		plan = logical.WithInputs(node, plan)
	}
	return r.over(plan)
}

// isAll reports whether e is the word ALL, where no column has that name.
func isAll(e unresolved.Expr, r *relation) bool {
	name, ok := e.(*unresolved.Name)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "all") && len(r.called("all")) == 0
}

func (a *analyzer) orderBy(keys []unresolved.SortKey, s *scope) []logical.SortKey {
	output := s.block.output
	if len(keys) == 1 && isAll(keys[0].Expr, output) {
		return mapped(output.visible(), func(t attribute) logical.SortKey { return a.sortKey(t.expr(), keys[0]) })
	}
	return mapped(keys, func(key unresolved.SortKey) logical.SortKey {
		ordinal, ok := key.Expr.(*unresolved.Ordinal)
		if !ok {
			return a.sortKey(a.expr(key.Expr, s), key)
		}
		if visible := output.visible(); a.inRange(ordinal, len(visible), "ORDER_BY_POS_OUT_OF_RANGE") {
			return a.sortKey(visible[ordinal.Position-1].expr(), key)
		}
		return logical.SortKey{Expr: placeholder}
	})
}

func (a *analyzer) sortKey(e logical.Expr, written unresolved.SortKey) logical.SortKey {
	a.checkOrderable(e.Type())
	return logical.SortKey{Expr: e, Descending: written.Descending, NullsFirst: written.NullsFirst}
}

func (a *analyzer) checkOrderable(t types.Type) {
	if !coerce.Orderable(t) {
		a.fail(errMismatch+".INVALID_ORDERING_TYPE", "values of the type %s cannot be compared", t)
	}
}

// overItems rewrites a node above SELECT DISTINCT to read only the items.
func (a *analyzer) overItems(b *block, node logical.Plan) logical.Plan {
	var items logical.ExprMap[logical.Column]
	for _, it := range b.items {
		if e := b.pending[it.column.ID]; e != nil {
			items.Add(e, it.column)
		}
	}
	selected, below := logical.SetOf(columnsOf(b.output.attributes)), logical.SetOf(b.columns)
	below.AddAll(b.windowColumns)
	var rewrite func(logical.Expr) logical.Expr
	rewrite = func(e logical.Expr) logical.Expr {
		if column, ok := items.Get(e); ok && !a.fold(e).foldable {
			return column.Ref()
		}
		return logical.MapOperands(e, rewrite)
	}
	return logical.MapExprs(node, func(e logical.Expr) logical.Expr {
		e = rewrite(e)
		logical.EachReference(e, func(c logical.Column) {
			if below.Has(c.ID) && !selected.Has(c.ID) {
				a.unknownColumn([]string{c.Name}, b.output.attributes)
			}
		})
		return e
	})
}
