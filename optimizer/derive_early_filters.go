package optimizer

import "github.com/flint/flint/logical"

// deriveEarlyFilters gives the inputs of a join weaker forms of the conditions that cannot go below it. From
// (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4) follows a.x = 1 OR a.x = 3; and a condition that can fail is tried
// early, keeping the rows for which it does.
func deriveEarlyFilters(_ *Query, p logical.Plan) logical.Plan {
	return pusher{weaken: func(condition logical.Expr, columns logical.ColumnSet) []logical.Expr {
		implied := impliedOn(condition, columns)
		if implied != nil && CanFail(implied) {
			implied = &logical.Tentative{Condition: implied}
		}
		return logical.Conjuncts(implied)
	}}.push(p, nil)
}

// impliedOn returns a condition on the columns that is true whenever e is, or nil.
func impliedOn(e logical.Expr, columns logical.ColumnSet) logical.Expr {
	if read := logical.References(e); read.Len() > 0 && read.SubsetOf(columns) {
		return e
	}
	var terms []logical.Expr
	switch n := e.(type) {
	case *logical.And:
		for _, term := range n.Terms {
			terms = append(terms, logical.Conjuncts(impliedOn(term, columns))...)
		}
		return logical.AllOf(terms...)
	case *logical.Or:
		for _, term := range n.Terms {
			implied := impliedOn(term, columns)
			if implied == nil {
				return nil
			}
			terms = append(terms, implied)
		}
		return logical.AnyOf(terms...)
	}
	return nil
}
