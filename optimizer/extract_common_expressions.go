package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// extractCommonExpressions computes once, in a projection below, what a projection or an aggregate would compute twice.
// Precondition: it is deterministic, and cannot fail or is computed for every row anyway. Two guarded copies of 1 / x
// stay behind their guards.
func extractCommonExpressions(q *Query, p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		return q.extract(p, repeatedIn(computedForEachRow(p)))
	})
}

// computedForEachRow returns the expressions that a projection or an aggregate computes for each row of its input.
func computedForEachRow(p logical.Plan) (always []logical.Expr) {
	switch n := p.(type) {
	case *logical.Project:
		always = n.Exprs
	case *logical.Aggregate:
		always = slices.Clone(n.Keys)
		for _, call := range n.Calls {
			if call.Filter == nil {
				always = append(always, call.Args...)
			}
		}
	}
	return always
}

// repeatedIn returns the outermost expressions that every row would compute more than once.
func repeatedIn(exprs []logical.Expr) []logical.Expr {
	var seen, chosen logical.ExprMap[bool]
	var repeated []logical.Expr
	var visit func(logical.Expr) bool
	visit = func(e logical.Expr) bool {
		if _, isLambda := e.(*logical.Lambda); isLambda || isTrivial(e) {
			return false
		}
		if isSmall(e) && !seen.Add(e, true) && !isVolatile(e) && logical.References(e).Len() > 0 {
			if chosen.Add(e, true) {
				repeated = append(repeated, e)
			}
			return false
		}
		switch e.(type) {
		case *logical.Case, *logical.Coalesce, *logical.And, *logical.Or, *logical.In:
			logical.WalkExpr(logical.Operands(e)[0], visit) // only the first operand sees every row
			return false
		}
		return true
	}
	for _, e := range exprs {
		logical.WalkExpr(e, visit)
	}
	return repeated
}

func (q *Query) extract(p logical.Plan, repeated []logical.Expr) logical.Plan {
	if len(repeated) == 0 {
		return p
	}
	input := logical.Inputs(p)[0]
	var computed logical.ExprMap[logical.Expr]
	var columns []logical.Column
	for _, e := range repeated {
		columns = append(columns, q.IDs.Column("common", e.Type()))
		computed.Add(e, columns[len(columns)-1].Ref())
	}
	var replace func(logical.Expr) logical.Expr
	replace = func(e logical.Expr) logical.Expr {
		if ref, ok := computed.Get(e); ok {
			return ref
		}
		return logical.MapOperands(e, replace)
	}
	p = logical.MapExprs(p, replace)
	kept := among(input.Output(), logical.References(logical.Exprs(p)...))
	return logical.WithInputs(p, &logical.Project{
		Exprs: append(logical.Refs(kept), repeated...), Columns: append(kept, columns...), Input: input,
	})
}
