package operator

import (
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// SegmentBatches is about how many batches of sorted rows a merge join or a window holds at a time.
const SegmentBatches = 4

// Cursor reads sorted rows up to a bound at a time. A bound is a batch of one row of keys; an empty one is no bound.
type Cursor struct {
	source    Source
	Positions []int
	Orders    []sorting.Order
	// The rows of Batch from At on have not been taken. It is nil if there are none.
	Batch, taken *vector.Batch
	Keys         []*vector.Vector
	At           int
	ended        bool
}

// NewCursor returns a cursor over rows whose keys are the columns at some positions.
func NewCursor(source Source, columns []types.Type, positions []int, orders []sorting.Order) Cursor {
	return Cursor{source: source, Positions: positions, Orders: orders, taken: vector.NewBatch(nil, columns)}
}

// NewBound returns an empty bound for such keys.
func NewBound(columns []types.Type, positions []int) *vector.Batch {
	keys := make([]types.Type, len(positions))
	for i, at := range positions {
		keys[i] = columns[at]
	}
	return vector.NewBatch(nil, keys)
}

// SetBound makes a bound the keys of one row.
func SetBound(bound *vector.Batch, keys []*vector.Vector, row int) {
	bound.Reset()
	bound.Append(&vector.Batch{Columns: keys}, []int32{int32(row)})
}

// Reset is for when the source has started again.
func (c *Cursor) Reset() { c.Batch, c.ended = nil, false }

// HasRows reports whether any rows are left, and then holds some in Batch.
func (c *Cursor) HasRows() (_ bool, err error) {
	if c.Batch != nil && c.At == c.Batch.Len {
		c.Batch = nil
	}
	if c.Batch == nil && !c.ended {
		c.Batch, err = c.source.Next()
		if c.Batch == nil || err != nil {
			c.Batch, c.ended = nil, true
			return false, err
		}
		c.At = 0
		c.Keys = Pick(c.Keys, c.Batch, c.Positions)
	}
	return c.Batch != nil, nil
}

// Take returns some of the next rows, as a loan, or nil if they are beyond the bound or there are none.
func (c *Cursor) Take(bound *vector.Batch) (*vector.Batch, error) {
	if more, err := c.HasRows(); !more {
		return nil, err
	}
	if taken := c.TakeHeld(bound, true); taken.Len > 0 {
		return taken, nil
	}
	return nil, nil
}

// TakeHeld takes those rows of the present batch that are within the bound, which may be none.
func (c *Cursor) TakeHeld(bound *vector.Batch, inclusive bool) *vector.Batch {
	from, to := c.At, c.Batch.Len
	for within := from; bound.Len > 0 && within < to; {
		middle := (within + to) / 2
		if sorting.Compare(c.Orders, c.Keys, middle, bound.Columns, 0) < vector.OneIf(inclusive) {
			within = middle + 1
		} else {
			to = middle
		}
	}
	c.At = to
	if from == 0 && to == c.Batch.Len {
		return c.Batch
	}
	c.taken.Slice(c.Batch, from, to)
	return c.taken
}

// HasRowsWithin reports whether Take would return rows.
func (c *Cursor) HasRowsWithin(bound *vector.Batch) (bool, error) {
	more, err := c.HasRows()
	return more && (bound.Len == 0 || sorting.Compare(c.Orders, c.Keys, c.At, bound.Columns, 0) <= 0), err
}

// UpTo returns the rows that Take gives, as a source. The bound may be set while they are being read.
func (c *Cursor) UpTo(bound *vector.Batch) Source { return boundedRows{c, bound} }

type boundedRows struct {
	cursor *Cursor
	bound  *vector.Batch
}

func (b boundedRows) Next() (*vector.Batch, error) { return b.cursor.Take(b.bound) }
