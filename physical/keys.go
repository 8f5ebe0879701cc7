package physical

import (
	"slices"

	"github.com/flint/flint/logical"
)

// key is a value that rows are hashed or sorted by.
type key struct {
	// exprs all have that value. There are none if the columns that it came from have been dropped.
	exprs                  []logical.Expr
	descending, nullsFirst bool
}

// keyList is the keys of a distribution or of an order, the most significant first.
type keyList []key

// keysOf returns what is known of rows that were arranged by some keys. A volatile one cannot be computed again.
func keysOf(sortKeys []logical.SortKey) keyList {
	keys := make(keyList, len(sortKeys))
	for i, k := range sortKeys {
		keys[i] = key{descending: k.Descending, nullsFirst: k.NullsFirst}
		if !isVolatile(k.Expr) {
			keys[i].exprs = []logical.Expr{k.Expr}
		}
	}
	return keys
}

// ascending returns keys for sorting or hashing by the expressions.
func ascending(exprs []logical.Expr) []logical.SortKey {
	keys := make([]logical.SortKey, len(exprs))
	for i, e := range exprs {
		keys[i] = logical.SortKey{Expr: e, NullsFirst: true}
	}
	return keys
}

func isVolatile(e logical.Expr) bool { return !logical.IsDeterministic(e) }

func containsExpr(list []logical.Expr, e logical.Expr) bool {
	return slices.ContainsFunc(list, func(other logical.Expr) bool { return logical.Same(e, other) })
}

func (k key) has(e logical.Expr) bool { return containsExpr(k.exprs, e) }

func (k key) sortsAs(wanted logical.SortKey) bool {
	return k.descending == wanted.Descending && k.nullsFirst == wanted.NullsFirst && k.has(wanted.Expr)
}

// startsWith reports whether rows that are sorted by the keys are also sorted by the wanted ones.
func (keys keyList) startsWith(wanted []logical.SortKey) bool {
	return len(keys) >= len(wanted) && slices.EqualFunc(keys[:len(wanted)], wanted, key.sortsAs)
}

// positionsIn returns where in exprs each key is, or nil unless all are there.
func (keys keyList) positionsIn(exprs []logical.Expr) []int {
	var positions []int
	for _, k := range keys {
		at := slices.IndexFunc(exprs, k.has)
		if at < 0 {
			return nil
		}
		positions = append(positions, at)
	}
	return positions
}

// permutationOf returns the positions of exprs in the order in which the rows are sorted by them, ascending; or nil
// if they are not.
func (keys keyList) permutationOf(exprs []logical.Expr) []int {
	if len(keys) < len(exprs) {
		return nil
	}
	positions := keys[:len(exprs)].positionsIn(exprs)
	distinct := slices.Compact(slices.Sorted(slices.Values(positions)))
	if len(distinct) < len(exprs) || !keys.startsWith(ascending(pick(exprs, positions))) {
		return nil
	}
	return positions
}

// through returns the keys after exprs have been computed as the first columns, and all else has been dropped.
func (keys keyList) through(exprs []logical.Expr, columns []logical.Column) keyList {
	if len(keys) == 0 {
		return nil
	}
	kept := logical.SetOf(columns[:len(exprs)])
	after := make(keyList, len(keys))
	for at, k := range keys {
		after[at] = key{descending: k.descending, nullsFirst: k.nullsFirst}
		for _, e := range k.exprs {
			if logical.References(e).SubsetOf(kept) {
				after[at].exprs = append(after[at].exprs, e)
			}
		}
		for i, e := range exprs {
			if k.has(e) && !after[at].has(columns[i].Ref()) {
				after[at].exprs = append(after[at].exprs, columns[i].Ref())
			}
		}
	}
	return after
}

// equalTo returns the keys of rows in which each has the same value as its counterpart in other.
func (keys keyList) equalTo(other keyList) keyList {
	both := slices.Clone(keys)
	for i := range both {
		both[i].exprs = slices.Concat(keys[i].exprs, other[i].exprs)
	}
	return both
}

func pick[T any](all []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = all[at]
	}
	return picked
}
