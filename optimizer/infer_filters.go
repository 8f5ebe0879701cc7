package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// maxConstraints bounds what is remembered of one plan.
const maxConstraints = 64

// inferFiltersFromConstraints copies a comparison of a join's key with constants to the key on the other side, unless
// that side's rows are kept without a match.
func inferFiltersFromConstraints(q *Query, p logical.Plan) logical.Plan {
	inferred, _ := infer(p)
	if inferred == p {
		return p
	}
	return pushDownPredicates(q, inferred)
}

// infer also returns the constraints that hold for every row: comparisons of one column with constants.
func infer(p logical.Plan) (logical.Plan, []logical.Expr) {
	var each [][]logical.Expr
	p = logical.MapInputs(p, func(input logical.Plan) logical.Plan {
		input, holds := infer(input)
		each = append(each, holds[:min(len(holds), maxConstraints):min(len(holds), maxConstraints)])
		return input
	})
	switch n := p.(type) {
	case *logical.Filter:
		holds := each[0]
		for _, term := range logical.Conjuncts(n.Condition) {
			if constrained(term) != nil {
				holds = append(holds, term)
			}
		}
		return p, holds
	case *logical.Project:
		return p, carried(each[0], n.Exprs, logical.Refs(n.Columns))
	case *logical.Aggregate:
		return p, carried(each[0], n.Keys, logical.Refs(n.Columns))
	case *logical.Sort, *logical.Limit, *logical.Window, *logical.Generate, *logical.GroupLimit:
		return p, each[0]
	case *logical.Join:
		return inferAcross(n, each[0], each[1])
	}
	return p, nil
}

func inferAcross(n *logical.Join, left, right []logical.Expr) (logical.Plan, []logical.Expr) {
	keys := n.Keys()
	if n.NullAware {
		keys = logical.JoinKeys{}
	}
	extend := func(input logical.Plan, holds *[]logical.Expr, implied []logical.Expr) logical.Plan {
		implied = slices.DeleteFunc(implied, func(e logical.Expr) bool { return containsExpr(*holds, e) })
		*holds = append(*holds, implied...)
		return logical.Where(input, implied...)
	}
	leftInput, rightInput := n.Left, n.Right
	if !n.Type.KeepsUnmatchedLeft() {
		leftInput = extend(leftInput, &left, carried(right, keys.RightKeys, keys.LeftKeys))
	}
	if !n.Type.KeepsUnmatchedRight() {
		rightInput = extend(rightInput, &right, carried(left, keys.LeftKeys, keys.RightKeys))
	}
	var holds []logical.Expr
	if !n.Type.KeepsUnmatchedRight() {
		holds = left
	}
	if n.Type == logical.Inner || n.Type == logical.RightOuter {
		holds = append(holds, right...)
	}
	return logical.WithInputs(n, leftInput, rightInput), holds
}

// constrained returns the column that a condition compares with constants, or nil.
func constrained(condition logical.Expr) *logical.Ref {
	var value logical.Expr
	switch n := condition.(type) {
	case *logical.Compare:
		if isLiteral(n.Right) {
			value = n.Left
		}
	case *logical.In:
		if !slices.ContainsFunc(n.List, func(e logical.Expr) bool { return !isLiteral(e) }) {
			value = n.Value
		}
	}
	ref, _ := value.(*logical.Ref)
	return ref
}

// carried returns the constraints on each of from that is a column as constraints on the matching one of to.
func carried(constraints, from, to []logical.Expr) []logical.Expr {
	var moved []logical.Expr
	for _, constraint := range constraints {
		column := constrained(constraint).Column
		for i, e := range from {
			if _, isColumn := to[i].(*logical.Ref); isColumn && isRefTo(e, column) {
				moved = append(moved, logical.Substitute(constraint, map[logical.ColumnID]logical.Expr{column.ID: to[i]}))
			}
		}
	}
	return moved
}
