package eval

import (
	"math"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// maxCodedDays is the longest span of dates that gets a dictionary.
const maxCodedDays = 1 << 16

// dateCoder gives a flat column of dates a dictionary of all days from its first to its last. Dates lie close
// together, and functions of them cost far more than looking a result up.
type dateCoder struct {
	// The dictionary has the days from least to most, and then NULL.
	dictionary  *vector.Dictionary
	least, most int64
	// rows counts those that have come since the dictionary was made, and so pay for the next.
	rows int64
	wide []int64
	out  *vector.Vector
}

// code returns v as it is unless that is flat, and has enough rows for each day.
func (d *dateCoder) code(v *vector.Vector) *vector.Vector {
	if d == nil || v.Encoding != vector.Flat {
		return v
	}
	d.rows += int64(v.Len())
	if least, most := d.boundsOf(v); least > most || !d.cover(least, most) {
		return v
	}
	codes, least := d.out.ResetCoded(d.dictionary, v.Len()), int32(d.least)
	for i, day := range vector.Values[int32](v)[:len(codes)] {
		codes[i] = day - least
	}
	for i, null := range v.Nulls {
		if null {
			codes[i] = int32(d.most - d.least + 1)
		}
	}
	return d.out
}

func (d *dateCoder) boundsOf(v *vector.Vector) (least, most int64) {
	days := v.Integers(&d.wide)
	if v.Nulls != nil {
		kept := 0
		for i, day := range days {
			days[kept] = day
			kept += vector.OneIf(!v.Nulls[i])
		}
		days = days[:kept]
	}
	return simd.Bounds(days, math.MaxInt64, math.MinInt64)
}

// cover reports whether the dictionary has some days, after making a new one if that pays.
func (d *dateCoder) cover(least, most int64) bool {
	isShort := func(least, most int64) bool { return most-least < min(d.rows/4, maxCodedDays) }
	switch {
	case d.dictionary != nil && least >= d.least && most <= d.most:
		return true
	case d.dictionary != nil && isShort(min(least, d.least), max(most, d.most)):
		least, most = min(least, d.least), max(most, d.most)
	case !isShort(least, most):
		return false
	}
	entries := vector.New(types.Date)
	entries.Reset(int(most - least + 1))
	for i := range entries.Len() {
		vector.Values[int32](entries)[i] = int32(least) + int32(i)
	}
	entries.AppendNulls(1)
	d.dictionary, d.least, d.most, d.rows = vector.NewDictionary(entries), least, most, 0
	return true
}
