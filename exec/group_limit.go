package exec

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() { register((*compiler).groupLimit) }

// groupLimitRows is how many rows are ranked together.
const groupLimitRows = 1 << 16

func (c *compiler) groupLimit(n *physical.GroupLimit, needed logical.ColumnSet) producer {
	input, kept, positions := withComputed(c.input(n, needed), needed, slices.Concat(n.PartitionBy, keyExprs(n.OrderBy)))
	orders, counters := append(ascending(len(n.PartitionBy)), ordersOf(n.OrderBy)...), c.counters(n)
	return input.over(kept.columns, func(t *task) operator {
		return &groupLimitOperator{
			sortBuffer: t.newSortBuffer("a window's limit", input.columns, positions, orders, counters),
			input:      input.create(t), plan: n, kept: len(kept.columns), sorted: t.newBatch(input.columns),
		}
	})
}

// groupLimitOperator ranks some rows at a time, and gives those that are not beaten among them. It gives up, and
// passes rows through, once that drops too few.
type groupLimitOperator struct {
	*sortBuffer
	input          operator
	plan           *physical.GroupLimit
	kept           int
	ended, useless bool
	sorted         *vector.Batch
	changes        []uint8
	result         vector.Batch
}

func (o *groupLimitOperator) open(partition int) error {
	o.order, o.ended = nil, false
	return o.input.open(partition)
}

func (o *groupLimitOperator) next() (batch *vector.Batch, err error) {
	if len(o.order) == 0 && !o.ended && !o.useless {
		err = o.rankSome()
	}
	switch {
	case err != nil:
	case len(o.order) > 0:
		batch, err = o.sortBuffer.next()
	case !o.ended:
		batch, err = o.input.next()
	}
	if batch == nil || err != nil {
		return nil, err
	}
	o.result = vector.Batch{Columns: batch.Columns[:o.kept], Len: batch.Len}
	return &o.result, nil
}

func (o *groupLimitOperator) rankSome() error {
	for o.rows.Reset(); o.rows.Len < groupLimitRows && !o.ended && !o.task.isShortOfMemory(o.arena, 0); {
		batch, err := o.input.next()
		if err != nil {
			return err
		}
		if o.ended = batch == nil; !o.ended {
			o.rows.AppendAll(batch)
		}
	}
	o.sort()
	for _, at := range o.positions {
		o.sorted.Columns[at].Gather(o.rows.Columns[at], o.order)
	}
	o.changes = markChanges(o.changes, pick(o.keys, o.sorted, o.positions), len(o.plan.PartitionBy), len(o.order))
	kept := o.order[:0]
	var rank, position int64
	for i, row := range o.order {
		if position++; o.changes[i] == newPartition {
			rank, position = 1, 1
		} else if o.changes[i] == newPeers {
			if rank++; !o.plan.Dense {
				rank = position
			}
		}
		if rank <= o.plan.Count {
			kept = append(kept, row)
		}
	}
	o.order, o.useless = kept, o.rows.Len > groupLimitRows/16 && len(kept) > o.rows.Len/2
	return nil
}
