package vector

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

// Encoding is how a vector's rows map to stored values. Flat turns any encoding into the first.
type Encoding uint8

const (
	// Flat stores one value per row.
	Flat Encoding = iota
	// Constant stores one value, which every row has.
	Constant
	// Coded stores an int32 per row, the position of its value in a Dictionary. NULL is an entry like any other.
	Coded
	// Narrow is Flat for a decimal of over 18 digits whose values all happen to fit an int64, and are stored so.
	Narrow
)

// Dictionary is a flat vector that coded vectors point into. It never changes, so work on its entries can be cached
// under its ID. Its values are on loan along with the vector that refers to it.
type Dictionary struct {
	Values *Vector
	ID     uint64
	// longest is one more than the length of the longest string, once that is known.
	longest atomic.Int64
}

var lastDictionaryID atomic.Uint64

// NewDictionary gives a flat vector a new identity, which is never 0.
func NewDictionary(values *Vector) *Dictionary {
	return &Dictionary{Values: values, ID: lastDictionaryID.Add(1)}
}

// Vector is a column of values of one type. Reading it changes nothing, so goroutines may share one.
//
// Under a NULL, a number is arbitrary, but a View or Span is always safe to follow. Children are always flat.
type Vector struct {
	Type     types.Type
	Encoding Encoding
	// Nulls marks the stored values that are NULL. It is nil if none is, and for a coded vector.
	Nulls []bool
	// Buffers hold the strings that are too long for their views.
	Buffers [][]byte
	// Children hold the elements of arrays, the keys and values of maps, or the fields of structs.
	Children []*Vector
	// Dictionary is set for a coded vector.
	Dictionary *Dictionary

	layout Layout
	length int
	data   []byte
	own    storage
}

// storage is what a vector allocated itself, and reuses after Reset. Its visible slices may point elsewhere.
type storage struct {
	arena    *memory.Arena
	data     []byte
	nulls    []bool
	children []*Vector
	// strings is nil until it is needed, as most vectors have none.
	strings *stringHeap
}

// New returns an empty flat vector on the Go heap.
func New(t types.Type) *Vector { return NewIn(nil, t) }

// NewIn returns an empty flat vector that allocates from the arena, and dies when that is released.
func NewIn(arena *memory.Arena, t types.Type) *Vector {
	v := &Vector{Type: t, layout: LayoutOf(t), own: storage{arena: arena}}
	for _, field := range t.Fields() {
		v.own.children = append(v.own.children, NewIn(arena, field.Type))
	}
	v.Children = v.own.children
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return v.length }

// Layout returns how the vector's type is stored when flat.
func (v *Vector) Layout() Layout { return v.layout }

// Values returns the stored values: one per row, or a single one for a constant. T must be as wide as they are.
func Values[T Element](v *Vector) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.data))), len(v.data)/int(unsafe.Sizeof(*new(T))))
}

// Codes returns the rows of a coded vector, as positions in its dictionary.
func (v *Vector) Codes() []int32 { return Values[int32](v) }

// Mask lets one loop read flat and constant vectors alike: row i is stored at i & Mask.
func (v *Vector) Mask() int {
	if v.Encoding == Constant {
		return 0
	}
	return -1
}

// Locate returns the vector that stores a row, and the position there. It suits work on single rows.
func (v *Vector) Locate(row int) (*Vector, int) {
	if v.Encoding == Coded {
		return v.Dictionary.Values, int(v.Codes()[row])
	}
	return v, row & v.Mask()
}

// IsNull reports whether a row is NULL, in any encoding.
func (v *Vector) IsNull(row int) bool {
	v, row = v.Locate(row)
	return v.Nulls != nil && v.Nulls[row]
}

// Reset makes v a flat, writable vector of n rows, none of them NULL. Numbers start arbitrary; strings, arrays and
// maps start empty. A struct's children get n rows too, and other children none.
func (v *Vector) Reset(n int) {
	v.begin(Flat, n, v.layout.Width())
	if v.layout >= Views {
		clear(v.data)
	}
	if v.layout != Fields {
		n = 0
	}
	for _, child := range v.Children {
		child.Reset(n)
	}
}

// ResetNarrow is Reset for a long decimal that is to be written as int64 values.
func (v *Vector) ResetNarrow(n int) { v.begin(Narrow, n, 8) }

// ResetCoded makes v a coded vector of n rows, and returns the codes for the caller to fill.
func (v *Vector) ResetCoded(dictionary *Dictionary, n int) []int32 {
	v.begin(Coded, n, 4)
	v.Dictionary = dictionary
	return v.Codes()
}

// begin drops whatever v refers to, and gives it uninitialised room for n values.
func (v *Vector) begin(encoding Encoding, n, width int) {
	v.own.data = memory.Resize(v.own.arena, v.own.data[:0], n*width)
	v.Encoding, v.length, v.data = encoding, n, v.own.data
	v.Nulls, v.Dictionary, v.Children = nil, nil, v.own.children
	v.Buffers = v.own.strings.reset()
}

// width returns the bytes per stored value in the present encoding.
func (v *Vector) width() int {
	switch v.Encoding {
	case Coded:
		return 4
	case Narrow:
		return 8
	}
	return v.layout.Width()
}

// stored returns the number of stored values.
func (v *Vector) stored() int {
	if v.Encoding == Constant {
		return 1
	}
	return v.length
}

// WritableNulls returns Nulls for the caller to change, after making it v's own and as long as the stored values.
func (v *Vector) WritableNulls() []bool {
	if v.Nulls == nil || unsafe.SliceData(v.Nulls) != unsafe.SliceData(v.own.nulls) {
		v.own.nulls = memory.Resize(v.own.arena, v.own.nulls[:0], v.stored())
		clear(v.own.nulls[copy(v.own.nulls, v.Nulls):])
		v.Nulls = v.own.nulls
	}
	return v.Nulls
}

// SetNull makes a row of a flat or narrow vector NULL.
func (v *Vector) SetNull(row int) { v.WritableNulls()[row] = true }

// MergeNulls makes NULL the rows of v that are NULL in src, which must not be coded.
func (v *Vector) MergeNulls(src *Vector) {
	switch {
	case src.Nulls == nil || src.Encoding == Constant && !src.Nulls[0]:
	case src.Encoding == Constant:
		Fill(v.WritableNulls(), true)
	case v.Nulls == nil:
		copy(v.WritableNulls(), src.Nulls)
	default:
		nulls := asBytes(v.WritableNulls())
		others := asBytes(src.Nulls)[:len(nulls)]
		for ; len(nulls) >= 8 && len(others) >= 8; nulls, others = nulls[8:], others[8:] {
			binary.NativeEndian.PutUint64(nulls, binary.NativeEndian.Uint64(nulls)|binary.NativeEndian.Uint64(others))
		}
		for i, null := range others {
			nulls[i] |= null
		}
	}
}

// Size returns the bytes that the rows take. It counts only the long strings that the vector wrote itself.
func (v *Vector) Size() int64 {
	size := int64(len(v.data) + len(v.Nulls))
	if v.own.strings != nil {
		size += int64(v.own.strings.written)
	}
	for _, child := range v.Children {
		size += child.Size()
	}
	return size
}

func asBytes[T Element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// Fill sets all values to one.
func Fill[T any](values []T, value T) {
	const few = 16
	for i := range values[:min(len(values), few)] {
		values[i] = value
	}
	for filled := few; filled < len(values); filled *= 2 {
		copy(values[filled:], values[:filled])
	}
}
