package exec

import (
	"slices"

	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

func keyExprs(keys []logical.SortKey) []logical.Expr {
	exprs := make([]logical.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

func ordersOf(keys []logical.SortKey) []sorting.Order {
	orders := make([]sorting.Order, len(keys))
	for i, key := range keys {
		orders[i] = sorting.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return orders
}

// hasher maps keys to partitions.
type hasher struct {
	flat   []*vector.Vector
	hashes []uint64
}

func (t *task) newHasher(keys []types.Type) *hasher {
	return &hasher{flat: vector.NewBatch(t.scratch, keys).Columns}
}

// place writes the partition of each row. Different seeds give unrelated placements.
func (h *hasher) place(keys []*vector.Vector, seed uint64, partitions int, places []int32) {
	h.hashes = vector.Sized(h.hashes, len(places))
	for i := range h.hashes {
		h.hashes[i] = seed
	}
	for i, key := range keys {
		vector.Hash(key.Flat(h.flat[i]), h.hashes)
	}
	for i, hash := range h.hashes {
		places[i] = int32(hash >> 32 * uint64(partitions) >> 32)
	}
}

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

// countBelow is a binary search with no branch that depends on the word.
func countBelow(sorted []uint64, word uint64) (count int) {
	for left := len(sorted); left > 0; left /= 2 {
		count += (left + 1) / 2 & -vector.OneIf(sorted[count+(left-1)/2] < word)
	}
	return count
}
