package exec

import (
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// segmentBatches is about how many batches of sorted rows a merge join or a window holds at a time.
const segmentBatches = 4

// cursor reads sorted rows up to a bound at a time. A bound is a batch of one row of keys; an empty one is no bound.
type cursor struct {
	source    batchSource
	positions []int
	orders    []sorting.Order
	// The rows of batch from at on have not been taken. It is nil if there are none.
	batch, taken *vector.Batch
	keys         []*vector.Vector
	at           int
	ended        bool
}

func newCursor(source batchSource, columns []types.Type, positions []int, orders []sorting.Order) cursor {
	return cursor{source: source, positions: positions, orders: orders, taken: vector.NewBatch(nil, columns)}
}

func newBound(columns []types.Type, positions []int) *vector.Batch {
	keys := make([]types.Type, len(positions))
	for i, at := range positions {
		keys[i] = columns[at]
	}
	return vector.NewBatch(nil, keys)
}

func setBound(bound *vector.Batch, keys []*vector.Vector, row int) {
	bound.Reset()
	bound.Append(&vector.Batch{Columns: keys}, []int32{int32(row)})
}

// reset is for when the source has started again.
func (c *cursor) reset() { c.batch, c.ended = nil, false }

func (c *cursor) hasRows() (_ bool, err error) {
	if c.batch != nil && c.at == c.batch.Len {
		c.batch = nil
	}
	if c.batch == nil && !c.ended {
		if c.batch, err = c.source.next(); c.batch == nil || err != nil {
			c.batch, c.ended = nil, true
			return false, err
		}
		c.at, c.keys = 0, pick(c.keys, c.batch, c.positions)
	}
	return c.batch != nil, nil
}

// take returns some of the next rows, as a loan, or nil if they are beyond the bound or there are none.
func (c *cursor) take(bound *vector.Batch) (*vector.Batch, error) {
	if more, err := c.hasRows(); !more {
		return nil, err
	}
	if taken := c.takeHeld(bound, true); taken.Len > 0 {
		return taken, nil
	}
	return nil, nil
}

// takeHeld takes those rows of the present batch that are within the bound, which may be none.
func (c *cursor) takeHeld(bound *vector.Batch, inclusive bool) *vector.Batch {
	from, to := c.at, c.batch.Len
	for within := from; bound.Len > 0 && within < to; {
		middle := (within + to) / 2
		if sorting.Compare(c.orders, c.keys, middle, bound.Columns, 0) < vector.OneIf(inclusive) {
			within = middle + 1
		} else {
			to = middle
		}
	}
	if c.at = to; from == 0 && to == c.batch.Len {
		return c.batch
	}
	c.taken.Slice(c.batch, from, to)
	return c.taken
}

// hasRowsWithin reports whether take would return rows.
func (c *cursor) hasRowsWithin(bound *vector.Batch) (bool, error) {
	more, err := c.hasRows()
	return more && (bound.Len == 0 || sorting.Compare(c.orders, c.keys, c.at, bound.Columns, 0) <= 0), err
}

// boundedRows is the rows of a cursor up to a bound.
type boundedRows struct {
	cursor *cursor
	bound  *vector.Batch
}

func (b boundedRows) next() (*vector.Batch, error) { return b.cursor.take(b.bound) }
