package analyzer

import (
	"slices"

	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (a *analyzer) compare(op logical.Comparison, left, right logical.Expr) logical.Expr {
	left, right = a.paddedAlike(left, right)
	return a.compareUnpadded(op, left, right)
}

// compareUnpadded takes a CHAR for a plain string, as Spark's BETWEEN and nullif do.
func (a *analyzer) compareUnpadded(op logical.Comparison, left, right logical.Expr) logical.Expr {
	operands := a.comparableAlike([]logical.Expr{left, right})
	left, right = operands[0], operands[1]
	isEquality := op == logical.Equal || op == logical.NotEqual || op == logical.NullSafeEqual
	t, ok := a.rules.Comparison(comparedType(left, right), comparedType(right, left), isEquality)
	if !ok {
		return a.fail(errMismatch+".BINARY_OP_DIFF_TYPES", "%s cannot compare %s with %s", op, left.Type(), right.Type())
	}
	a.checkOrderable(t)
	return &logical.Compare{Op: op, Left: a.cast(left, t), Right: a.cast(right, t)}
}

// comparedType returns the type of e, but for an integer literal beside a decimal, which has only the digits it needs.
func comparedType(e, other logical.Expr) types.Type {
	literal, ok := e.(*logical.Literal)
	if ok && e.Type().IsInteger() && other.Type().Kind() == types.KindDecimal && !literal.Value.IsNull(0) {
		return coerce.LiteralDecimal(e.Type(), literal.Value.Integer(0))
	}
	return e.Type()
}

func (a *analyzer) boolean(e logical.Expr, place string) logical.Expr {
	if !a.rules.Implicit(e.Type(), types.Boolean) {
		return a.fail(errInputType, "%s takes a BOOLEAN, not %s", place, e.Type())
	}
	return a.cast(e, types.Boolean)
}

func (a *analyzer) booleans(terms []logical.Expr, place string) []logical.Expr {
	return mapped(terms, func(e logical.Expr) logical.Expr { return a.boolean(e, place) })
}

func (a *analyzer) between(value, low, high logical.Expr) logical.Expr {
	return a.once(value, func(value logical.Expr) logical.Expr {
		return logical.AllOf(a.compareUnpadded(logical.GreaterOrEqual, value, low), a.compareUnpadded(logical.LessOrEqual, value, high))
	})
}

func (a *analyzer) inList(n *unresolved.In, s *scope) logical.Expr {
	value := a.expr(n.Input, s)
	list, _ := a.expanded(n.List, s)
	if len(list) != 1 || len(n.List) != 1 {
		return a.in(value, list)
	}
	_, isParameter := n.List[0].(*unresolved.Parameter)
	if t := list[0].Type(); isParameter && t.Kind() == types.KindArray && !coerce.SameShape(t, value.Type()) {
		array := a.mustFold(list[0], "INVALID_SQL_ARG", "a parameter")
		list = elementsOf(array)
	}
	return a.in(value, list)
}

func elementsOf(array *vector.Vector) []logical.Expr {
	if array.IsNull(0) { // Go's nil slice, which is an empty list
		return nil
	}
	span := vector.Values[vector.Span](array)[0]
	elements := make([]logical.Expr, span.Len)
	for i := range elements {
		elements[i] = &logical.Literal{Value: vector.ConstantAt(array.Children[0], int(span.Offset)+i)}
	}
	return elements
}

func (a *analyzer) in(value logical.Expr, list []logical.Expr) logical.Expr {
	if len(list) == 0 {
		return logical.False
	}
	value, list = a.paddedWithConstants(value, list)
	operands := a.comparableAlike(append([]logical.Expr{value}, list...))
	value, list = operands[0], operands[1:]
	found := append([]types.Type{value.Type()}, mapped(list, func(e logical.Expr) types.Type {
		return namedLike(e.Type(), value.Type())
	})...)
	t := a.common(found, "IN")
	a.checkOrderable(t)
	return &logical.In{Value: a.cast(value, t), List: a.castAll(list, t)}
}

func (a *analyzer) likeAny(n *unresolved.LikeAny, s *scope) logical.Expr {
	input, patterns := a.expr(n.Input, s), a.exprs(n.Patterns, s)
	return a.once(input, func(input logical.Expr) logical.Expr {
		terms := mapped(patterns, func(pattern logical.Expr) logical.Expr {
			if n.Negated {
				return &logical.Not{Input: a.operator(n.Op, input, pattern)}
			}
			return a.operator(n.Op, input, pattern)
		})
		if n.All {
			return logical.AllOf(terms...)
		}
		return logical.AnyOf(terms...)
	})
}

func (a *analyzer) caseExpr(n *unresolved.Case, s *scope) logical.Expr {
	conditions, results, otherwise := a.exprs(n.Conditions, s), a.exprs(n.Results, s), placeholder
	if n.Else != nil {
		otherwise = a.expr(n.Else, s)
	}
	if n.Input == nil {
		return a.choice("CASE", conditions, results, otherwise)
	}
	return a.matching("CASE", logical.Equal, a.expr(n.Input, s), conditions, results, otherwise)
}

// matching gives the result that goes with the first key that the input equals.
func (a *analyzer) matching(
	place string, op logical.Comparison, input logical.Expr, keys, results []logical.Expr, otherwise logical.Expr,
) logical.Expr {
	return a.once(input, func(input logical.Expr) logical.Expr {
		return a.choice(place, mapped(keys, func(key logical.Expr) logical.Expr { return a.compare(op, input, key) }), results, otherwise)
	})
}

func (a *analyzer) choice(place string, conditions, results []logical.Expr, otherwise logical.Expr) logical.Expr {
	branches := a.collatedAlike(append(slices.Clip(results), otherwise))
	results, otherwise = branches[:len(results)], branches[len(results)]
	t := a.common(append(mapped(results, logical.Expr.Type), otherwise.Type()), place)
	if slices.ContainsFunc(conditions, func(e logical.Expr) bool { return e.Type().Kind() == types.KindString }) {
		return a.fail(errInputType, "%s takes a BOOLEAN, not a string", place)
	}
	return &logical.Case{Conditions: a.booleans(conditions, place), Results: a.castAll(results, t), Else: a.cast(otherwise, t)}
}

func (a *analyzer) coalesce(args ...logical.Expr) logical.Expr {
	args = a.collatedAlike(args)
	return &logical.Coalesce{Args: a.castAll(args, a.common(mapped(args, logical.Expr.Type), "coalesce"))}
}
