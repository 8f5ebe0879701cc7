package analyzer

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/types"
)

// folded is what is known of an expression's value. A foldable one has a value or an error.
type folded struct {
	foldable bool
	value    *vector.Vector
	err      error
}

// fold computes an expression that is the same for every row. It remembers each node, so that asking at every level
// of a deep expression takes linear time.
func (a *analyzer) fold(e logical.Expr) folded {
	switch n := e.(type) {
	case *logical.Literal:
		return folded{foldable: true, value: n.Value}
	case *logical.Ref, *logical.Subquery, *logical.Lambda:
		return folded{}
	}
	result, known := a.constants[e]
	if known || a.err != nil {
		return result
	}
	call, isCall := e.(*logical.Call)
	result.foldable = !isCall || !call.Function.Volatile
	shallow := logical.MapOperands(e, func(operand logical.Expr) logical.Expr {
		if _, isLambda := operand.(*logical.Lambda); isLambda || !result.foldable {
			result.foldable = result.foldable && eval.IsFoldable(operand)
			return operand
		}
		f := a.fold(operand)
		if _, isLiteral := operand.(*logical.Literal); f.value != nil && !isLiteral {
			return &logical.Literal{Value: f.value}
		}
		result.foldable = f.foldable
		return operand
	})
	if result.foldable {
		result.value, result.err = eval.Constant(a.Env, shallow)
	}
	a.constants[e] = result
	return result
}

// mustFold returns the value of e, which has to be a constant. After an error, that is a NULL.
func (a *analyzer) mustFold(e logical.Expr, notConstant types.ErrorClass, place string) *vector.Vector {
	f := a.fold(e)
	if !f.foldable {
		a.fail(notConstant, "%s must be a constant", place)
	}
	if !a.ok(f.err) {
		return vector.ConstantNull(e.Type())
	}
	return f.value
}
