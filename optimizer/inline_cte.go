package optimizer

import "github.com/flint/flint/logical"

// inlineCTE puts the definition of a CTE in place of its readers if it has one, is cheap, or depends on where it
// stands. Any other moves to the root, to be computed once; so does a volatile one, whose readers must agree.
func inlineCTE(q *Query, p logical.Plan) logical.Plan {
	reads, inline := map[logical.CTEID]int{}, map[logical.CTEID]logical.Plan{}
	if countReads(p, reads); len(reads) == 0 && !hasWith(p) {
		return p
	}
	q.shared = nil
	var expand func(logical.Plan) logical.Plan
	expand = func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *logical.With:
			definition := expand(n.Definition)
			if reads[n.ID] <= 1 && logical.IsDeterministicPlan(n.Definition) || isCheap(definition) ||
				mayNotEnd(n) || !q.canShare(definition) {
				inline[n.ID] = definition
			} else {
				q.shared = append(q.shared, withDefinition(n, definition))
			}
			return expand(n.Body)
		case *logical.CTERef:
			if definition := inline[n.ID]; definition != nil {
				if reads[n.ID] > 1 {
					definition = logical.Renumber(definition, q.IDs)
				}
				return logical.Rename(definition, n.Columns)
			}
		}
		return mapSubqueries(logical.MapInputs(p, expand), expand)
	}
	body := expand(p)
	return joinShared(q.shared, body)
}

// mayNotEnd reports whether a CTE is a recursion that may rely on a LIMIT above a reader to stop it.
func mayNotEnd(n *logical.With) (limited bool) {
	if _, ok := n.Definition.(*logical.Recursion); !ok || !logical.IsDeterministicPlan(n.Definition) {
		return false
	}
	logical.TransformAll(n.Body, func(p logical.Plan) logical.Plan {
		_, isLimit := p.(*logical.Limit)
		limited = limited || isLimit
		return p
	})
	return limited
}

func hasWith(p logical.Plan) (found bool) {
	logical.TransformAll(p, func(p logical.Plan) logical.Plan {
		_, isWith := p.(*logical.With)
		found = found || isWith
		return p
	})
	return found
}

// mapSubqueries applies f to the plan of each subquery in the expressions of p itself.
func mapSubqueries(p logical.Plan, f func(logical.Plan) logical.Plan) logical.Plan {
	return logical.MapExprs(p, func(e logical.Expr) logical.Expr {
		return logical.TransformExpr(e, func(e logical.Expr) logical.Expr {
			if n, ok := e.(*logical.Subquery); ok {
				if mapped := f(n.Plan); mapped != n.Plan {
					return &logical.Subquery{Kind: n.Kind, Values: n.Values, Plan: mapped}
				}
			}
			return e
		})
	})
}
