package optimizer

import (
	"slices"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// combineJSONPaths reads a column of JSON once, in a projection below, for all the literal paths that a projection or
// an aggregate follows into it. get_json_object cannot fail, so a call behind a guard may be among them.
func combineJSONPaths(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		var fields logical.ExprMap[logical.Expr]
		var combined []logical.Expr
		for _, calls := range jsonPathsByColumn(computedForEachRow(p)) {
			if len(calls) < 2 {
				continue
			}
			all := allPaths(calls)
			combined = append(combined, all)
			for i, call := range calls {
				fields.Add(call, &logical.GetField{Input: all, Index: i})
			}
		}
		if len(combined) == 0 {
			return p
		}
		replace := func(e logical.Expr) logical.Expr {
			if field, ok := fields.Get(e); ok {
				return field
			}
			return e
		}
		p = logical.MapExprs(p, func(e logical.Expr) logical.Expr { return logical.TransformExpr(e, replace) })
		return q.extract(p, combined)
	})
}

// jsonPathsByColumn returns the distinct calls of get_json_object with a column and a literal, listed by column.
func jsonPathsByColumn(exprs []logical.Expr) (lists [][]*logical.Call) {
	getJSONObject := builtin.Lookup("get_json_object")
	var seen logical.ExprMap[bool]
	visit := func(e logical.Expr) bool {
		call, ok := e.(*logical.Call)
		if !ok || call.Function != getJSONObject {
			_, isLambda := e.(*logical.Lambda)
			return !isLambda
		}
		if _, isColumn := call.Args[0].(*logical.Ref); !isColumn || !isLiteral(call.Args[1]) || !seen.Add(call, true) {
			return true
		}
		at := slices.IndexFunc(lists, func(list []*logical.Call) bool {
			return logical.Same(list[0].Args[0], call.Args[0])
		})
		if at < 0 {
			at, lists = len(lists), append(lists, nil)
		}
		lists[at] = append(lists[at], call)
		return false
	}
	for _, e := range exprs {
		logical.WalkExpr(e, visit)
	}
	return lists
}

func allPaths(calls []*logical.Call) logical.Expr {
	args := []logical.Expr{calls[0].Args[0]}
	var fields []types.Field
	for i, call := range calls {
		args = append(args, call.Args[1])
		fields = append(fields, types.Field{Name: "c" + strconv.Itoa(i), Type: types.String})
	}
	return &logical.Call{Function: builtin.Lookup("$get_json_objects"), Args: args, Result: types.Struct(fields...)}
}
