package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// keyDomain returns d such that a pair of rows agrees on one key once in d times.
func keyDomain(a, b columnEstimate) float64 {
	if a.domain < b.domain {
		a, b = b, a
	}
	covers := !a.ranged || !b.ranged || b.least <= a.least && a.most <= b.most
	switch {
	case b.isKey() && covers:
		// The values of a refer to the key b, so its own count was only a bound.
		return b.domain
	case a.isKey():
		// The rows of a dimension that are wanted are taken to be in the stretch that the other side refers to.
		return max(a.distinct, keysSpanned(a, b))
	}
	return a.domain
}

// keysSpanned returns how many values of a key lie between the least and the most of a column that refers to it.
func keysSpanned(key, c columnEstimate) float64 {
	if !key.ranged || !c.ranged || key.most <= key.least {
		return c.domain
	}
	return max(c.domain, key.domain*min((c.most-c.least)/(key.most-key.least), 1))
}

// keysDomain is keyDomain for several keys. Those that link the same two tables are taken to be one compound key.
func keysDomain(left, right []columnEstimate) float64 {
	type compoundKey struct {
		first, parts int
		domain       float64
	}
	var keys []compoundKey
	for i := range left {
		at := slices.IndexFunc(keys, func(k compoundKey) bool {
			return left[k.first].table == left[i].table && right[k.first].table == right[i].table
		})
		if at < 0 {
			at = len(keys)
			keys = append(keys, compoundKey{first: i, domain: 1})
		}
		keys[at].parts++
		keys[at].domain *= keyDomain(left[i], right[i])
	}
	domain := 1.0
	for _, key := range keys {
		if key.parts > 1 {
			l, r := left[key.first], right[key.first]
			key.domain = min(key.domain, max(min(l.baseRows, r.baseRows), keyDomain(l, r)))
		}
		domain *= key.domain
	}
	return max(domain, 1)
}

func (s *Estimates) keyEstimates(keys []logical.Expr, p logical.Plan) []columnEstimate {
	each := make([]columnEstimate, len(keys))
	for i, key := range keys {
		each[i] = estimateOf(key, s.columnsOf(p))
	}
	return each
}

// columnsOfAny looks a column up in whichever of the plans gives it.
func (s *Estimates) columnsOfAny(plans ...logical.Plan) columnLookup {
	return func(id logical.ColumnID) columnEstimate {
		for _, p := range plans {
			if s.position(p, id) >= 0 {
				return s.column(p, id)
			}
		}
		return unknownColumn(unknownRows)
	}
}

func (s *Estimates) joinRows(n *logical.Join) float64 {
	const leastUnmatched = 0.2
	left, right, keys := s.Rows(n.Left), s.Rows(n.Right), n.Keys()
	rightKeys := s.keyEstimates(keys.RightKeys, n.Right)
	domain := keysDomain(s.keyEstimates(keys.LeftKeys, n.Left), rightKeys)
	residual := s.selectivity(logical.Conjuncts(keys.Residual), s.columnsOfAny(n.Left, n.Right))
	pairs := left * right / domain * residual
	values := 1.0
	for _, key := range rightKeys {
		values *= key.distinct
	}
	matched := min(pairs, left*min(min(values, right)/domain, 1))
	switch n.Type {
	case logical.Inner:
		return pairs
	case logical.LeftOuter:
		return max(pairs, left)
	case logical.RightOuter:
		return max(pairs, right)
	case logical.FullOuter:
		return max(pairs, left, right)
	case logical.LeftSemi:
		return matched
	case logical.LeftAnti:
		return max(left-matched, left*leastUnmatched)
	}
	return left
}

func (s *Estimates) joinColumn(n *logical.Join, terms []logical.Expr, id logical.ColumnID) columnEstimate {
	columns := s.columnsOfAny(n.Left, n.Right)
	c := columns(id)
	if n.Type != logical.Inner && n.Type != logical.LeftSemi {
		return c
	}
	for _, term := range terms {
		if a, b, ok := equalColumns(term); ok && (a.ID == id || b.ID == id) {
			other := columns(a.ID + b.ID - id)
			if c.distinct = min(c.distinct, other.distinct); other.isKey() {
				c.domain = min(c.domain, keyDomain(c, other))
			}
		}
	}
	return c
}

// equalColumns reads a = b.
func equalColumns(e logical.Expr) (a, b logical.Column, ok bool) {
	if n, ok := e.(*logical.Compare); ok && n.Op == logical.Equal {
		left, leftOK := n.Left.(*logical.Ref)
		right, rightOK := n.Right.(*logical.Ref)
		if leftOK && rightOK {
			return left.Column, right.Column, true
		}
	}
	return a, b, false
}
