package sorting

import (
	"math"
	"math/bits"

	"github.com/flint/flint/internal/vector"
)

// packIntegers makes each entry's word of the first few keys, if they are integers with no NULL whose ranges fit in one
// word together. It returns how many keys that took, or 0 if there are not two such keys.
func (s *Sorter) packIntegers() (packed int) {
	isPlain := func(key int) bool {
		return key < len(s.orders) && s.keys[key].Nulls == nil && (s.keys[key].Layout() == vector.Int32 || s.keys[key].Layout() == vector.Int64)
	}
	if len(s.entries) <= fewEntries || !isPlain(0) || !isPlain(1) {
		return 0
	}
	for free := 64; isPlain(packed); packed++ {
		var width int
		if key := s.keys[packed]; key.Layout() == vector.Int32 {
			width = pack(s.entries, vector.Values[int32](key), s.orders[packed], free)
		} else {
			width = pack(s.entries, vector.Values[int64](key), s.orders[packed], free)
		}
		if width > free {
			break
		}
		free -= width
	}
	return packed
}

// pack returns the bits that the range of some values takes, and appends them to the words unless there are fewer free.
func pack[T int32 | int64](entries []entry, values []T, order Order, free int) (width int) {
	values = values[:len(entries)]
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, value := range values {
		least, most = min(least, int64(value)), max(most, int64(value))
	}
	width = bits.Len64(uint64(most - least))
	if width > free {
		return width
	}
	var flip, earlier uint64
	if order.Descending {
		flip = 1<<width - 1
	}
	if free < 64 {
		earlier = math.MaxUint64 // until then the words are arbitrary
	}
	for i, value := range values {
		entries[i].word = entries[i].word&earlier<<width | (uint64(int64(value)-least) ^ flip)
	}
	return width
}

// byPacked sorts by words that stand for so many keys, and their ties by the other keys.
func (s *Sorter) byPacked(keys int) {
	s.sortEntries(s.entries)
	for rest := s.entries; keys < len(s.orders) && len(rest) > 0 && !s.abandoned; {
		ties := 1
		for ties < len(rest) && rest[ties].word == rest[0].word {
			ties++
		}
		s.byKey(rest[:ties], keys)
		rest = rest[ties:]
	}
}
