package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// collapseProject merges a projection into the projection or aggregate above it, and removes one that changes nothing.
// Precondition: each inner expression that is read is deterministic, and is trivial, or small and read once. Without
// it, SELECT r - r FROM (SELECT rand() AS r) stops being 0.
func collapseProject(_ *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *logical.Project:
			if inner, ok := n.Input.(*logical.Project); ok {
				n = inlined(n, inner).(*logical.Project)
			}
			if onlyKeeps(n) && slices.Equal(n.Columns, n.Input.Output()) {
				return n.Input
			}
			return n
		case *logical.Aggregate:
			// One that narrows a join stays, because it tells the join what to give.
			if inner, ok := n.Input.(*logical.Project); ok && !onlyKeeps(inner) {
				return inlined(n, inner)
			}
		}
		return p
	})
}

// inlined returns outer over the input of inner, or outer itself if the precondition fails.
func inlined(outer logical.Plan, inner *logical.Project) logical.Plan {
	defined := definitions(inner.Columns, inner.Exprs)
	reads := map[logical.ColumnID]int{}
	for _, e := range logical.Exprs(outer) {
		logical.EachReference(e, func(c logical.Column) { reads[c.ID]++ })
		logical.WalkExpr(e, func(e logical.Expr) bool {
			lambda, ok := e.(*logical.Lambda)
			if ok { // its body runs once per element
				logical.EachReference(lambda, func(c logical.Column) { reads[c.ID]++ })
			}
			return !ok
		})
	}
	for id, count := range reads {
		if e := defined[id]; e != nil && !isTrivial(e) && (count > 1 || !isSmall(e) || isVolatile(e)) {
			return outer
		}
	}
	merged := logical.MapExprs(outer, func(e logical.Expr) logical.Expr { return logical.Substitute(e, defined) })
	return logical.WithInputs(merged, inner.Input)
}
