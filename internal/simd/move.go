package simd

import (
	"math"
	"math/bits"
	"slices"
)

// Gather sets out[i] to values[rows[i]]. It panics, as indexing does, for a row that is out of range.
func Gather[T uint32 | uint64 | int32](out, values []T, rows []int32) {
	out = out[:len(rows)]
	done := eights(len(rows))
	if done > 0 {
		_ = values[0]
		if last := uint64(min(len(values)-1, math.MaxInt32)); isNarrow[T]() {
			_ = values[int32(gather32AVX2(as[uint32](out), as[uint32](values), rows[:done], last))]
		} else {
			_ = values[int32(gather64AVX2(as[uint64](out), as[uint64](values), rows[:done], last))]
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
