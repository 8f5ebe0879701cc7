package answer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// sortedColumns returns the positions in a query's output of the leading keys of its ORDER BY.
func sortedColumns(query logical.Plan) (positions []int) {
	for p := query; ; {
		switch n := p.(type) {
		case *logical.With:
			p = n.Body
		case *logical.Project:
			p = n.Input
		case *logical.Limit:
			p = n.Input
		case *logical.Sort:
			for _, key := range n.Keys {
				ref, isRef := key.Expr.(*logical.Ref)
				if n.Local || !isRef || logical.IndexOf(query.Output(), ref.Column.ID) < 0 {
					break
				}
				positions = append(positions, logical.IndexOf(query.Output(), ref.Column.ID))
			}
			return positions
		default:
			return nil
		}
	}
}

// orderFree are aggregates that are known to give the same for rows in any order.
var orderFree = []string{
	"count", "count_if", "sum", "avg", "min", "max", "bool_and", "bool_or", "median", "percentile",
	"stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop",
}

// OrderDependence names something in an analyzed query that may rightly give other rows under another plan, as it
// depends on the order of its input. It returns "" if there is none.
func OrderDependence(query logical.Plan) (name string) {
	logical.Walk(query, func(p logical.Plan) bool {
		switch n := p.(type) {
		case *logical.Limit:
			name = "LIMIT"
		case *logical.Aggregate:
			for _, call := range n.Calls {
				if !slices.Contains(orderFree, call.Function.Name) {
					name = call.Function.Name
				}
			}
		case *logical.Window:
			for _, call := range n.Calls {
				isWhole := call.Frame.Start.Kind == logical.Unbounded && call.Frame.End.Kind == logical.Unbounded
				if !slices.Contains(orderFree, call.Function.Name) || !call.Frame.Range && !isWhole {
					name = call.Function.Name
				}
			}
		}
		for _, e := range logical.Exprs(p) {
			logical.WalkExpr(e, func(e logical.Expr) bool {
				if subquery, ok := e.(*logical.Subquery); ok && name == "" {
					name = OrderDependence(subquery.Plan)
				}
				return true
			})
		}
		return name == ""
	})
	return name
}
