package optimizer

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
)

// foldConstants computes the expressions that read no row, with the kernels that would have run them. One that fails
// stays as it is, and raises its error only if a row reaches it: CASE WHEN x THEN 1/0 END is fine while x is false.
func foldConstants(q *Query, p logical.Plan) logical.Plan { return rewriteExprs(p, q.fold) }

func (q *Query) fold(e logical.Expr) logical.Expr {
	switch e.(type) {
	case *logical.Ref, *logical.Literal, *logical.Lambda, *logical.Subquery:
		return e
	}
	known := true
	logical.MapOperands(e, func(operand logical.Expr) logical.Expr {
		_, isLambda := operand.(*logical.Lambda)
		known = known && (isLambda || isLiteral(operand))
		return operand
	})
	if !known || !eval.IsFoldable(e) {
		return e
	}
	value, err := eval.Constant(q.Env, e)
	if err != nil {
		return e
	}
	return &logical.Literal{Value: value}
}
