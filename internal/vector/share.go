package vector

import (
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/simd"
)

// Reference makes v read the same storage as src. The types may differ if they are stored alike.
func (v *Vector) Reference(src *Vector) {
	v.Encoding, v.length, v.data = src.Encoding, src.length, src.data
	v.Nulls, v.Children, v.Dictionary = src.Nulls, src.Children, src.Dictionary
	v.ShareBuffers(src)
}

// Borrow makes v a flat vector, with no NULLs, over values that stay their caller's.
func Borrow[T Element](v *Vector, values []T) {
	v.begin(Flat, 0, 0)
	v.length, v.data = len(values), asBytes(values)
}

// BorrowCodes makes v a coded vector over codes that stay their caller's.
func (v *Vector) BorrowCodes(dictionary *Dictionary, codes []int32) {
	Borrow(v, codes)
	v.Encoding, v.Dictionary = Coded, dictionary
}

// Slice makes v read the rows of src from from up to to.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.Reference(src)
	v.length = to - from
	if src.Encoding == Constant {
		return
	}
	v.data = src.data[from*src.width() : to*src.width()]
	if src.Nulls != nil {
		v.Nulls = src.Nulls[from:to]
	}
	if v.layout == Fields && src.Encoding == Flat {
		v.Children = v.own.children
		for i, child := range v.Children {
			child.Slice(src.Children[i], from, to)
		}
	}
}

// Repeat makes v a constant of n rows, each the given row of src.
func (v *Vector) Repeat(src *Vector, row, n int) {
	src, row = src.Locate(row)
	v.gatherFlat(src, []int32{int32(row)})
	v.Encoding, v.length = Constant, n
}

// RepeatNull makes v a constant of n NULLs.
func (v *Vector) RepeatNull(n int) {
	v.Reset(1)
	v.SetNull(0)
	v.Encoding, v.length = Constant, n
}

// Gather makes v the given rows of src, in the encoding of src.
func (v *Vector) Gather(src *Vector, rows []int32) {
	switch src.Encoding {
	case Constant:
		v.Slice(src, 0, len(rows))
	case Coded:
		simd.Gather(v.ResetCoded(src.Dictionary, len(rows)), src.Codes(), rows)
	default:
		v.gatherStored(src, rows)
	}
}

// GatherOrNull makes v a flat vector of the given rows of src, which is flat, with NULL where a row is negative.
func (v *Vector) GatherOrNull(src *Vector, rows []int32) {
	if src.length == 0 {
		v.Reset(len(rows))
		Fill(v.WritableNulls(), true)
		return
	}
	present := make([]int32, len(rows))
	for i, row := range rows {
		present[i] = max(row, 0)
	}
	v.gatherFlat(src, present)
	nulls := v.WritableNulls()
	for i, row := range rows {
		nulls[i] = nulls[i] || row < 0
	}
}

// Flat returns v if it is flat, and otherwise its rows made flat in scratch.
func (v *Vector) Flat(scratch *Vector) *Vector {
	switch v.Encoding {
	case Flat:
		return v
	case Constant:
		scratch.gatherStored(v, Zeros(v.length))
	case Coded:
		scratch.gatherStored(v.Dictionary.Values, v.Codes())
	case Narrow:
		scratch.gatherFlat(v, Sequence(v.length))
	}
	return scratch
}

// Plain is Flat, except that a constant stays a constant.
func (v *Vector) Plain(scratch *Vector) *Vector {
	if v.Encoding == Constant {
		return v
	}
	return v.Flat(scratch)
}

// Narrowed returns a flat long decimal made narrow in scratch, if its values allow; and otherwise v.
func (v *Vector) Narrowed(scratch *Vector) *Vector {
	if v.layout != Int128 || v.Encoding != Flat {
		return v
	}
	scratch.ResetNarrow(v.length)
	narrow, excess := Values[int64](scratch), int64(0)
	for i, value := range Values[decimal.Int128](v)[:len(narrow)] {
		narrow[i] = int64(value.Lo)
		excess |= value.Hi ^ int64(value.Lo)>>63
	}
	if excess != 0 && (v.Nulls == nil || isAnyWide(v)) {
		return v
	}
	scratch.Nulls = v.Nulls
	return scratch
}

func isAnyWide(v *Vector) bool {
	for i, value := range Values[decimal.Int128](v) {
		if !value.FitsInt64() && !v.Nulls[i] {
			return true
		}
	}
	return false
}

// gatherFlat is gatherStored with a flat result.
func (v *Vector) gatherFlat(src *Vector, rows []int32) {
	if src.Encoding != Narrow {
		v.gatherStored(src, rows)
		return
	}
	v.begin(Flat, len(rows), Int128.Width())
	widen(Values[decimal.Int128](v), Values[int64](src), rows)
	v.gatherNulls(src, rows)
}

// gatherStored takes positions among the stored values of src, which is not coded.
func (v *Vector) gatherStored(src *Vector, rows []int32) {
	encoding := Flat
	if src.Encoding == Narrow {
		encoding = Narrow
	}
	v.begin(encoding, len(rows), src.width())
	gatherValues(v, 0, src, rows)
	v.gatherNulls(src, rows)
	switch v.layout {
	case Views:
		v.ShareBuffers(src)
	case Spans:
		v.Children = src.Children
	case Fields:
		for i, child := range v.Children {
			child.gatherStored(src.Children[i], rows)
		}
	case Bool, Int8, Int16, Int32, Int64, Float32, Float64, Int128, Intervals:
		// The values are all that these have.
	}
}

func (v *Vector) gatherNulls(src *Vector, rows []int32) {
	if src.Nulls != nil {
		simd.Gather(v.WritableNulls(), src.Nulls, rows)
	}
}

// gatherValues writes stored values of src to v, from position at on, as bit patterns.
func gatherValues(v *Vector, at int, src *Vector, rows []int32) {
	switch src.width() {
	case 1:
		simd.Gather(Values[uint8](v)[at:], Values[uint8](src), rows)
	case 2:
		simd.Gather(Values[uint16](v)[at:], Values[uint16](src), rows)
	case 4:
		simd.Gather(Values[uint32](v)[at:], Values[uint32](src), rows)
	case 8:
		simd.Gather(Values[uint64](v)[at:], Values[uint64](src), rows)
	case 16:
		simd.Gather(Values[[2]uint64](v)[at:], Values[[2]uint64](src), rows)
	}
}

func widen(dst []decimal.Int128, src []int64, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = decimal.FromInt64(src[row])
	}
}
