package exec

import (
	"slices"

	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// A placer writes the partition of each row of a batch.
type placer func(batch *vector.Batch, places []int32) error

// newPlacer is for a layout of several partitions. Ranges need their bounds.
func (t *task) newPlacer(layout physical.Layout, bounds *vector.Batch, columns []logical.Column) placer {
	if layout.Placement == physical.Ranged {
		return t.rangePlacer(layout.Keys, columns, bounds)
	} else if layout.Placement == physical.Hashed {
		return t.hashPlacer(layout, columns)
	}
	return roundRobin(t, layout.Partitions)
}

func (t *task) hashPlacer(layout physical.Layout, columns []logical.Column) placer {
	exprs := keyExprs(layout.Keys)
	projection, h, scattered := t.projection(exprs, columns), t.newHasher(typesOf(exprs)), 0
	return func(batch *vector.Batch, places []int32) error {
		computed, err := projection.Eval(batch)
		if err != nil {
			return err
		}
		h.place(computed.Columns, 0, layout.Partitions, places)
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
func roundRobin(t *task, partitions int) placer {
	input, next := -1, 0
	return func(_ *vector.Batch, places []int32) error {
		if input != t.place.Partition {
			input, next = t.place.Partition, t.place.Partition
		}
		for i := range places {
			places[i] = int32((next + i) % partitions)
		}
		next += len(places)
		return nil
	}
}

// rangePlacer places each row in the first partition whose bound is not below its keys.
func (t *task) rangePlacer(keys []logical.SortKey, columns []logical.Column, bounds *vector.Batch) placer {
	exprs, orders := keyExprs(keys), ordersOf(keys)
	projection, flat := t.projection(exprs, columns), vector.NewIn(t.scratch, exprs[0].Type())
	var prefixes sorting.Prefixes
	limits := slices.Clone(prefixes.Of(bounds.Columns[0], orders[0]))
	return func(batch *vector.Batch, places []int32) error {
		computed, err := projection.Eval(batch)
		if err != nil {
			return err
		}
		for row, word := range prefixes.Of(computed.Columns[0].Flat(flat), orders[0]) {
			at := countBelow(limits, word)
			for at < len(limits) && limits[at] == word && sorting.Compare(orders, bounds.Columns, at, computed.Columns, row) < 0 {
				at++
			}
			places[row] = int32(at)
		}
		return nil
	}
}
