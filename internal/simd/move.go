package simd

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Gather sets out[i] to values[rows[i]], in order. It panics, as indexing does, for a row that is out of range. T must
// hold no pointers.
func Gather[T any](out, values []T, rows []int32) {
	out = out[:len(rows)]
	done := eights(len(rows))
	if done > 0 {
		_ = values[int32(highestAVX2(rows[:done]))]
		switch to, from := &as[byte](out)[0], &as[byte](values)[0]; unsafe.Sizeof(values[0]) {
		case 1:
			gather1AVX2(to, from, rows[:done])
		case 4:
			gather4AVX2(to, from, rows[:done])
		case 8:
			gather8AVX2(to, from, rows[:done])
		case 16:
			gather16AVX2(to, from, rows[:done])
		default:
			done = 0
		}
	}
	out, rows = out[done:], rows[done:]
	for i, row := range rows {
		out[i] = values[row]
	}
}

// Widen copies values to the start of out.
func Widen(out []int64, values []int32) {
	out = out[:len(values)]
	done := eights(len(values))
	if done > 0 {
		widenAVX2(out, values[:done])
	}
	for i := done; i < len(values); i++ {
		out[i] = int64(values[i])
	}
}

// Pack puts each value's distance from base, shifted left by less than 64, in its word: beside what is there with
// keep, and otherwise in place of it. It returns the OR of the distances.
func Pack(words []uint64, values []int64, base int64, shift uint, keep bool) (seen uint64) {
	words = words[:len(values)]
	done, kept := eights(len(values)), uint64(0)
	if keep {
		kept = math.MaxUint64
	}
	if done > 0 {
		seen = packAVX2(words, values[:done], uint64(base), uint64(shift), kept)
	}
	for i := done; i < len(values); i++ {
		offset := uint64(values[i] - base)
		seen, words[i] = seen|offset, words[i]&kept|offset<<(shift&63)
	}
	return seen
}

// Bounds returns least and most, widened to take in the values.
func Bounds(values []int64, least, most int64) (int64, int64) {
	done := eights(len(values))
	if done > 0 {
		lows, highs := [8]int64(values), [8]int64(values)
		boundsAVX2(values[:done], &lows, &highs)
		least, most = min(least, slices.Min(lows[:])), max(most, slices.Max(highs[:]))
	}
	for _, value := range values[done:] {
		least, most = min(least, value), max(most, value)
	}
	return least, most
}

// Sum adds the values that are not NULL, which are fewer than 1<<31. The sum is low + high<<32. Nulls may be nil.
func Sum(values []int64, nulls []bool) (low, high int64) {
	done := eights(len(values))
	if done > 0 {
		first, step := &new([8]bool)[0], uint64(0)
		if nulls != nil {
			first, step = &nulls[:done][0], 8
		}
		lows, highs := sumAVX2(values[:done], first, step)
		low, high = int64(lows), int64(highs)-int64(done)<<31
	}
	for i := done; i < len(values); i++ {
		if nulls == nil || !nulls[i] {
			low, high = low+values[i]&math.MaxUint32, high+values[i]>>32
		}
	}
	return low, high
}

// Count returns how many flags are true.
func Count(flags []bool) int { return bytes.Count(as[byte](flags), []byte{1}) }

// Highest returns the highest of the values, taken as unsigned, or 0.
func Highest(values []int32) (highest uint32) {
	done := eights(len(values))
	if done > 0 {
		highest = highestAVX2(values[:done])
	}
	for _, value := range values[done:] {
		highest = max(highest, uint32(value))
	}
	return highest
}

// bitRanks gives, for each one in a byte, the number of ones below it, and for each zero, -1.
//
//nolint:unused // the assembly reads it
var bitRanks = func() (table [256][8]int8) {
	for b := range table {
		for i := range table[b] {
			if table[b][i] = -1; b>>i&1 == 1 {
				table[b][i] = int8(bits.OnesCount(uint(b) & (1<<i - 1)))
			}
		}
	}
	return table
}()

// Expand gives the next value of dense to each row of out whose bit in present is 1, and the filler to each other
// row, which it marks in nulls. Dense has capacity for 8 values more than it gives.
func Expand(out []int32, nulls []bool, dense []int32, present []byte, filler int32) {
	nulls, dense = nulls[:len(out)], dense[:cap(dense)]
	done, used := eights(len(out)), 0
	if done > 0 {
		for _, b := range present[:done/8] {
			used += bits.OnesCount8(b)
		}
		expandAVX2(out[:done], nulls, dense[:used+8], present, uint64(filler))
	}
	for i := done; i < len(out); i++ {
		bit := int32(present[i/8] >> (i % 8) & 1)
		out[i], nulls[i] = dense[used]&-bit|filler&(bit-1), bit == 0
		used += int(bit)
	}
}
