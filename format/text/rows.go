package text

import (
	"slices"
	"unsafe"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Rows is the batch that a parser fills. It writes row Len of each column, and then calls Accept or Reject.
type Rows struct {
	// Columns follows the format's schema, without the column for corrupt records. One that is not needed has no Vector.
	Columns []*Column
	Len     int

	format         *Format
	scanned        []*Column
	corrupt        *Column
	limit, maxRows int
}

// Column is a vector that values are read into.
type Column struct {
	types.Field
	Vector   *vector.Vector
	Spelling Spelling
	// Parse reads text into a row, and reports whether it is a value of the type. It is nil for a nested type.
	Parse Setter
	chunk []byte // the first of the vector's buffers, for a top-level string
}

func newRows(f *Format, scan *format.Scan, arena *memory.Arena) *Rows {
	r := &Rows{format: f, maxRows: scan.BatchRows, scanned: make([]*Column, len(scan.Columns))}
	wanted := func(name string) int {
		return slices.IndexFunc(scan.Columns, func(f types.Field) bool { return f.Name == name })
	}
	// Where a fault anywhere in a record changes the answer, pruning must not hide it.
	needsAll := f.Settings.Mode != Permissive && !f.Settings.Detect || f.Settings.Mode == DropMalformed ||
		wanted(f.Settings.CorruptColumn) >= 0
	for _, field := range f.Schema {
		column, position := &Column{Field: field}, wanted(field.Name)
		if position >= 0 || needsAll {
			column = f.NewColumn(field, field.Name, vector.NewIn(arena, field.Type))
		}
		if position >= 0 {
			r.scanned[position] = column
		}
		if field.Name == f.Settings.CorruptColumn {
			r.corrupt = column
		} else {
			r.Columns = append(r.Columns, column)
		}
	}
	return r
}

// NewColumn returns a column over a vector. The path is its key among the spellings.
func (f *Format) NewColumn(field types.Field, path string, v *vector.Vector) *Column {
	c := &Column{Field: field, Vector: v, Spelling: f.Spellings[path]}
	if field.Type.Kind() == types.KindString || field.Type == types.Binary {
		c.Parse = c.setText
	} else if !field.Type.IsNested() {
		c.Parse = f.Settings.NewSetter(field.Type, c.Spelling)
	}
	return c
}

func (r *Rows) begin(chunk *Chunk) {
	r.Len, r.limit = 0, min(r.maxRows, (len(chunk.Data)-chunk.At)/2+1)
	for _, column := range r.Columns {
		column.begin(chunk, r.limit)
	}
	if r.corrupt != nil && r.corrupt.Vector != nil {
		r.corrupt.Vector.Reset(0)
		r.corrupt.Vector.AppendNulls(r.limit)
	}
}

func (c *Column) begin(chunk *Chunk, rows int) {
	if c.Vector == nil {
		return
	}
	if c.Vector.Reset(rows); c.Vector.Layout() == vector.Views {
		c.chunk = chunk.Data
		c.Vector.AddBuffer(chunk.Data)
	}
}

// setText copies only what does not lie in the chunk.
func (c *Column) setText(v *vector.Vector, row int, text []byte) bool {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(text))) - uintptr(unsafe.Pointer(unsafe.SliceData(c.chunk)))
	if offset < uintptr(len(c.chunk)) {
		vector.Values[vector.View](v)[row] = vector.MakeView(text, 0, int(offset))
	} else {
		v.SetBytes(row, text)
	}
	return true
}

// Present undoes the NULL that a dropped record, or an earlier value, left in a row.
func (c *Column) Present(row int) {
	if c.Vector.Nulls != nil {
		c.Vector.Nulls[row] = false
	}
}

// Full reports whether there is no room for another row.
func (r *Rows) Full() bool { return r.Len == r.limit }

// Accept keeps the row.
func (r *Rows) Accept() { r.Len++ }

// SetAllNull makes the row NULL in every column.
func (r *Rows) SetAllNull() {
	for _, column := range r.Columns {
		if column.Vector != nil {
			column.Vector.SetNull(r.Len)
		}
	}
}

// Reject deals with the row of a malformed record as the mode says. It calls fault only to raise the error.
func (r *Rows) Reject(record []byte, fault func() error) error {
	switch r.format.Settings.Mode {
	case FailFast:
		return fault()
	case Permissive:
		if r.corrupt != nil && r.corrupt.Vector != nil {
			r.corrupt.Present(r.Len)
			r.corrupt.Vector.SetBytes(r.Len, record)
		}
		r.Len++
	}
	return nil
}

// BadValue returns the error for a value that a column cannot take.
func (r *Rows) BadValue(chunk *Chunk, at int, column *Column, value []byte) error {
	if doubt := column.Spelling.doubt; doubt != nil {
		return chunk.Errorf(ErrAmbiguous, at, "%.60q in the column %s %s; %s", value, column.Name, doubt.question,
			chunk.Doc.Advice(doubt.option, doubt.others))
	} else if r.format.Spellings != nil && r.format.Settings.hints.Index(column.Name) < 0 {
		return Misfit(chunk, at, "%.60q in the column %s is not the %s that was guessed", value, column.Name, column.Type)
	}
	return chunk.Errorf(ErrMalformed, at, "%.60q in the column %s is not a valid %s", value, column.Name, column.Type)
}

// Misfit returns the error for something that the sample did not show.
func Misfit(chunk *Chunk, at int, format string, args ...any) error {
	return chunk.Errorf(ErrMisfit, at, format+" from a sample; SET flint.files.sampleSize = -1 to guess from every row",
		args...)
}
