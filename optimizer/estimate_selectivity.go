package optimizer

import (
	"cmp"
	"math"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// The shares of rows that are taken to pass where statistics say nothing.
const (
	unknownEquality  = 0.1
	unknownCondition = 0.3
	unknownPattern   = 0.1
	leastSelectivity = 1e-9
)

// selectivity returns the share of rows for which all terms hold, taking columns to be independent.
func (s *Estimates) selectivity(terms []logical.Expr, columns columnLookup) float64 {
	share := 1.0
	index := newTermIndex(terms)
	var done logical.ColumnSet
	for _, term := range terms {
		ref := constrained(term)
		if ref == nil {
			share *= s.termSelectivity(term, columns)
		} else if id := ref.Column.ID; !done.Has(id) {
			done.Add(id)
			c := columns(id)
			own, _ := constraintsOn(index.about(id), id, c)
			share *= own * (1 - c.nullShare)
		}
	}
	return max(share, leastSelectivity)
}

func narrowedBy(terms []logical.Expr, id logical.ColumnID, c columnEstimate) columnEstimate {
	share, narrowed := constraintsOn(terms, id, c)
	if share < 1 {
		narrowed = narrowed.limitedTo(max(c.domain*share, 1))
		narrowed.baseRows *= share
	}
	return narrowed
}

// constraintsOn returns the share of a column's values that pass the terms which compare it with constants.
func constraintsOn(terms []logical.Expr, id logical.ColumnID, c columnEstimate) (float64, columnEstimate) {
	share, bounded, listed := 1.0, c, math.Inf(1)
	step := 0.0 // between neighbouring values
	for _, term := range terms {
		if ref := constrained(term); ref == nil || ref.Column.ID != id {
			continue
		} else if t := ref.Type(); t.IsInteger() || t == types.Date {
			step = 1
		}
		compare, ok := term.(*logical.Compare)
		if !ok {
			listed = min(listed, float64(len(term.(*logical.In).List)))
			continue
		}
		switch value, isNumber := literalNumber(compare.Right); {
		case compare.Op == logical.Equal || compare.Op == logical.NullSafeEqual:
			listed = 1
		case compare.Op == logical.NotEqual:
			share *= 1 - min(equalShare(c), 0.5)
		case !isNumber || !c.ranged:
			share *= unknownCondition
		case compare.Op == logical.Less || compare.Op == logical.LessOrEqual:
			bounded.most = min(bounded.most, value-step*float64(vector.OneIf(compare.Op == logical.Less)))
		default:
			bounded.least = max(bounded.least, value+step*float64(vector.OneIf(compare.Op == logical.Greater)))
		}
	}
	if c.ranged && (bounded.least > c.least || bounded.most < c.most) {
		share *= max((bounded.most-bounded.least+step)/max(c.most-c.least+step, leastSelectivity), 1/max(c.domain, 2))
	}
	return min(share, listed*equalShare(c)), bounded.limitedTo(listed)
}

// equalShare returns the share of rows that have one given value.
func equalShare(c columnEstimate) float64 {
	if c.guessed {
		return max(1/c.domain, unknownEquality)
	}
	return 1 / c.domain
}

func (s *Estimates) termSelectivity(term logical.Expr, columns columnLookup) float64 {
	switch n := term.(type) {
	case *logical.Literal:
		return float64(vector.OneIf(isTrue(n)))
	case *logical.Tentative:
		return s.selectivity(logical.Conjuncts(n.Condition), columns)
	case *logical.Not:
		return max(1-s.selectivity(logical.Conjuncts(n.Input), columns), unknownEquality)
	case *logical.Or:
		fails := 1.0
		for _, term := range n.Terms {
			fails *= 1 - s.selectivity(logical.Conjuncts(term), columns)
		}
		return 1 - fails
	case *logical.IsNull:
		nulls := estimateOf(n.Input, columns).nullShare
		if n.Negated {
			return max(1-nulls, unknownEquality)
		}
		return cmp.Or(nulls, unknownEquality)
	case *logical.In:
		return min(float64(len(n.List))*equalShare(estimateOf(n.Value, columns)), 0.5)
	case *logical.Compare:
		switch n.Op {
		case logical.Equal, logical.NullSafeEqual:
			return min(equalShare(estimateOf(n.Left, columns)), equalShare(estimateOf(n.Right, columns)), 0.5)
		case logical.NotEqual:
			return 1 - unknownEquality
		}
		return 0.4
	case *logical.Call:
		return unknownPattern
	}
	return unknownCondition
}
