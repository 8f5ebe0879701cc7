package exchange

import (
	"slices"
	"sort"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
)

// A placer writes the partition of each row of a batch, from the layout's keys.
type placer func(keys []*vector.Vector, places []int32)

// newPlacer is for a layout of several partitions. Ranges need their bounds.
func newPlacer(t *operator.Task, layout physical.Layout, bounds *vector.Batch) placer {
	switch layout.Placement {
	case physical.Ranged:
		return rangePlacer(t, operator.OrdersOf(layout.Keys), bounds)
	case physical.Hashed:
		return hashPlacer(t, layout)
	default:
		return roundRobin(t, layout.Partitions)
	}
}

func hashPlacer(t *operator.Task, layout physical.Layout) placer {
	h := t.NewHasher(operator.TypesOf(operator.KeyExprs(layout.Keys)))
	scattered := 0
	return func(keys []*vector.Vector, places []int32) {
		h.Place(keys, 0, layout.Partitions, places)
		for _, key := range keys {
			if !layout.ScatterNulls || key.Encoding == vector.Flat && key.Nulls == nil {
				continue
			}
			for row := range places {
				if key.IsNull(row) {
					scattered++
					places[row] = int32(scattered % layout.Partitions)
				}
			}
		}
	}
}

// roundRobin starts afresh for each input, so that the placement does not depend on which task had which.
func roundRobin(t *operator.Task, partitions int) placer {
	input, next := -1, 0
	return func(_ []*vector.Vector, places []int32) {
		if input != t.Place.Partition {
			input, next = t.Place.Partition, t.Place.Partition
		}
		for i := range places {
			places[i] = int32((next + i) % partitions)
		}
		next += len(places)
	}
}

// rangePlacer places each row in the first partition whose bound is not below its keys.
func rangePlacer(t *operator.Task, orders []sorting.Order, bounds *vector.Batch) placer {
	flat := vector.NewIn(t.Scratch, bounds.Columns[0].Type)
	var prefixes sorting.Prefixes
	limits := slices.Clone(prefixes.Of(bounds.Columns[0], orders[0]))
	return func(keys []*vector.Vector, places []int32) {
		for row, word := range prefixes.Of(keys[0].Flat(flat), orders[0]) {
			at := sorting.CountBelow(limits, word)
			if at < len(limits) && limits[at] == word {
				at += sort.Search(len(limits)-at, func(i int) bool {
					return limits[at+i] != word || sorting.Compare(orders, bounds.Columns, at+i, keys, row) >= 0
				})
			}
			places[row] = int32(at)
		}
	}
}
