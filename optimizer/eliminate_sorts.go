package optimizer

import (
	"slices"

	"github.com/flint/flint/builtin/aggregate"
	"github.com/flint/flint/logical"
)

// eliminateSorts removes a sort whose order nothing above it can see. One under a limit, or under an aggregate such as
// first or collect_list, stays.
func eliminateSorts(_ *Query, p logical.Plan) logical.Plan { return withoutSorts(p, true) }

func withoutSorts(p logical.Plan, orderShows bool) logical.Plan {
	switch n := p.(type) {
	case *logical.Sort:
		if !orderShows {
			return withoutSorts(n.Input, false)
		}
		orderShows = n.Local
	case *logical.Aggregate:
		orderShows = slices.ContainsFunc(n.Calls, func(call logical.AggregateCall) bool { return !IgnoresOrder(call) })
	case *logical.Project, *logical.Filter:
		orderShows = orderShows || slices.ContainsFunc(logical.Exprs(p), isVolatile)
	case *logical.Join, *logical.Union:
	default:
		orderShows = true
	}
	return logical.MapInputs(p, func(input logical.Plan) logical.Plan { return withoutSorts(input, orderShows) })
}

// IgnoresOrder reports whether a call is known to give the same result, but for rounding, for rows in any order.
func IgnoresOrder(call logical.AggregateCall) bool {
	switch call.Function {
	case aggregate.Count, aggregate.Min, aggregate.Max, aggregate.Sum, aggregate.Avg:
		return true
	}
	return false
}
