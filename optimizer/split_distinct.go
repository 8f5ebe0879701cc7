package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// splitDistinctAggregates turns DISTINCT calls into plain ones over a grouping by their arguments, which needs no
// shuffle of every row. Precondition: they all have the same arguments and no filter, and the other calls roll up.
func splitDistinctAggregates(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		n, ok := p.(*logical.Aggregate)
		if !ok {
			return p
		}
		var args []logical.Expr
		for _, call := range n.Calls {
			if call.Distinct && args == nil {
				args = call.Args
			}
			if !canRollUp(call) && (!call.Distinct || call.Filter != nil || !IgnoresOrder(call) ||
				!slices.EqualFunc(args, call.Args, logical.Same)) {
				return p
			}
		}
		if args == nil || slices.ContainsFunc(args, isVolatile) {
			return p
		}
		t := &twoLevels{Query: q, lower: logical.Aggregate{Keys: slices.Concat(n.Keys, args), Input: n.Input}}
		for _, key := range t.lower.Keys {
			t.lower.Columns = append(t.lower.Columns, q.IDs.Column(nameOf(key), key.Type()))
		}
		grouped := logical.Refs(t.lower.Columns)
		t.keepKeys(n, grouped[:len(n.Keys)])
		for i, call := range n.Calls {
			if result := n.Columns[len(n.Keys)+i]; call.Distinct {
				plain := logical.AggregateCall{Function: call.Function, Args: grouped[len(n.Keys):]}
				t.results.Exprs = append(t.results.Exprs, t.addUpper(plain, result))
			} else {
				t.rollUp(call, result)
			}
		}
		return t.finish(&t.lower)
	})
}
