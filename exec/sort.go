package exec

import (
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

func init() {
	register((*compiler).orderBy)
	register((*compiler).sort)
}

// orderBy has nothing to do: the planner has seen to it that the input is in order.
func (c *compiler) orderBy(n *physical.OrderBy, needed logical.ColumnSet) producer {
	return c.compile(n.Input, needed)
}

func (c *compiler) sort(n *physical.Sort, needed logical.ColumnSet) producer {
	input, kept, positions := withComputed(c.input(n, needed), needed, keyExprs(n.Keys))
	orders, counters := ordersOf(n.Keys), c.counters(n)
	return input.over(kept.columns, func(t *task) operator {
		return &sortOperator{
			sortBuffer: t.newSortBuffer("a sort", input.columns, positions, orders, counters),
			input:      input.create(t), counters: counters, kept: len(kept.columns),
		}
	})
}

// sortBuffer holds rows, and gives them back in order.
type sortBuffer struct {
	task      *task
	columns   []types.Type
	positions []int
	orders    []sorting.Order
	arena     *memory.Arena
	rows, out *vector.Batch
	sorter    sorting.Sorter
	keys      []*vector.Vector
	// order is the rows that are still to be given.
	order []int32
}

func (t *task) newSortBuffer(
	owner string, columns []logical.Column, positions []int, orders []sorting.Order, counters *metrics.Operator,
) *sortBuffer {
	b := &sortBuffer{
		task: t, columns: logical.TypesOf(columns), positions: positions, orders: orders, arena: t.arena(owner, counters),
		out: t.newBatch(columns),
	}
	b.free()
	return b
}

// free empties the buffer, and gives its memory back.
func (b *sortBuffer) free() {
	b.arena.Release()
	b.rows, b.sorter, b.order = vector.NewBatch(b.arena, b.columns), sorting.Sorter{Arena: b.arena}, nil
}

func (b *sortBuffer) sort() {
	b.keys = pick(b.keys, b.rows, b.positions)
	b.order = b.sorter.Sort(b.keys, b.orders, b.rows.Len)
}

func (b *sortBuffer) next() (*vector.Batch, error) {
	n := min(len(b.order), b.task.batchRows)
	if n == 0 {
		return nil, nil
	}
	b.out.Gather(b.rows, b.order[:n])
	b.order = b.order[n:]
	return b.out, b.task.cancelled()
}

// maxSortRows bounds one sort in memory, which cannot be interrupted.
const maxSortRows = 1 << 21

type sortOperator struct {
	*sortBuffer
	input    operator
	counters *metrics.Operator
	kept     int
	// sorted is the buffer, or a merge of spilled runs; nil before the input is read.
	sorted  batchSource
	spilled *spilledRuns
	result  vector.Batch
}

func (o *sortOperator) open(partition int) error {
	o.sorted = nil
	o.rows.Reset()
	o.spilled.release()
	return o.input.open(partition)
}

func (o *sortOperator) next() (*vector.Batch, error) {
	if o.sorted == nil {
		if err := o.load(); err != nil {
			return nil, err
		}
	}
	batch, err := o.sorted.next()
	if batch == nil || err != nil {
		return nil, err
	}
	o.result = vector.Batch{Columns: batch.Columns[:o.kept], Len: batch.Len}
	return &o.result, nil
}

func (o *sortOperator) load() (err error) {
	spills := false
	err = drain(o.input, func(batch *vector.Batch) error {
		o.rows.AppendAll(batch)
		if o.rows.Len < maxSortRows && !o.task.mustSpill(o.arena, sorting.BytesPerRow*o.rows.Rows()) {
			return nil
		}
		spills = true
		return o.spill()
	})
	if err != nil || !spills {
		o.sort()
		o.sorted = o.sortBuffer
		return err
	}
	if err = o.spill(); err == nil {
		o.sorted, err = o.spilled.merged()
	}
	return err
}

func (o *sortOperator) spill() error {
	if o.spilled == nil {
		o.spilled = o.task.newSpilledRuns(o.columns, o.positions, o.orders, o.counters)
	}
	o.sort()
	defer o.free()
	return o.spilled.add(o.sortBuffer)
}
