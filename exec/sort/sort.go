package sort

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

func init() {
	operator.Register(compileOrderBy)
	operator.Register(compileSort)
}

// compileOrderBy has nothing to do: the planner has seen to it that the input is in order.
func compileOrderBy(c *operator.Compiler, n *physical.OrderBy, needed logical.ColumnSet) operator.Producer {
	return c.Compile(n.Input, needed)
}

func compileSort(c *operator.Compiler, n *physical.Sort, needed logical.ColumnSet) operator.Producer {
	input, kept, positions := operator.WithComputed(c.Input(n, needed), needed, operator.KeyExprs(n.Keys))
	orders := operator.OrdersOf(n.Keys)
	counters := c.Counters(n)
	return input.Over(kept.Columns, func(t *operator.Task) operator.Operator {
		return &sortOperator{
			sortBuffer: newSortBuffer(t, "a sort", input.Columns, positions, orders, counters),
			input:      input.Create(t), counters: counters, kept: len(kept.Columns),
		}
	})
}

// sortBuffer holds rows, and gives them back in order.
type sortBuffer struct {
	task      *operator.Task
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

func newSortBuffer(t *operator.Task,
	owner string, columns []logical.Column, positions []int, orders []sorting.Order, counters *metrics.Operator,
) *sortBuffer {
	b := &sortBuffer{
		task: t, columns: logical.TypesOf(columns), positions: positions, orders: orders, arena: t.Arena(owner, counters),
		out: t.NewBatch(columns),
	}
	b.free()
	return b
}

// free empties the buffer, and gives its memory back.
func (b *sortBuffer) free() {
	b.arena.Release()
	b.rows = vector.NewBatch(b.arena, b.columns)
	b.sorter = sorting.Sorter{Arena: b.arena}
	b.order = nil
}

func (b *sortBuffer) sort() {
	b.keys = operator.Pick(b.keys, b.rows, b.positions)
	b.order = b.sorter.Sort(b.keys, b.orders, b.rows.Len)
}

func (b *sortBuffer) Next() (*vector.Batch, error) {
	n := min(len(b.order), b.task.BatchRows)
	if n == 0 {
		return nil, nil
	}
	b.out.Gather(b.rows, b.order[:n])
	b.order = b.order[n:]
	return b.out, b.task.Cancelled()
}

// maxSortRows bounds one sort in memory, which cannot be interrupted.
const maxSortRows = 1 << 21

type sortOperator struct {
	*sortBuffer
	input    operator.Operator
	counters *metrics.Operator
	kept     int
	// sorted is the buffer, or a merge of spilled runs; nil before the input is read.
	sorted  operator.Source
	spilled *spilledRuns
	result  vector.Batch
}

func (o *sortOperator) Open(partition int) error {
	o.sorted = nil
	o.rows.Reset()
	o.spilled.release()
	return o.input.Open(partition)
}

func (o *sortOperator) Next() (*vector.Batch, error) {
	if o.sorted == nil {
		if err := o.load(); err != nil {
			return nil, err
		}
	}
	batch, err := o.sorted.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	o.result = vector.Batch{Columns: batch.Columns[:o.kept], Len: batch.Len}
	return &o.result, nil
}

func (o *sortOperator) load() (err error) {
	spills := false
	err = operator.Drain(o.input, func(batch *vector.Batch) error {
		o.rows.AppendAll(batch)
		if o.rows.Len < maxSortRows && !o.task.MustSpill(o.arena, sorting.BytesPerRow*o.rows.Rows()) {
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
		o.spilled = newSpilledRuns(o.task, o.columns, o.positions, o.orders, o.counters)
	}
	o.sort()
	defer o.free()
	return o.spilled.add(o.sortBuffer)
}
