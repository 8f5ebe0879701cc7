package exec

import (
	"slices"

	"github.com/flint/flint/catalog"
)

const sharesPerCore = 2

// divideLast divides each split that is more than one share of itself and all after it, so that the cores end
// together however few and large the splits are.
func divideLast(splits []catalog.Split, cores int) []catalog.Split {
	var reversed []catalog.Split
	var left int64
	for _, split := range slices.Backward(splits) {
		parts, bytes := []catalog.Split{split}, max(split.Bytes(), 1)
		left += bytes
		if count := int((bytes*int64(sharesPerCore*cores) + left/2) / left); count > 1 && cores > 1 {
			parts = catalog.Divide(split, count)
		}
		slices.Reverse(parts)
		reversed = append(reversed, parts...)
	}
	slices.Reverse(reversed)
	return reversed
}
