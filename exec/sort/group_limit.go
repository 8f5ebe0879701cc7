package sort

import (
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() { operator.Register(compileGroupLimit) }

// groupLimitRows is how many rows are ranked together.
const groupLimitRows = 1 << 16

func compileGroupLimit(c *operator.Compiler, n *physical.GroupLimit, needed logical.ColumnSet) operator.Producer {
	input, kept, positions := operator.WithComputed(c.Input(n, needed), needed, slices.Concat(n.PartitionBy, operator.KeyExprs(n.OrderBy)))
	orders := append(sorting.Ascending(len(n.PartitionBy)), operator.OrdersOf(n.OrderBy)...)
	counters := c.Counters(n)
	return input.Over(kept.Columns, func(t *operator.Task) operator.Operator {
		return &groupLimitOperator{
			sortBuffer: newSortBuffer(t, "a window's limit", input.Columns, positions, orders, counters),
			input:      input.Bounded().Create(t), plan: n, kept: len(kept.Columns), sorted: t.NewBatch(input.Columns),
		}
	})
}

// groupLimitOperator ranks some rows at a time, and gives those that are not beaten among them. It gives up, and
// passes rows through, once that drops too few.
type groupLimitOperator struct {
	*sortBuffer
	input          operator.Operator
	plan           *physical.GroupLimit
	kept           int
	ended, useless bool
	sorted         *vector.Batch
	changes        []uint8
	result         vector.Batch
}

func (o *groupLimitOperator) Open(partition int) error {
	o.order, o.ended = nil, false
	return o.input.Open(partition)
}

func (o *groupLimitOperator) Next() (batch *vector.Batch, err error) {
	if len(o.order) == 0 && !o.ended && !o.useless {
		err = o.rankSome()
	}
	switch {
	case err != nil:
	case len(o.order) > 0:
		batch, err = o.sortBuffer.Next()
	case !o.ended:
		batch, err = o.input.Next()
	}
	if batch == nil || err != nil {
		return nil, err
	}
	o.result = vector.Batch{Columns: batch.Columns[:o.kept], Len: batch.Len}
	return &o.result, nil
}

func (o *groupLimitOperator) isFull() bool {
	return o.rows.Len >= groupLimitRows || o.rows.Len > 0 && o.task.IsShortOfMemory(o.arena, 2*sorting.BytesPerRow*o.rows.Rows())
}

func (o *groupLimitOperator) rankSome() error {
	o.rows.Reset()
	for !o.ended && !o.isFull() {
		batch, err := o.input.Next()
		if err != nil {
			return err
		}
		o.ended = batch == nil
		if !o.ended {
			o.rows.AppendAll(batch)
		}
	}
	o.sort()
	o.arena.Settle()
	for _, at := range o.positions {
		o.sorted.Columns[at].Gather(o.rows.Columns[at], o.order)
	}
	o.changes = sorting.MarkChanges(o.changes, operator.Pick(o.keys, o.sorted, o.positions), len(o.plan.PartitionBy), len(o.order))
	kept := o.order[:0]
	var rank, position int64
	for i, row := range o.order {
		position++
		switch o.changes[i] {
		case sorting.NewPartition:
			rank, position = 1, 1
		case sorting.NewPeers:
			rank++
			if !o.plan.Dense {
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
