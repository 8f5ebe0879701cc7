package exchange

import (
	"slices"
	"sort"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// A placer writes the partition of each row of a batch.
type placer func(batch *vector.Batch, places []int32) error

// newPlacer is for a layout of several partitions. Ranges need their bounds.
func newPlacer(t *operator.Task, layout physical.Layout, bounds *vector.Batch, columns []logical.Column) placer {
	switch layout.Placement {
	case physical.Ranged:
		return rangePlacer(t, layout.Keys, columns, bounds)
	case physical.Hashed:
		return hashPlacer(t, layout, columns)
	default:
		return roundRobin(t, layout.Partitions)
	}
}

func hashPlacer(t *operator.Task, layout physical.Layout, columns []logical.Column) placer {
	exprs := operator.KeyExprs(layout.Keys)
	projection := t.Projection(exprs, columns)
	h := t.NewHasher(operator.TypesOf(exprs))
	scattered := 0
	return func(batch *vector.Batch, places []int32) error {
		computed, err := projection.Eval(batch)
		if err != nil {
			return err
		}
		h.Place(computed.Columns, 0, layout.Partitions, places)
		for _, key := range computed.Columns {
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
		return nil
	}
}

// roundRobin starts afresh for each input, so that the placement does not depend on which task had which.
func roundRobin(t *operator.Task, partitions int) placer {
	input, next := -1, 0
	return func(_ *vector.Batch, places []int32) error {
		if input != t.Place.Partition {
			input, next = t.Place.Partition, t.Place.Partition
		}
		for i := range places {
			places[i] = int32((next + i) % partitions)
		}
		next += len(places)
		return nil
	}
}

// rangePlacer places each row in the first partition whose bound is not below its keys.
func rangePlacer(t *operator.Task, keys []logical.SortKey, columns []logical.Column, bounds *vector.Batch) placer {
	exprs := operator.KeyExprs(keys)
	orders := operator.OrdersOf(keys)
	projection := t.Projection(exprs, columns)
	flat := vector.NewIn(t.Scratch, exprs[0].Type())
	var prefixes sorting.Prefixes
	limits := slices.Clone(prefixes.Of(bounds.Columns[0], orders[0]))
	return func(batch *vector.Batch, places []int32) error {
		computed, err := projection.Eval(batch)
		if err != nil {
			return err
		}
		for row, word := range prefixes.Of(computed.Columns[0].Flat(flat), orders[0]) {
			at := sorting.CountBelow(limits, word)
			if at < len(limits) && limits[at] == word {
				at += sort.Search(len(limits)-at, func(i int) bool {
					return limits[at+i] != word || sorting.Compare(orders, bounds.Columns, at+i, computed.Columns, row) >= 0
				})
			}
			places[row] = int32(at)
		}
		return nil
	}
}
