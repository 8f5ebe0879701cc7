package keys

import (
	"math"
	"math/bits"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
)

// field is the place of a lane in a packed key, which holds the lane's distance from base.
type field struct {
	base        int64
	bits, shift uint
	word        int
	// least and most are the extremes that made the field this wide; values inside its range may lie beyond them.
	least, most int64
}

// packing lays lanes out in words. No field straddles two.
type packing struct {
	fields []field
	words  int
	// bits is how many bits of the last word are in use.
	bits uint
}

// pack writes n keys, and reports whether every value was in range. Those of the keys that were not are garbage.
func (p *packing) pack(lanes [][]int64, packed []uint64) bool {
	if p.words == 1 {
		return p.packWord(0, lanes, 0, packed)
	}
	fits, n := true, len(packed)/p.words
	var chunk [256]uint64
	for from := 0; from < n; from += len(chunk) {
		words := chunk[:min(len(chunk), n-from)]
		for w := range p.words {
			fits = p.packWord(w, lanes, from, words) && fits
			for row, word := range words {
				packed[(from+row)*p.words+w] = word
			}
		}
	}
	return fits
}

// packWord writes one word of each key, from a row on.
func (p *packing) packWord(word int, lanes [][]int64, from int, out []uint64) bool {
	fits, begun := true, false
	for i := range p.fields {
		// Only flags are nil, and their base is always 0.
		if f := &p.fields[i]; f.word == word && lanes[i] != nil {
			fits, begun = simd.Pack(out, lanes[i][from:from+len(out)], f.base, f.shift&63, begun)>>f.bits == 0 && fits, true
		}
	}
	if !begun {
		clear(out)
	}
	return fits
}

// markOutOfRange sets to Absent the ids of the keys that pack could not write.
func (p *packing) markOutOfRange(lanes [][]int64, ids []int32) {
	for i, f := range p.fields {
		mask := ^(uint64(1)<<f.bits - 1)
		for row, value := range lanes[i] {
			id := ids[row]
			if uint64(value-f.base)&mask != 0 {
				id = Absent
			}
			ids[row] = id
		}
	}
}

// unpack reads one lane of some keys.
func (p *packing) unpack(index int, packed []uint64, lane []int64) {
	f := p.fields[index]
	mask := uint64(1)<<f.bits - 1
	if mask == 0 {
		vector.Fill(lane, f.base)
		return
	}
	for row, at, words := 0, f.word, p.words; row < len(lane); row, at = row+1, at+words {
		lane[row] = int64(packed[at]>>(f.shift&63)&mask) + f.base
	}
}

// covering returns a packing for the lanes and for the keys already packed. A field that has to grow takes slack more
// bits than it needs, so that a column which keeps growing is repacked only a few times. With no keys yet,
// a field is at least as wide as it was before.
func (p *packing) covering(lanes [][]int64, packed []uint64, slack uint) packing {
	next := packing{fields: make([]field, len(lanes)), words: 1}
	for i, lane := range lanes {
		f := field{least: math.MaxInt64, most: math.MinInt64}
		isFlags := i%2 == 1
		if isFlags {
			f.least, f.most = 0, 0
		}
		f.include(lane)
		switch {
		case len(packed) == 0 && isFlags:
			f.fit(0, false)
		case p.words == 0:
			f.fit(0, false)
		case len(packed) == 0:
			f.fit(p.fields[i].bits-min(p.fields[i].bits, uint(bits.Len64(uint64(f.most-f.least)))), false)
		case p.fields[i].holds(f.least) && p.fields[i].holds(f.most):
			f = p.fields[i]
		case isFlags:
			f.fit(0, false)
		default:
			old := p.fields[i]
			falling := f.least < old.base
			f.least, f.most = min(f.least, old.base), max(f.most, p.highest(i, packed))
			f.fit(slack, falling)
		}
		if next.bits+f.bits > 64 {
			next.words, next.bits = next.words+1, 0
		}
		f.word, f.shift = next.words-1, next.bits
		next.bits += f.bits
		next.fields[i] = f
	}
	return next
}

// highest returns the largest value of a lane among packed keys.
func (p *packing) highest(index int, packed []uint64) int64 {
	f := p.fields[index]
	mask, most := uint64(1)<<f.bits-1, f.base
	for at := f.word; at < len(packed); at += p.words {
		most = max(most, int64(packed[at]>>(f.shift&63)&mask)+f.base)
	}
	return most
}

func (f *field) include(lane []int64) { f.least, f.most = simd.Bounds(lane, f.least, f.most) }

func (f *field) holds(value int64) bool { return uint64(value-f.base)>>f.bits == 0 }

// fit sizes the field for its extremes, with the spare room below them if values are falling. The range never wraps
// around, so base is a lower bound.
func (f *field) fit(slack uint, falling bool) {
	span := uint64(f.most - f.least)
	f.bits, f.base = min(64, uint(bits.Len64(span))+slack), f.least
	spare := uint64(1)<<f.bits - 1 - span
	above, below := uint64(math.MaxInt64-f.most), uint64(f.least-math.MinInt64)
	drop := spare - min(spare, above)
	if falling {
		drop = max(drop, min(spare/2, below))
	}
	f.base -= int64(drop)
}
