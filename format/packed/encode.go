package packed

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// encoding is how the values of a column are stored.
type encoding uint64

const (
	// plain is as in a vector.
	plain encoding = iota
	// rebased is a list of integers, and which of them are NULL.
	rebased
	// coded is a dictionary, and a list of codes.
	coded
	// text is a list of lengths, which of them are NULL, and the strings end to end.
	text
)

const (
	// A dictionary has at most one entry for each rowsPerEntry rows. It is given up early if trialRows mostly differ.
	rowsPerEntry = 4
	trialRows    = 4096
	// longestBound keeps long strings out of the bounds.
	longestBound = 64
)

// Encoder makes frames, for one goroutine.
type Encoder struct {
	arena    *memory.Arena
	distinct *keys.Table
	integers []int64
	codes    []int64
	strings  []byte
	squeezed []byte
}

// NewEncoder returns an encoder whose scratch space comes from the arena.
func NewEncoder(arena *memory.Arena) *Encoder { return &Encoder{arena: arena} }

// Append appends the frame of some flat rows to a buffer whose length is a multiple of 8.
func (e *Encoder) Append(out []byte, rows *vector.Batch) []byte {
	start := len(out)
	out = append(out, make([]byte, 8*len(rows.Columns))...)
	for i, v := range rows.Columns {
		binary.NativeEndian.PutUint64(out[start+8*i:], uint64(len(out)-start))
		out = e.appendColumn(out, v)
	}
	return append(out, make([]byte, simd.SnappySlack)...)
}

func (e *Encoder) appendColumn(out []byte, v *vector.Vector) []byte {
	nulls := simd.Count(v.Nulls)
	out = appendWord(out, nulls)
	if nulls == v.Len() || v.Type.IsNested() {
		return appendPlain(appendBounds(out, v, nil), v)
	}
	if v.Layout() == vector.Views {
		return e.appendStrings(out, v)
	}
	numbers := v.Narrowed(vector.New(v.Type))
	if v.Layout() != vector.Int32 && v.Layout() != vector.Int64 && numbers.Encoding != vector.Narrow {
		return appendPlain(appendBounds(out, v, extremes(v)), v)
	}
	values, least, most := e.integersOf(numbers)
	out = appendBounds(out, v, []int32{least, most})
	out = appendNulls(appendWord(out, int(rebased)), v)
	return appendList(out, values)
}

// integersOf returns the values, with a real one under each NULL, and the rows of the least and the greatest.
func (e *Encoder) integersOf(v *vector.Vector) (values []int64, least, most int32) {
	e.integers = memory.Resize(e.arena, e.integers[:0], v.Len())
	values = e.integers
	if v.Layout() == vector.Int32 {
		simd.Widen(values, vector.Values[int32](v))
	} else {
		copy(values, vector.Values[int64](v))
	}
	first := max(slices.Index(v.Nulls, false), 0)
	for row, isNull := range v.Nulls {
		if isNull {
			values[row] = values[first]
		}
	}
	low, high := simd.Bounds(values, values[first], values[first])
	// A NULL before the row that is looked for has that value only if the first row with a value has it too.
	rowOf := func(value int64) int32 { return int32(first + slices.Index(values[first:], value)) }
	return values, rowOf(low), rowOf(high)
}

// extremes returns the rows of the least and the greatest value, if there are any.
func extremes(v *vector.Vector) []int32 {
	if v.Layout() == vector.Intervals {
		return nil
	}
	least, most := -1, -1
	for row := range v.Len() {
		switch {
		case v.IsNull(row):
		case least < 0:
			least, most = row, row
		case vector.Compare(v, row, v, least) < 0:
			least = row
		case vector.Compare(v, row, v, most) > 0:
			most = row
		}
	}
	isLong := func(row int) bool { return v.Layout() == vector.Views && len(v.Bytes(row)) > longestBound }
	if least < 0 || isLong(least) || isLong(most) {
		return nil
	}
	return []int32{int32(least), int32(most)}
}

func (e *Encoder) appendStrings(out []byte, v *vector.Vector) []byte {
	if entries := e.findDictionary(v); entries != nil {
		out = appendBounds(out, entries, extremes(entries))
		out = vector.Encode(appendWord(out, int(coded)), entries)
		return appendList(out, e.codes)
	}
	out = appendBounds(out, v, extremes(v))
	out = appendNulls(appendWord(out, int(text)), v)
	e.integers = memory.Resize(e.arena, e.integers[:0], v.Len())
	views, size := vector.Values[vector.View](v), 0
	for row, view := range views {
		e.integers[row] = int64(view.Len)
		size += int(view.Len)
	}
	e.strings = memory.Resize(e.arena, e.strings[:0], size)[:0]
	for row := range views {
		e.strings = append(e.strings, views[row].Bytes(v.Buffers)...)
	}
	out = appendWord(appendList(out, e.integers), size)
	return appendBytes(out, e.squeeze(e.strings))
}

// squeeze compresses strings if that saves a third, and otherwise returns them as they are.
func (e *Encoder) squeeze(strings []byte) []byte {
	const largest = 64 << 20
	if len(strings) > largest {
		return strings
	}
	e.squeezed = memory.Resize(e.arena, e.squeezed[:0], s2.MaxEncodedLen(len(strings)))
	if squeezed := s2.EncodeSnappy(e.squeezed, strings); 3*len(squeezed) < 2*len(strings) {
		return squeezed
	}
	return strings
}

// findDictionary returns the distinct strings and sets e.codes, unless there are too many.
func (e *Encoder) findDictionary(v *vector.Vector) *vector.Vector {
	if e.distinct == nil {
		e.distinct = keys.NewTable(e.arena, []types.Type{types.Binary})
	}
	e.distinct.Reset()
	e.codes = memory.Resize(e.arena, e.codes[:0], v.Len())
	var firsts []int32
	some, asBinary := vector.New(v.Type), vector.New(types.Binary)
	for from := 0; from < v.Len(); from += trialRows {
		some.Slice(v, from, min(from+trialRows, v.Len()))
		asBinary.Reference(some)
		for i, id := range e.distinct.Insert([]*vector.Vector{asBinary}, some.Len()) {
			e.codes[from+i] = int64(id)
			if int(id) == len(firsts) {
				firsts = append(firsts, int32(from+i))
			}
		}
		if len(firsts)*rowsPerEntry > v.Len() || from == 0 && 10*len(firsts) > 9*some.Len() {
			return nil
		}
	}
	entries := vector.New(v.Type)
	entries.Gather(v, firsts)
	return entries
}

func appendBounds(out []byte, v *vector.Vector, rows []int32) []byte {
	bounds := vector.New(v.Type)
	if rows == nil {
		return appendWord(out, 0)
	}
	bounds.Gather(v, rows)
	return vector.Encode(appendWord(out, 1), bounds)
}

func appendPlain(out []byte, v *vector.Vector) []byte {
	return vector.Encode(appendWord(out, int(plain)), v)
}

func appendNulls(out []byte, v *vector.Vector) []byte {
	if !slices.Contains(v.Nulls, true) {
		return appendBytes(out, nil)
	}
	return appendBytes(out, recast[byte](v.Nulls))
}
