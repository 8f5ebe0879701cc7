package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// maxGroupLimit is the largest rank that is worth keeping track of early.
const maxGroupLimit = 1000

// inferWindowGroupLimit drops rows before a window's shuffle and sort when only the first few ranks of each partition
// are wanted. Precondition: the window computes nothing but ranks, which later rows do not change.
func inferWindowGroupLimit(_ *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		filter, ok := p.(*logical.Filter)
		if !ok {
			return p
		}
		window, ok := filter.Input.(*logical.Window)
		if !ok || len(window.OrderBy) == 0 || slices.ContainsFunc(window.Calls, isNotRank) ||
			slices.ContainsFunc(logical.Exprs(window), isVolatile) {
			return p
		}
		for _, term := range logical.Conjuncts(filter.Condition) {
			if call, count := rankBound(term, window); count >= 1 && count <= maxGroupLimit {
				return logical.WithInputs(filter, logical.WithInputs(window, &logical.GroupLimit{
					PartitionBy: window.PartitionBy, OrderBy: window.OrderBy, Count: count,
					Dense: window.Calls[call].Function.Name == "dense_rank", Input: window.Input,
				}))
			}
		}
		return p
	})
}

func isNotRank(call logical.WindowCall) bool {
	return !slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Function.Name)
}

// rankBound returns the call that a condition bounds, and its highest wanted value; 0 if it bounds none.
func rankBound(condition logical.Expr, window *logical.Window) (call int, count int64) {
	compare, ok := condition.(*logical.Compare)
	if !ok || constrained(compare) == nil {
		return 0, 0
	}
	bound, ok := literalNumber(compare.Right)
	if call = logical.IndexOf(window.Columns, constrained(compare).Column.ID); call < 0 || !ok {
		return 0, 0
	}
	switch compare.Op {
	case logical.Equal, logical.LessOrEqual:
		return call, int64(bound)
	case logical.Less:
		return call, int64(bound) - 1
	}
	return 0, 0
}
