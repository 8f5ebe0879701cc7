package analyzer

import (
	"slices"

	"github.com/flint/flint/builtin/special"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// slot is a place for a lambda's parameter. Lambdas that are written alike share their parameters, so that they are
// the same expression, as GROUP BY needs.
type slot struct {
	depth    int
	typeName string
}

func (a *analyzer) variable(depth int, name string, t types.Type) logical.Column {
	key := slot{depth, t.String()}
	if _, ok := a.slots[key]; !ok {
		a.slots[key] = a.IDs.Column(name, t)
	}
	return a.slots[key]
}

// lambda resolves an argument of a higher-order function, which offers it parameters of some types.
func (a *analyzer) lambda(n *unresolved.Lambda, offered []types.Type, s *scope) logical.Expr {
	const invalid types.ErrorClass = "INVALID_LAMBDA_FUNCTION_CALL"
	if len(n.Params) > len(offered) {
		return a.fail(invalid+".NUM_ARGS_MISMATCH", "the lambda has %d parameters, and gets %d", len(n.Params), len(offered))
	}
	inner, lambda := *s, &logical.Lambda{}
	inner.variables = slices.Clip(s.variables)
	for i, name := range n.Params {
		if slices.ContainsFunc(n.Params[:i], func(earlier string) bool { return a.names.same(earlier, name) }) {
			return a.fail(invalid+".DUPLICATE_ARG_NAMES", "the lambda has two parameters called %s", quoted(name))
		}
		param := a.variable(len(inner.variables), name, offered[i])
		lambda.Params = append(lambda.Params, param)
		param.Name = name
		inner.variables = append(inner.variables, param)
	}
	lambda.Body = a.expr(n.Body, &inner)
	return lambda
}

// once builds an expression that reads a value several times, and sees to it that the value is the same each time.
func (a *analyzer) once(value logical.Expr, build func(value logical.Expr) logical.Expr) logical.Expr {
	if isRepeatable(value) {
		return build(value)
	}
	param := a.variable(-1, "value", value.Type())
	return let(param, value, build(param.Ref()))
}

func let(param logical.Column, value, body logical.Expr) logical.Expr {
	lambda := &logical.Lambda{Params: []logical.Column{param}, Body: body}
	return &logical.Call{Function: special.Let, Args: []logical.Expr{value, lambda}, Result: body.Type()}
}

// isRepeatable reports whether e may be written out several times. A large one may not: nested, that would grow
// exponentially.
func isRepeatable(e logical.Expr) bool {
	const mostNodes = 40
	nodes := 0
	return !logical.Contains(e, func(e logical.Expr) bool {
		call, isCall := e.(*logical.Call)
		_, isSubquery := e.(*logical.Subquery)
		nodes++
		return nodes > mostNodes || isSubquery || isCall && call.Function.Volatile
	})
}
