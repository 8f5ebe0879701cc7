package sorting

import (
	"encoding/binary"
	"math"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
)

// Order is the direction of one key.
type Order struct{ Descending, NullsFirst bool }

// Compare orders row i of the keys a and row j of the keys b.
func Compare(orders []Order, a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for k, order := range orders {
		result := vector.Compare(a[k], i, b[k], j)
		if result == 0 {
			continue
		}
		reversed := order.Descending
		if a[k].IsNull(i) || b[k].IsNull(j) {
			reversed = !order.NullsFirst
		}
		if reversed {
			return -result
		}
		return result
	}
	return 0
}

// entry is a row with one word of its key.
type entry struct {
	word uint64
	row  int32
}

// textPerWord is how many bytes of a string one word holds. Its last byte says how many there are, or that more follow.
const textPerWord = 7

// hasWords reports whether the values of a vector can be mapped to words.
func hasWords(v *vector.Vector) bool {
	return v.Layout() < vector.Intervals || v.Layout() == vector.Views
}

// fillWords sets the word of each entry from a flat vector. Depth counts the earlier words of the same value.
func fillWords(entries []entry, v *vector.Vector, depth int, order Order) {
	flip := -uint64(vector.OneIf(order.Descending))
	switch v.Layout() {
	case vector.Bool, vector.Int8:
		fillIntegers(entries, vector.Values[int8](v), flip)
	case vector.Int16:
		fillIntegers(entries, vector.Values[int16](v), flip)
	case vector.Int32:
		fillIntegers(entries, vector.Values[int32](v), flip)
	case vector.Int64:
		fillIntegers(entries, vector.Values[int64](v), flip)
	case vector.Float32:
		fillFloats(entries, vector.Values[float32](v), flip)
	case vector.Float64:
		fillFloats(entries, vector.Values[float64](v), flip)
	case vector.Int128:
		values := vector.Values[decimal.Int128](v)
		for i := range entries {
			entries[i].word = wideWord(values[entries[i].row]) ^ flip
		}
	case vector.Views:
		views := vector.Values[vector.View](v)
		for i := range entries {
			entries[i].word = textWord(views[entries[i].row].Bytes(v.Buffers), depth) ^ flip
		}
	case vector.Intervals, vector.Spans, vector.Fields:
		for i := range entries {
			entries[i].word = 1
		}
	}
}

func fillIntegers[T vector.Integer](entries []entry, values []T, flip uint64) {
	for i := range entries {
		entries[i].word = vector.OrderedInteger(int64(values[entries[i].row])) ^ flip
	}
}

func fillFloats[T vector.Floating](entries []entry, values []T, flip uint64) {
	for i := range entries {
		entries[i].word = vector.OrderedFloat(float64(values[entries[i].row])) ^ flip
	}
}

// wideWord is exact for values well inside 64 bits. All others share the lowest or the highest word.
func wideWord(value decimal.Int128) uint64 {
	switch {
	case value.Hi == int64(value.Lo)>>63:
		return vector.OrderedInteger(int64(value.Lo))
	case value.Hi < 0:
		return 0
	}
	return math.MaxUint64
}

func textWord(text []byte, depth int) uint64 {
	text = text[min(depth*textPerWord, len(text)):]
	if len(text) > textPerWord {
		return binary.BigEndian.Uint64(text)&^0xFF | (textPerWord + 1)
	}
	word := uint64(len(text))
	for i, b := range text {
		word |= uint64(b) << (56 - 8*i&63)
	}
	return word
}

// Prefixes gives each row of a key a word. A row with a lower word sorts first; equal words say nothing.
type Prefixes struct {
	entries []entry
	words   []uint64
	wide    []int64
}

// Of returns the words of a flat vector, as a loan until the next call.
func (p *Prefixes) Of(v *vector.Vector, order Order) []uint64 {
	p.entries = vector.Sized(p.entries, v.Len())
	p.words = vector.Sized(p.words, v.Len())
	for i := range p.entries {
		p.entries[i].row = int32(i)
	}
	fillWords(p.entries, v, 0, order)
	for i, e := range p.entries {
		p.words[i] = e.word
	}
	nullWord := -uint64(vector.OneIf(!order.NullsFirst))
	for i, null := range v.Nulls {
		p.words[i] ^= (p.words[i] ^ nullWord) & -uint64(vector.OneIf(null))
	}
	return p.words
}

// SelectUpTo returns the rows of a flat vector whose words are at most the given one. It may reuse out.
func (p *Prefixes) SelectUpTo(out []int32, v *vector.Vector, order Order, most uint64) []int32 {
	out = vector.Sized(out, v.Len())
	if v.Nulls == nil && v.Layout().IsInteger() {
		least, last := int64(math.MinInt64), int64(most)^math.MinInt64
		if order.Descending {
			least, last = ^last, math.MaxInt64
		}
		return simd.SelectRange(out, v.Integers(&p.wide), least, last, false)
	}
	kept := 0
	for row, word := range p.Of(v, order) {
		out[kept] = int32(row)
		kept += vector.OneIf(word <= most)
	}
	return out[:kept]
}
