package optimizer

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// eliminateOuterJoin stops a join from padding rows with NULLs that a condition above it then drops. WHERE
// coalesce(r.x, 0) = 0 drops none of them, so it leaves the join alone.
func eliminateOuterJoin(_ *Query, p logical.Plan) logical.Plan {
	return withoutPadding(p, logical.ColumnSet{})
}

// withoutPadding takes the columns of p in which a NULL dooms the row.
func withoutPadding(p logical.Plan, rejected logical.ColumnSet) logical.Plan {
	switch n := p.(type) {
	case *logical.Filter:
		return logical.WithInputs(n, withoutPadding(n.Input, union(rejected, rejectsNull(n.Condition))))
	case *logical.Join:
		return joinWithoutPadding(n, rejected)
	}
	return logical.MapInputs(p, func(input logical.Plan) logical.Plan { return withoutPadding(input, logical.ColumnSet{}) })
}

func joinWithoutPadding(n *logical.Join, rejected logical.ColumnSet) logical.Plan {
	if n.Type == logical.LeftOuter || n.Type.KeepsUnmatchedRight() {
		keepsLeft := n.Type.KeepsUnmatchedLeft() && !rejected.Overlaps(logical.SetOf(n.Right.Output()))
		keepsRight := n.Type.KeepsUnmatchedRight() && !rejected.Overlaps(logical.SetOf(n.Left.Output()))
		c := *n
		c.Type = [...]logical.JoinType{logical.Inner, logical.LeftOuter, logical.RightOuter, logical.FullOuter}[vector.OneIf(
			keepsLeft)+2*vector.OneIf(keepsRight)]
		if c.Type != n.Type {
			n = &c
		}
	}
	left, right := rejected, rejected
	if n.Type == logical.LeftSingle {
		right = logical.ColumnSet{} // a doomed row still counts as a second match
	}
	if n.Condition != nil && !n.NullAware {
		own := rejectsNull(n.Condition)
		if !n.Type.KeepsUnmatchedLeft() {
			left = union(left, own)
		}
		if !n.Type.KeepsUnmatchedRight() {
			right = union(right, own)
		}
	}
	return logical.WithInputs(n, withoutPadding(n.Left, left), withoutPadding(n.Right, right))
}

func union(a, b logical.ColumnSet) logical.ColumnSet {
	a = a.Clone()
	a.AddAll(b)
	return a
}

// rejectsNull returns the columns in which a NULL keeps a condition from being true.
func rejectsNull(condition logical.Expr) logical.ColumnSet {
	var set logical.ColumnSet
	switch n := condition.(type) {
	case *logical.And:
		for _, term := range n.Terms {
			set.AddAll(rejectsNull(term))
		}
	case *logical.Or:
		each := make([]logical.ColumnSet, len(n.Terms))
		for i, term := range n.Terms {
			each[i] = rejectsNull(term)
		}
		logical.EachReference(n.Terms[0], func(c logical.Column) {
			if !slices.ContainsFunc(each, func(s logical.ColumnSet) bool { return !s.Has(c.ID) }) {
				set.Add(c.ID)
			}
		})
	case *logical.IsNull:
		if n.Negated {
			addStrictColumns(&set, n.Input)
		}
	default:
		addStrictColumns(&set, condition)
	}
	return set
}

// addStrictColumns adds the columns in which a NULL makes e NULL.
func addStrictColumns(set *logical.ColumnSet, e logical.Expr) {
	logical.WalkExpr(e, func(e logical.Expr) bool {
		switch n := e.(type) {
		case *logical.Ref:
			set.Add(n.Column.ID)
		case *logical.In:
			addStrictColumns(set, n.Value)
		case *logical.Call:
			return n.Function.Strict
		case *logical.Compare:
			return n.Op != logical.NullSafeEqual
		case *logical.Cast, *logical.Not, *logical.GetField:
			return true
		}
		return false
	})
}
