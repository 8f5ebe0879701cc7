package optimizer

import (
	"cmp"
	"slices"

	"github.com/flint/flint/logical"
)

func disjuncts(e logical.Expr) []logical.Expr {
	or, ok := e.(*logical.Or)
	if !ok {
		return []logical.Expr{e}
	}
	var terms []logical.Expr
	for _, term := range or.Terms {
		terms = append(terms, disjuncts(term)...)
	}
	return terms
}

// essential drops the terms that are repeated or neutral. It returns just the deciding literal if that is among them.
func essential(terms []logical.Expr, neutral bool) []logical.Expr {
	var seen logical.ExprMap[bool]
	kept := terms[:0]
	for _, term := range terms {
		if logical.IsBool(term, !neutral) {
			return []logical.Expr{term}
		}
		if !logical.IsBool(term, neutral) && (seen.Add(term, true) || isVolatile(term)) {
			kept = append(kept, term)
		}
	}
	if len(kept) == 0 {
		return []logical.Expr{logical.Bool(neutral)}
	}
	return kept
}

func simplifyAnd(n *logical.And) logical.Expr {
	if terms := essential(logical.Conjuncts(n), true); !slices.Equal(terms, n.Terms) {
		return logical.AllOf(terms...)
	}
	return n
}

func simplifyOr(n *logical.Or) logical.Expr {
	if terms := essential(disjuncts(n), false); !slices.Equal(terms, n.Terms) {
		if len(terms) == 1 {
			return terms[0]
		}
		n = &logical.Or{Terms: terms}
	}
	return cmp.Or(asInList(n), factored(n), logical.Expr(n))
}

// asInList turns x = 1 OR x IN (2, 3) into one IN, or returns nil.
func asInList(n *logical.Or) logical.Expr {
	in := &logical.In{}
	for _, term := range n.Terms {
		var value logical.Expr
		switch t := term.(type) {
		case *logical.Compare:
			if t.Op == logical.Equal && isLiteral(t.Right) {
				value, in.List = t.Left, append(in.List, t.Right)
			}
		case *logical.In:
			value, in.List = t.Value, append(in.List, t.List...)
		}
		if in.Value = cmp.Or(in.Value, value); value == nil || !logical.Same(value, in.Value) {
			return nil
		}
	}
	if in.Value.Type().IsNested() || !isMovable(in) {
		return nil
	}
	return in
}

// factored turns (a AND b) OR (a AND c) into a AND (b OR c), or returns nil. That can reveal a join's key.
func factored(n *logical.Or) logical.Expr {
	common := logical.Conjuncts(n.Terms[0])
	for _, term := range n.Terms[1:] {
		terms := logical.Conjuncts(term)
		common = slices.DeleteFunc(common, func(e logical.Expr) bool { return !containsExpr(terms, e) || !isMovable(e) })
		if len(common) == 0 {
			return nil
		}
	}
	rests := make([]logical.Expr, len(n.Terms))
	for i, term := range n.Terms {
		rest := slices.DeleteFunc(logical.Conjuncts(term), func(e logical.Expr) bool { return containsExpr(common, e) })
		if rests[i] = logical.AllOf(rest...); rests[i] == nil {
			return logical.AllOf(common...)
		}
	}
	return logical.AllOf(append(common, logical.AnyOf(rests...))...)
}
