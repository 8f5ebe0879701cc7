package optimizer

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// simplifyExpressions brings expressions to the few forms that other rules and the scans know: literals on the right,
// no NOT over a comparison, no cast on a compared column, no branch that cannot be taken.
func simplifyExpressions(q *Query, p logical.Plan) logical.Plan { return rewriteExprs(p, q.simplify) }

func simplifyWithSubqueries(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformAll(p, func(p logical.Plan) logical.Plan {
		filter, ok := p.(*logical.Filter)
		if !ok {
			return p
		}
		return logical.MapExprs(filter, func(e logical.Expr) logical.Expr { return logical.TransformExpr(e, q.simplify) })
	})
}

func (q *Query) simplify(e logical.Expr) logical.Expr {
	switch n := e.(type) {
	case *logical.And:
		return simplifyAnd(n)
	case *logical.Or:
		return simplifyOr(n)
	case *logical.Not:
		return cmp.Or(negated(n.Input), e)
	case *logical.Compare:
		return q.simplifyCompare(n)
	case *logical.In:
		return q.simplifyIn(n)
	case *logical.Case:
		return simplifyCase(n)
	case *logical.Coalesce:
		return simplifyCoalesce(n)
	case *logical.Cast:
		if n.Input.Type().Equal(n.To) {
			return n.Input
		}
		return simplifyVariantCast(n)
	case *logical.Tentative:
		if !CanFail(n.Condition) {
			return n.Condition
		}
	}
	return e
}

// negated returns the opposite of e without a NOT at its top, or nil. All types are totally ordered, NaN too.
func negated(e logical.Expr) logical.Expr {
	each := func(terms []logical.Expr) []logical.Expr {
		opposites := make([]logical.Expr, len(terms))
		for i, term := range terms {
			opposites[i] = cmp.Or(negated(term), logical.Expr(&logical.Not{Input: term}))
		}
		return opposites
	}
	switch n := e.(type) {
	case *logical.Not:
		return n.Input
	case *logical.IsNull:
		return &logical.IsNull{Input: n.Input, Negated: !n.Negated}
	case *logical.And:
		return &logical.Or{Terms: each(n.Terms)}
	case *logical.Or:
		return &logical.And{Terms: each(n.Terms)}
	case *logical.Compare:
		if n.Op != logical.NullSafeEqual {
			op := [...]logical.Comparison{
				logical.NotEqual, logical.Equal, logical.GreaterOrEqual, logical.Greater, logical.LessOrEqual, logical.Less,
			}[n.Op]
			return &logical.Compare{Op: op, Left: n.Left, Right: n.Right}
		}
	}
	return nil
}

func (q *Query) simplifyCompare(n *logical.Compare) logical.Expr {
	if isLiteral(n.Left) && !isLiteral(n.Right) {
		n = &logical.Compare{Op: n.Op.Flipped(), Left: n.Right, Right: n.Left}
	}
	switch {
	case !isLiteral(n.Right):
		return n
	case logical.IsNullLiteral(n.Right) && n.Op == logical.NullSafeEqual:
		return &logical.IsNull{Input: n.Left}
	case logical.IsNullLiteral(n.Right):
		return logical.Null(types.Boolean)
	}
	if value, list := q.withoutCast(n.Left, n.Right); list != nil {
		return &logical.Compare{Op: n.Op, Left: value, Right: list[0]}
	}
	return n
}

func (q *Query) simplifyIn(n *logical.In) logical.Expr {
	if len(n.List) == 1 {
		return &logical.Compare{Op: logical.Equal, Left: n.Value, Right: n.List[0]}
	}
	if value, list := q.withoutCast(n.Value, n.List...); list != nil {
		return &logical.In{Value: value, List: list}
	}
	return n
}

// withoutCast narrows the literals that a widened value is compared with. The list is nil unless all stay exact.
func (q *Query) withoutCast(value logical.Expr, literals ...logical.Expr) (logical.Expr, []logical.Expr) {
	cast, ok := value.(*logical.Cast)
	if !ok || !isExactWidening(cast.Input.Type(), cast.To) {
		return nil, nil
	}
	var list []logical.Expr
	for _, literal := range literals {
		narrow := q.fold(&logical.Cast{Input: literal, To: cast.Input.Type(), Try: true})
		if !isLiteral(narrow) || !logical.Same(q.fold(&logical.Cast{Input: narrow, To: cast.To}), literal) {
			return nil, nil
		}
		list = append(list, narrow)
	}
	return cast.Input, list
}

// simplifyVariantCast has variant_get give the type of a cast over it, which spares building the variant between them.
func simplifyVariantCast(n *logical.Cast) logical.Expr {
	call, ok := n.Input.(*logical.Call)
	if !ok || call.Result != types.Variant || call.Function != builtin.Lookup("variant_get") || n.To.IsNested() {
		return n
	}
	f := call.Function
	if n.Try {
		f = builtin.Lookup("try_variant_get")
	}
	args := []logical.Expr{call.Args[0], call.Args[1], logical.Text(n.To.String())}
	return &logical.Call{Function: f, Args: args, Result: n.To}
}

func simplifyCase(n *logical.Case) logical.Expr {
	if !slices.ContainsFunc(n.Conditions, isLiteral) {
		return n
	}
	c := &logical.Case{Else: n.Else}
	for i, condition := range n.Conditions {
		if logical.IsBool(condition, true) {
			c.Else = n.Results[i]
			break
		}
		if !isLiteral(condition) {
			c.Conditions, c.Results = append(c.Conditions, condition), append(c.Results, n.Results[i])
		}
	}
	if c.Else = castTo(c.Else, n.Type()); len(c.Conditions) == 0 {
		return c.Else
	}
	return c
}

func simplifyCoalesce(n *logical.Coalesce) logical.Expr {
	args := slices.DeleteFunc(slices.Clone(n.Args), logical.IsNullLiteral)
	if at := slices.IndexFunc(args, isLiteral); at >= 0 {
		args = args[:at+1]
	}
	switch len(args) {
	case 0:
		return n.Args[0]
	case 1:
		return castTo(args[0], n.Type())
	case len(n.Args):
		return n
	}
	return castTo(&logical.Coalesce{Args: args}, n.Type())
}
