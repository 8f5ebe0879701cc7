package aggregate

import (
	"github.com/flint/flint/internal/simd"
)

// When there are few groups, each addition waits for the one before it to the same group. So rows go in turn to several
// lanes of totals, which are added up after the batch.
const (
	fewGroups = 32
	laneCount = 4
	// A lane's word has a count in its low countBits, which bounds the rows at once, and a sum above them.
	countBits = 13
)

type lanes [laneCount][fewGroups]uint64

// suitsLanes reports whether a batch has enough rows for each group to repay the adding up.
func suitsLanes(rows, groupCount int) bool {
	return groupCount <= fewGroups && rows >= 16*groupCount && rows < 1<<countBits
}

func (l *lanes) count(groups []int32) {
	for ; len(groups) >= laneCount; groups = groups[laneCount:] {
		l[0][groups[0]&(fewGroups-1)]++
		l[1][groups[1]&(fewGroups-1)]++
		l[2][groups[2]&(fewGroups-1)]++
		l[3][groups[3]&(fewGroups-1)]++
	}
	for _, group := range groups {
		l[0][group]++
	}
}

// add counts the values and sums their distances from the least. It reports false if those are too far apart.
func (l *lanes) add(groups []int32, values []int64) (least int64, ok bool) {
	least, most := simd.Bounds(values, values[0], values[0])
	if uint64(most-least) >= 1<<(64-2*countBits) {
		return 0, false
	}
	bias := 1 - uint64(least)<<countBits
	for ; len(groups) >= laneCount && len(values) >= laneCount; groups, values = groups[laneCount:], values[laneCount:] {
		l[0][groups[0]&(fewGroups-1)] += uint64(values[0])<<countBits + bias
		l[1][groups[1]&(fewGroups-1)] += uint64(values[1])<<countBits + bias
		l[2][groups[2]&(fewGroups-1)] += uint64(values[2])<<countBits + bias
		l[3][groups[3]&(fewGroups-1)] += uint64(values[3])<<countBits + bias
	}
	for i, group := range groups {
		l[0][group] += uint64(values[i])<<countBits + bias
	}
	return least, true
}

// totalOf returns the sum of a group's distances, and its count.
func (l *lanes) totalOf(group int) (sum, count int64) {
	word := l[0][group] + l[1][group] + l[2][group] + l[3][group]
	return int64(word >> countBits), int64(word & (1<<countBits - 1))
}
