package scan

import (
	"slices"

	"github.com/flint/flint/format"
)

const partsPerShare = 2

// divideLast divides each split that is more than one core's share of itself and all after it, so that the cores end
// together however few and large the splits are. Dividing any earlier would have cores wait for each other's pages.
func divideLast(splits []format.Split, cores int) []format.Split {
	var reversed []format.Split
	var left int64
	for _, split := range slices.Backward(splits) {
		parts := []format.Split{split}
		bytes := max(split.Bytes(), 1)
		left += bytes
		if shares := int((bytes*int64(cores) + left/4) / left); shares > 1 {
			parts = format.Divide(split, partsPerShare*shares)
		}
		slices.Reverse(parts)
		reversed = append(reversed, parts...)
	}
	slices.Reverse(reversed)
	return reversed
}
