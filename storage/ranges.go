package storage

import (
	"cmp"
	"slices"
)

// Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

func (r Range) size() int64 { return r.End - r.Start }

func (r Range) holds(offset int64) bool { return r.Start <= offset && offset < r.End }

const (
	// A gap up to freeGap costs less than a request. One up to widestGap takes no longer than a request does to begin.
	freeGap   = 32 << 10
	widestGap = 1 << 20
	// wasteShare is the part of the wanted bytes that may be fetched on top of them, in gaps that are not free.
	wasteShare = 4
	// largestRequest lets a long range come over several connections.
	largestRequest = 8 << 20
)

// requestsFor returns ranges that ascend and cover the wanted ones, with the narrowest gaps between those closed.
func requestsFor(wanted []Range) []Range {
	apart := joinRanges(wanted, freeGap)
	var gaps []int64
	var allowance int64
	for i, r := range apart {
		allowance += r.size() / wasteShare
		if i > 0 {
			gaps = append(gaps, r.Start-apart[i-1].End)
		}
	}
	slices.Sort(gaps)
	widest := int64(0)
	for i, gap := range gaps {
		allowance -= gap
		if allowance < 0 || gap > widestGap {
			break
		}
		if i+1 == len(gaps) || gaps[i+1] > gap { // gaps of one size are closed together, or not at all
			widest = gap
		}
	}
	var requests []Range
	for _, r := range joinRanges(apart, widest) {
		for ; r.size() > largestRequest; r.Start += largestRequest {
			requests = append(requests, Range{r.Start, r.Start + largestRequest})
		}
		requests = append(requests, r)
	}
	return requests
}

// joinRanges sorts ranges, and makes one of those that lie no more than a gap apart.
func joinRanges(ranges []Range, gap int64) (joined []Range) {
	byStart := func(a, b Range) int { return cmp.Compare(a.Start, b.Start) }
	for _, r := range slices.SortedFunc(slices.Values(ranges), byStart) {
		last := len(joined) - 1
		if last >= 0 && r.Start-joined[last].End <= gap {
			joined[last].End = max(joined[last].End, r.End)
		} else if r.size() > 0 {
			joined = append(joined, r)
		}
	}
	return joined
}
