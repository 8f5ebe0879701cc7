package sort

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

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

// retain drops all rows but the given ones, which it puts in that order.
func (b *sortBuffer) retain(rows []int32) {
	fresh := b.arena.Budget().NewArena("a top-n")
	defer fresh.Release()
	kept := vector.NewBatch(fresh, b.columns)
	b.arena.Settle() // the copy needs the room that was kept for growth
	kept.Append(b.rows, rows)
	b.free()
	b.rows.AppendAll(kept)
}
