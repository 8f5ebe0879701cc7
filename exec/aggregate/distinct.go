package aggregate

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// distinctValues passes on each value of a group once. When memory runs short it learns no more: the values that it
// does not know go to disk, and are passed on at the end.
type distinctValues struct {
	task   *operator.Task
	accept func(groups []int32, values []*vector.Vector) error
	// seen holds each group with each value that it has had. Those pairs have the given columns.
	arena    *memory.Arena
	columns  []types.Type
	seen     *keys.Table
	overflow *overflow

	groups *vector.Vector
	pairs  vector.Batch
	fresh  *vector.Batch
	rows   []int32
}

func newDistinctValues(t *operator.Task,
	values []types.Type, accept func([]int32, []*vector.Vector) error, sharers int, counters *metrics.Operator,
) *distinctValues {
	columns := append([]types.Type{types.Int}, values...)
	d := &distinctValues{
		task: t, accept: accept, columns: columns, groups: vector.New(types.Int), fresh: vector.NewBatch(t.Scratch, columns),
		arena:    t.Arena("a DISTINCT aggregate", counters).Advising("compute fewer DISTINCT aggregates at once"),
		overflow: newOverflow(t, columns, len(columns), sharers, counters),
	}
	d.seen = keys.NewReservedTable(d.arena, columns)
	return d
}

func (d *distinctValues) reset() {
	d.forget()
	d.overflow.reset()
}

func (d *distinctValues) forget() {
	d.arena.Release()
	d.seen = keys.NewReservedTable(d.arena, d.columns)
}

func (d *distinctValues) add(groups []int32, values []*vector.Vector) error {
	vector.Borrow(d.groups, groups)
	d.pairs.Columns = append(append(d.pairs.Columns[:0], d.groups), values...)
	d.pairs.Len = len(groups)
	return d.addPairs(&d.pairs)
}

func (d *distinctValues) addPairs(pairs *vector.Batch) error {
	if d.overflow.isOpen {
		_, _, err := d.overflow.spillAbsent(pairs)
		return err
	}
	d.rows = d.rows[:0]
	next := int32(d.seen.Len())
	for row, id := range d.seen.Insert(pairs.Columns, pairs.Len) {
		if id == next {
			d.rows = append(d.rows, int32(row))
			next++
		}
	}
	if len(d.rows) == 0 {
		return nil
	}
	d.fresh.Gather(pairs, d.rows)
	if err := d.accept(vector.Values[int32](d.fresh.Columns[0]), d.fresh.Columns[1:]); err != nil {
		return err
	}
	if d.overflow.isNeeded(d.arena) {
		d.overflow.open(d.seen)
		d.arena.Settle()
	}
	return nil
}

// endInput frees the memory, before anything is read back.
func (d *distinctValues) endInput() error {
	d.forget()
	return d.overflow.close()
}

// finish passes on the values that are on disk, and calls afterBatch as it goes.
func (d *distinctValues) finish(afterBatch func() error) error {
	for part := d.overflow.nextPart(); part != nil; part = d.overflow.nextPart() {
		err := operator.Drain(part, func(pairs *vector.Batch) error {
			if err := d.addPairs(pairs); err != nil {
				return err
			}
			return afterBatch()
		})
		if err != nil {
			return err
		}
		if err := d.endInput(); err != nil {
			return err
		}
	}
	return nil
}
