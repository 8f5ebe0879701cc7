package sorting

import (
	"slices"

	"github.com/flint/flint/internal/vector"
)

// Ascending returns the orders of n keys that only have to be brought together.
func Ascending(n int) []Order { return slices.Repeat([]Order{{NullsFirst: true}}, n) }

// What changes from one sorted row to the next.
const (
	NewPeers     = 1
	NewPartition = 3
)

// MarkChanges compares each of n rows of flat keys with the one before. The first few keys name partitions.
func MarkChanges(changes []uint8, keys []*vector.Vector, partitionKeys, n int) []uint8 {
	changes = vector.Sized(changes, n)
	clear(changes)
	for k, key := range keys {
		mark := uint8(NewPeers)
		if k < partitionKeys {
			mark = NewPartition
		}
		switch {
		case key.Nulls == nil && key.Layout() == vector.Int32:
			markUnequal(changes, vector.Values[int32](key), mark)
		case key.Nulls == nil && key.Layout() == vector.Int64:
			markUnequal(changes, vector.Values[int64](key), mark)
		case key.Layout() == vector.Views:
			views := vector.Values[vector.View](key)
			for i := 1; i < n; i++ {
				if null := key.Nulls != nil && key.Nulls[i]; key.Nulls != nil && null != key.Nulls[i-1] ||
					!null && !vector.EqualViews(&views[i-1], key.Buffers, &views[i], key.Buffers) {
					changes[i] |= mark
				}
			}
		default:
			for i := 1; i < n; i++ {
				if changes[i]&mark != mark && vector.Compare(key, i-1, key, i) != 0 {
					changes[i] |= mark
				}
			}
		}
	}
	if n > 0 {
		changes[0] = NewPartition
	}
	return changes
}

func markUnequal[T int32 | int64](changes []uint8, values []T, mark uint8) {
	for i := 1; i < len(changes); i++ {
		changes[i] |= mark * uint8(vector.OneIf(values[i] != values[i-1]))
	}
}

// CountBelow returns how many sorted words are less than one, by a binary search with no branch that depends on it.
func CountBelow(sorted []uint64, word uint64) (count int) {
	for left := len(sorted); left > 0; left /= 2 {
		count += (left + 1) / 2 & -vector.OneIf(sorted[count+(left-1)/2] < word)
	}
	return count
}
