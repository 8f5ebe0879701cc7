package simd

import (
	"math"
	"math/bits"
	"unsafe"
)

// Word is an integer that the kernels take.
type Word interface{ int32 | int64 }

// setBits lists the positions of the ones in each byte.
//
//nolint:unused // the assembly reads it
var setBits = func() (table [256][8]uint8) {
	for b := range table {
		for rest, i := uint8(b), 0; rest != 0; rest, i = rest&(rest-1), i+1 {
			table[b][i] = uint8(bits.TrailingZeros8(rest))
		}
	}
	return table
}()

// IsAccelerated reports whether the assembly is in use.
func IsAccelerated() bool { return useAVX2 }

// eights returns how many of n values go to the assembly.
func eights(n int) int {
	if useAVX2 {
		return n &^ 7
	}
	return 0
}

func as[To, From any](values []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
}

func isNarrow[T any]() bool { return unsafe.Sizeof(*new(T)) == 4 }

// SelectRange writes to out the positions of the values from least to most or, with outside, of all others. Least is
// not above most, and out is as long as values.
func SelectRange[T Word](out []int32, values []T, least, most int64, outside bool) []int32 {
	out = out[:len(values)]
	done, kept, inside := eights(len(values)), 0, uint8(1)
	if outside {
		inside = 0
	}
	switch low, high := max(least, math.MinInt32), min(most, math.MaxInt32); {
	case done == 0:
	case !isNarrow[T]():
		kept = selectRange64AVX2(out, as[int64](values[:done]), uint64(least)^1<<63, uint64(most-least)^1<<63, uint64(-inside))
	case low <= high:
		kept = selectRange32AVX2(out, as[int32](values[:done]), uint64(low)^1<<31, uint64(high-low)^1<<31, uint64(-inside))
	default:
		done = 0
	}
	for i, span := done, uint64(most-least); i < len(values); i++ {
		_, beyond := bits.Sub64(span, uint64(int64(values[i])-least), 0)
		out[kept] = int32(i)
		kept += int(uint8(beyond) ^ inside)
	}
	return out[:kept]
}

// SelectFlags writes to out, which is as long as flags, the positions of those that have the wanted value.
func SelectFlags(out []int32, flags []bool, wanted bool) []int32 {
	out = out[:len(flags)]
	done, kept, flip := eights(len(flags)), 0, uint8(0xFF)
	if wanted {
		flip = 0
	}
	if done > 0 {
		kept = selectFlagsAVX2(out, flags[:done], uint64(flip))
	}
	for i, flag := range as[uint8](flags)[done:] {
		out[kept] = int32(done + i)
		kept += int((flag ^ flip) & 1)
	}
	return out[:kept]
}

// Bitmap is a set of integers that lie close together.
type Bitmap struct {
	// Words has a bit for each integer from Least on. The last word is empty: values out of range are sent there.
	Words []uint64
	Least int64
}

// BitmapWords returns how many words a bitmap needs for a span, which is its highest value less its least.
func BitmapWords(span uint64) int { return int(max(span/64+2, 4)) }

// Add puts a value in the set.
func (b Bitmap) Add(value int64) {
	b.Words[uint64(value-b.Least)/64] |= 1 << (uint64(value-b.Least) % 64)
}

// Has returns 1 if a value is in the set, and otherwise 0.
func (b Bitmap) Has(value int64) int {
	offset := uint64(value - b.Least)
	return int(b.Words[min(offset/64, uint64(len(b.Words)-1))] >> (offset % 64) & 1)
}

// SelectInBitmap writes to out, which is as long as values, the positions of those that are in the set.
func SelectInBitmap[T Word](out []int32, values []T, set Bitmap) []int32 {
	out = out[:len(values)]
	done, kept, last := eights(len(values)), 0, uint64(2*len(set.Words)-1)
	switch {
	case done == 0 || last >= 1<<27:
		done = 0
	case !isNarrow[T]():
		kept = selectInBitmap64AVX2(out, as[int64](values[:done]), set.Words, uint64(set.Least), last)
	case set.Least >= math.MinInt32 && set.Least <= math.MaxInt32-32*int64(last):
		kept = selectInBitmap32AVX2(out, as[int32](values[:done]), set.Words, uint64(set.Least), last)
	default:
		done = 0
	}
	return selectRestInBitmap(out, kept, values, done, set)
}

// SelectCodes is SelectInBitmap for a set whose Least is 0, and values that are all below the given number.
func SelectCodes(out, codes []int32, set Bitmap, entries int) []int32 {
	done := eights(len(codes))
	if entries > 256 || done == 0 {
		return SelectInBitmap(out, codes, set)
	}
	return selectRestInBitmap(out, selectInSmallBitmapAVX2(out[:done], codes[:done], set.Words[:4]), codes, done, set)
}

func selectRestInBitmap[T Word](out []int32, kept int, values []T, from int, set Bitmap) []int32 {
	for i := from; i < len(values); i++ {
		out[kept] = int32(i)
		kept += set.Has(int64(values[i]))
	}
	return out[:kept]
}
