package vector

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Arbitrary odd numbers. They are fixed, because hashes place rows in partitions.
const (
	hashSalt       = 0x2D358DCCAA6C78A5
	hashMultiplier = 0x9E3779B97F4A7C15
	nullWord       = 0x6A09E667F3BCC909
)

// Mix folds a word into a hash.
func Mix(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(hash^word^hashSalt, hashMultiplier)
	return hi ^ lo
}

func (w *View) hashInline() uint64 {
	return Mix(Mix(0, uint64(w.Len)|uint64(w.Prefix)<<32), uint64(w.Buffer)|uint64(w.Offset)<<32)
}

func hashViews(views []View, buffers [][]byte, nulls []bool, hashes []uint64) {
	for i := range views[:len(hashes)] {
		var word uint64
		if view := &views[i]; view.Len > MaxInline {
			word = xxh3.Hash(view.Bytes(buffers))
		} else {
			word = view.hashInline()
		}
		if nulls != nil && nulls[i] {
			word = nullWord
		}
		hashes[i] = Mix(hashes[i], word)
	}
}

// Hash folds each row of a flat vector into its hash. Start the first column from zeros.
func Hash(v *Vector, hashes []uint64) {
	hashes = hashes[:v.length]
	//exhaustive:ignore these are fast paths, and hashOthers serves any layout
	switch v.layout {
	case Bool, Int8:
		hashIntegers(Values[int8](v), v.Nulls, hashes)
	case Int16:
		hashIntegers(Values[int16](v), v.Nulls, hashes)
	case Int32:
		hashIntegers(Values[int32](v), v.Nulls, hashes)
	case Int64:
		hashIntegers(Values[int64](v), v.Nulls, hashes)
	case Views:
		hashViews(Values[View](v), v.Buffers, v.Nulls, hashes)
	default:
		hashOthers(v, hashes)
	}
}

func hashIntegers[T Integer](values []T, nulls []bool, hashes []uint64) {
	for i, value := range values[:len(hashes)] {
		word := uint64(value)
		if nulls != nil && nulls[i] {
			word = nullWord
		}
		hashes[i] = Mix(hashes[i], word)
	}
}

func hashOthers(v *Vector, hashes []uint64) {
	var key []byte
	for i := range hashes {
		var word uint64
		switch {
		case v.Nulls != nil && v.Nulls[i]:
			word = nullWord
		case v.layout == Float32 || v.layout == Float64:
			word = OrderedFloat(v.Floating(i))
		case v.layout == Int128 || v.layout == Intervals:
			pair := Values[[2]uint64](v)[i]
			word = Mix(0, pair[0]) ^ pair[1]
		default:
			key = AppendKey(key[:0], v, i)
			word = xxh3.Hash(key)
		}
		hashes[i] = Mix(hashes[i], word)
	}
}
