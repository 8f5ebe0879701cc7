package vector

import (
	"unsafe"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

// Batch is some rows, as columns of equal length. It may have rows and no columns.
type Batch struct {
	Columns []*Vector
	Len     int
}

// NewBatch returns an empty, writable batch whose vectors allocate from the arena, which may be nil.
func NewBatch(arena *memory.Arena, columns []types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = NewIn(arena, t)
	}
	return b
}

// Rows returns the number of rows.
func (b *Batch) Rows() int64 { return int64(b.Len) }

// Size returns the bytes that the rows take.
func (b *Batch) Size() int64 {
	var size int64
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}

// Overhead returns what a batch of so many columns takes of the Go heap with no rows, its share of garbage included.
func Overhead(columns int) int64 { return 2 * int64(columns) * int64(unsafe.Sizeof(Vector{})) }

// Reset empties the batch, and makes it writable.
func (b *Batch) Reset() {
	b.Len = 0
	for _, column := range b.Columns {
		column.Reset(0)
	}
}

// Reserve makes room for n more rows.
func (b *Batch) Reserve(n int) {
	for _, column := range b.Columns {
		column.Reserve(n)
	}
}

// Append adds copies of the given rows of src.
func (b *Batch) Append(src *Batch, rows []int32) {
	b.Len += len(rows)
	for i, column := range b.Columns {
		column.Append(src.Columns[i], rows)
	}
}

// AppendAll adds copies of all rows of src.
func (b *Batch) AppendAll(src *Batch) { b.AppendRange(src, 0, src.Len) }

// AppendRange adds copies of the rows of src from from up to to.
func (b *Batch) AppendRange(src *Batch, from, to int) {
	b.Len += to - from
	for i, column := range b.Columns {
		column.AppendRange(src.Columns[i], from, to)
	}
}

// Gather makes b the given rows of src, sharing its storage.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.Len = len(rows)
	for i, column := range b.Columns {
		column.Gather(src.Columns[i], rows)
	}
}

// Slice makes b read the rows of src from from up to to.
func (b *Batch) Slice(src *Batch, from, to int) {
	b.Len = to - from
	for i, column := range b.Columns {
		column.Slice(src.Columns[i], from, to)
	}
}
