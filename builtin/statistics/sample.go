package statistics

import (
	"math/rand/v2"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

// longStretch is how many steps a long loop takes before it looks whether its work is abandoned.
const longStretch = 1 << 16

// sample is the values of a group. They are sorted only as far as it takes to find the ones that are asked for.
type sample struct {
	arena  *memory.Arena
	values *vector.Vector
	ranks  []rank
	size   int64
	// The ranks before settled are below all the others, and stand for so many rows.
	settled     int
	settledRows int64
}

// rank is one value: a number that orders as it does but for ties, how many rows have it, and its place among values.
type rank struct {
	order  uint64
	weight int64
	entry  int32
}

func (s *sample) load(b *bag, entries []int32) {
	*s = sample{arena: b.arena, values: b.values(), ranks: memory.Resize(b.arena, s.ranks[:0], len(entries))}
	weights := counts(b.kept)
	for i, entry := range entries {
		if i%longStretch == longStretch-1 && s.arena.IsAbandoned() {
			s.ranks = s.ranks[:i]
			return
		}
		var order uint64
		//exhaustive:ignore these are fast paths, and asDouble serves any number
		switch s.values.Layout() {
		case vector.Float64:
			order = vector.OrderedFloat(vector.Values[float64](s.values)[entry])
		case vector.Int64:
			order = vector.OrderedFloat(float64(vector.Values[int64](s.values)[entry]))
		default:
			order = vector.OrderedFloat(asDouble(s.values, int(entry)))
		}
		s.ranks[i] = rank{order, weights[entry], entry}
		s.size += weights[entry]
	}
}

// find returns the entry of a row, counted from 1 in ascending order.
func (s *sample) find(wanted int64) int {
	if wanted <= s.settledRows {
		s.settled, s.settledRows = 0, 0
	}
	for ranks, rows := s.ranks[s.settled:], s.size-s.settledRows; ; {
		if len(ranks) > longStretch && s.arena.IsAbandoned() {
			return int(ranks[0].entry)
		}
		pivot := choosePivot(ranks, float64(wanted-s.settledRows)/float64(rows))
		below, belowRows := moveForward(ranks, pivot)
		if wanted <= s.settledRows+belowRows {
			ranks, rows = ranks[:below], belowRows
			continue
		}
		if below == 0 {
			below, belowRows = moveForward(ranks, pivot+1) // no number has the greatest order
			if wanted <= s.settledRows+belowRows {
				return s.amongTies(ranks[:below], wanted-s.settledRows)
			}
		}
		ranks, rows, s.settled, s.settledRows = ranks[below:], rows-belowRows, s.settled+below, s.settledRows+belowRows
	}
}

// choosePivot aims a little past the wanted share of the ranks, towards their middle, so that the wanted one is most
// likely left in the smaller part.
func choosePivot(ranks []rank, share float64) uint64 {
	const drawn, margin = 256, 12
	if len(ranks) < 16*drawn {
		return ranks[rand.IntN(len(ranks))].order
	}
	var orders [drawn]uint64
	for i := range orders {
		orders[i] = ranks[rand.IntN(len(ranks))].order
	}
	slices.Sort(orders[:])
	return orders[int(share*(drawn-1))+margin*(2*vector.OneIf(share < 0.5)-1)]
}

// moveForward puts the ranks below a limit first, and returns how many they are, and for how many rows they stand.
func moveForward(ranks []rank, limit uint64) (count int, rows int64) {
	for i, r := range ranks {
		isBelow := vector.OneIf(r.order < limit)
		ranks[i], ranks[count] = ranks[count], r
		count, rows = count+isBelow, rows+r.weight&-int64(isBelow)
	}
	return count, rows
}

// amongTies tells apart values that are one DOUBLE.
func (s *sample) amongTies(ties []rank, wanted int64) int {
	slices.SortFunc(ties, func(a, b rank) int { return vector.Compare(s.values, int(a.entry), s.values, int(b.entry)) })
	for ; wanted > ties[0].weight; ties = ties[1:] {
		wanted -= ties[0].weight
	}
	return int(ties[0].entry)
}
