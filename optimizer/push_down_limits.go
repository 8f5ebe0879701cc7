package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// pushDownLimits copies a limit, with the sort under it if there is one, to the branches of a union and to the
// preserved side of an outer join, each of whose rows gives at least one row.
func pushDownLimits(_ *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.Limit)
		if !ok || n.Count == logical.NoLimit || n.Count+n.Offset < 0 {
			return p
		}
		if sort, ok := n.Input.(*logical.Sort); ok && !sort.Local {
			return logical.WithInputs(n, logical.WithInputs(sort, limitedBelow(sort.Input, n.Count+n.Offset, sort.Keys)))
		}
		return logical.WithInputs(n, limitedBelow(n.Input, n.Count+n.Offset, nil))
	})
}

// limitedBelow limits the inputs of p, of which only the first count rows in some order are wanted.
func limitedBelow(p logical.Plan, count int64, order []logical.SortKey) logical.Plan {
	limited := func(input logical.Plan) logical.Plan {
		columns := logical.SetOf(input.Output())
		if slices.ContainsFunc(order, func(k logical.SortKey) bool { return !readsOnly(k.Expr, columns) || !isMovable(k.Expr) }) {
			return input
		}
		if input = limitedBelow(input, count, order); order != nil {
			input = &logical.Sort{Keys: order, Input: input}
		}
		return &logical.Limit{Count: count, Input: input}
	}
	switch n := p.(type) {
	case *logical.Project:
		if !slices.ContainsFunc(n.Exprs, isVolatile) {
			return logical.WithInputs(n, limitedBelow(n.Input, count, order))
		}
	case *logical.Union:
		// With an order, a partial top-n runs in each branch anyway.
		if order == nil {
			return logical.MapInputs(n, limited)
		}
	case *logical.Join:
		switch n.Type {
		case logical.LeftOuter:
			return logical.WithInputs(n, limited(n.Left), n.Right)
		case logical.RightOuter:
			return logical.WithInputs(n, n.Left, limited(n.Right))
		}
	}
	return p
}
