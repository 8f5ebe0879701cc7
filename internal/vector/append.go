package vector

import (
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
)

// Grow adds n rows, as Reset would make them, to a writable flat vector, and returns the position of the first.
func (v *Vector) Grow(n int) int {
	at := v.Extend(n)
	if v.layout >= Views {
		clear(v.data[at*v.layout.Width():])
	}
	if v.layout == Fields {
		for _, child := range v.Children {
			child.Grow(n)
		}
	}
	return at
}

// Reserve makes room in a writable flat vector for n more rows, so that appending them moves nothing.
func (v *Vector) Reserve(n int) {
	v.own.data = memory.Resize(v.own.arena, v.own.data, (v.length+n)*v.layout.Width())[:len(v.data)]
	v.data = v.own.data
}

// Extend adds n uninitialised rows that are not NULL, leaving the children alone.
func (v *Vector) Extend(n int) int {
	at := v.length
	if v.Nulls != nil {
		v.own.nulls = memory.Extend(v.own.arena, v.WritableNulls(), at+n)
		v.Nulls = v.own.nulls
	}
	v.length += n
	v.own.data = memory.Resize(v.own.arena, v.own.data, v.length*v.layout.Width())
	v.data = v.own.data
	return at
}

// Truncate drops the rows from n on of a writable flat vector that has no children.
func (v *Vector) Truncate(n int) {
	v.length, v.own.data = n, v.own.data[:n*v.layout.Width()]
	if v.data = v.own.data; v.Nulls != nil {
		v.own.nulls = v.WritableNulls()[:n]
		v.Nulls = v.own.nulls
	}
}

// AppendValue adds one row of a fixed-width type.
func AppendValue[T Element](v *Vector, value T) {
	at := v.Extend(1)
	Values[T](v)[at] = value
}

// AppendBytes adds a copy of one string or binary value.
func (v *Vector) AppendBytes(value []byte) { v.SetBytes(v.Extend(1), value) }

// AppendString is AppendBytes for a string.
func (v *Vector) AppendString(value string) { v.SetString(v.Extend(1), value) }

// AppendNulls adds n NULL rows.
func (v *Vector) AppendNulls(n int) {
	at := v.Grow(n)
	Fill(v.WritableNulls()[at:], true)
}

// AppendRow adds a copy of one row of src.
func (v *Vector) AppendRow(src *Vector, row int) { v.Append(src, []int32{int32(row)}) }

// AppendRange adds copies of the rows of src from from up to to.
func (v *Vector) AppendRange(src *Vector, from, to int) {
	if src.Encoding == Constant {
		v.appendStored(src, Zeros(to-from))
		return
	}
	if src.Encoding != Flat {
		var window Vector
		window.layout = Bool // the window of a vector that is not flat has no children of its own
		window.Slice(src, from, to)
		v.Append(&window, Sequence(to-from))
		return
	}
	at, width := v.Extend(to-from), v.layout.Width()
	copy(v.data[at*width:], src.data[from*width:to*width])
	if src.Nulls != nil {
		copy(v.WritableNulls()[at:], src.Nulls[from:to])
	}
	if v.layout == Fields {
		for i, child := range v.Children {
			child.AppendRange(src.Children[i], from, to)
		}
	}
	v.adopt(src, at, v.length)
}

// Append adds copies of the given rows of src, which may have any encoding and must not be v.
func (v *Vector) Append(src *Vector, rows []int32) {
	switch src.Encoding {
	case Constant:
		v.appendStored(src, Zeros(len(rows)))
	case Coded:
		var positions [256]int32
		for len(rows) > 0 {
			n := min(len(rows), len(positions))
			simd.Gather(positions[:], src.Codes(), rows[:n])
			v.appendStored(src.Dictionary.Values, positions[:n])
			rows = rows[n:]
		}
	default:
		v.appendStored(src, rows)
	}
}

func (v *Vector) appendStored(src *Vector, rows []int32) {
	at := v.Extend(len(rows))
	if src.Encoding == Narrow {
		widen(Values[decimal.Int128](v)[at:], Values[int64](src), rows)
	} else {
		gatherValues(v, at, src, rows)
	}
	if src.Nulls != nil {
		simd.Gather(v.WritableNulls()[at:], src.Nulls, rows)
	}
	if v.layout == Fields {
		for i, child := range v.Children {
			child.appendStored(src.Children[i], rows)
		}
	}
	v.adopt(src, at, v.length)
}

// adopt copies what the views or spans of some rows of v still point to in src.
func (v *Vector) adopt(src *Vector, from, to int) {
	switch v.layout {
	case Views:
		v.adoptStrings(Values[View](v)[from:to], src.Buffers)
	case Spans:
		v.adoptElements(Values[Span](v)[from:to], src)
	case Bool, Int8, Int16, Int32, Int64, Float32, Float64, Int128, Intervals, Fields:
		// These point to nothing.
	}
}

// adoptElements copies the elements that some spans of v still have in src. Those of short spans are gathered together.
func (v *Vector) adoptElements(spans []Span, src *Vector) {
	const longSpan = 32
	var room [512]int32
	pending := room[:0]
	flush := func() {
		for c, child := range v.Children {
			child.appendStored(src.Children[c], pending)
		}
		pending = pending[:0]
	}
	next := int32(v.Children[0].length)
	for i := 0; i < len(spans); {
		from, to := spans[i].Offset, spans[i].Offset
		for ; i < len(spans) && (spans[i].Offset == to || spans[i].Len == 0); i++ {
			to += spans[i].Len
			spans[i].Offset = next
			next += spans[i].Len
		}
		if len(pending) > 0 && (to-from >= longSpan || len(pending) > len(room)-longSpan) {
			flush()
		}
		if to-from < longSpan {
			for element := from; element < to; element++ {
				pending = append(pending, element)
			}
			continue
		}
		for c, child := range v.Children {
			child.AppendRange(src.Children[c], int(from), int(to))
		}
	}
	if len(pending) > 0 {
		flush()
	}
}

// Scatter overwrites the given rows of a writable flat vector with copies of the rows of src, which is flat or
// constant, in order.
func (v *Vector) Scatter(src *Vector, rows []int32) { v.scatter(src, src.Mask(), rows) }

func (v *Vector) scatter(src *Vector, mask int, rows []int32) {
	switch v.layout.Width() {
	case 1:
		scatter(Values[uint8](v), Values[uint8](src), mask, rows)
	case 2:
		scatter(Values[uint16](v), Values[uint16](src), mask, rows)
	case 4:
		scatter(Values[uint32](v), Values[uint32](src), mask, rows)
	case 8:
		scatter(Values[uint64](v), Values[uint64](src), mask, rows)
	case 16:
		scatter(Values[[2]uint64](v), Values[[2]uint64](src), mask, rows)
	}
	if src.Nulls != nil {
		scatter(v.WritableNulls(), src.Nulls, mask, rows)
	} else if v.Nulls != nil {
		scatter(v.WritableNulls(), []bool{false}, 0, rows)
	}
	switch v.layout {
	case Views, Spans:
		for _, row := range rows {
			v.adopt(src, int(row), int(row)+1)
		}
	case Fields:
		for i, child := range v.Children {
			child.scatter(src.Children[i], mask, rows)
		}
	case Bool, Int8, Int16, Int32, Int64, Float32, Float64, Int128, Intervals:
		// The values are all that these have.
	}
}

func scatter[T Element](dst, src []T, mask int, rows []int32) {
	for i, row := range rows {
		dst[row] = src[i&mask]
	}
}
