package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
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

const (
	// smallSort is the most rows that one task sorts faster than several would share out.
	smallSort          = 1 << 13
	samplesPerBoundary = 32
)

// rangeShuffle keeps all rows, finds boundaries from a sample of them, and then places them.
func (c *compiler) rangeShuffle(n *physical.Exchange, input producer, counters *metrics.Operator) *stageOutput {
	unplaced := c.shuffle(n, input, counters, 1, nil)
	if unplaced == nil || unplaced.sizes.Rows == 0 || unplaced.sizes.Rows <= smallSort && n.Origin == physical.Required {
		return unplaced
	}
	defer unplaced.release()
	exprs, orders := keyExprs(n.Keys), ordersOf(n.Keys)
	bounds, err := c.boundaries(unplaced, exprs, orders, input.columns)
	c.fail(err)
	c.lineage = nil
	parts := physical.EqualParts(1, int(unplaced.sizes.Rows/(8*maxRunRows))+c.Scheduler.Cores())
	return c.shuffle(n, c.readOutput(unplaced, input.columns, parts), counters, n.Partitions, ranging(n.Keys, input.columns, bounds))
}

// ranging places each row in the first partition whose bound is not below its keys.
func ranging(keys []logical.SortKey, columns []logical.Column, bounds *vector.Batch) func(*task) placer {
	exprs, orders := keyExprs(keys), ordersOf(keys)
	return func(t *task) placer {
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
}

// countBelow is a binary search with no branch that depends on the word.
func countBelow(sorted []uint64, word uint64) (count int) {
	for left := len(sorted); left > 0; left /= 2 {
		count += (left + 1) / 2 & -vector.OneIf(sorted[count+(left-1)/2] < word)
	}
	return count
}

// boundaries returns the highest key of each partition but the last.
func (c *compiler) boundaries(
	output *stageOutput, exprs []logical.Expr, orders []sorting.Order, columns []logical.Column,
) (*vector.Batch, error) {
	projection, err := eval.Context{Env: c.Env}.Projection(exprs, columns)
	if err != nil {
		return nil, err
	}
	partitions := output.layout.Partitions
	sample, picked := vector.NewBatch(nil, typesOf(exprs)), vector.NewBatch(nil, output.columns)
	stride, next := max(int(output.sizes.Rows)/(partitions*samplesPerBoundary), 1), 0
	err = output.each(func(batch *vector.Batch) error {
		var rows []int32
		for ; next < batch.Len; next += stride {
			rows = append(rows, int32(next))
		}
		if next -= batch.Len; len(rows) == 0 {
			return nil
		}
		picked.Gather(batch, rows)
		computed, err := projection.Eval(picked)
		if err == nil {
			sample.AppendAll(computed)
		}
		return cmp.Or(err, context.Cause(c.ctx))
	})
	if err != nil {
		return nil, err
	}
	order, bounds := new(sorting.Sorter).Sort(sample.Columns, orders, sample.Len), vector.NewBatch(nil, typesOf(exprs))
	for p := 1; p < partitions; p++ {
		bounds.Append(sample, order[max(p*len(order)/partitions-1, 0):][:1])
	}
	return bounds, nil
}
