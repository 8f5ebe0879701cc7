package sorting

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

const (
	// maxDepth is how many words of equal strings are looked at before they are simply compared.
	maxDepth = 16
	// fewEntries is the length below which insertion beats a radix pass.
	fewEntries   = 24
	maxDigitBits = 10
)

// BytesPerRow is the scratch space that a sort takes.
const BytesPerRow = 36

// Sorter sorts stably, and keeps its scratch space between calls.
type Sorter struct {
	// Arena, which may be nil, holds that space.
	Arena *memory.Arena

	keys           []*vector.Vector
	orders         []Order
	entries, spare []entry
	rows           []int32
	// unchecked counts the entries that were passed over since the arena was asked whether the sort is abandoned.
	unchecked int
	abandoned bool
}

// Sort returns the n rows of flat keys in order, as a loan until the next call.
func (s *Sorter) Sort(keys []*vector.Vector, orders []Order, n int) []int32 {
	s.keys, s.orders = keys, orders
	s.entries = memory.Resize(s.Arena, s.entries[:0], n)
	s.spare = memory.Resize(s.Arena, s.spare[:0], n)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	if packed := s.packIntegers(); packed > 0 {
		s.byPacked(packed)
	} else {
		s.byKey(s.entries, 0)
	}
	s.rows = memory.Resize(s.Arena, s.rows[:0], n)
	for i, e := range s.entries {
		s.rows[i] = e.row
	}
	return s.rows
}

// SortByWords sorts some rows in place, by the word that each has.
func (s *Sorter) SortByWords(rows []int32, words []uint64) {
	s.entries = memory.Resize(s.Arena, s.entries[:0], len(rows))
	s.spare = memory.Resize(s.Arena, s.spare[:0], len(rows))
	for i, row := range rows {
		s.entries[i] = entry{words[row], row}
	}
	s.sortEntries(s.entries)
	for i, e := range s.entries {
		rows[i] = e.row
	}
}

// Free gives the scratch space back.
func (s *Sorter) Free() {
	memory.Free(s.Arena, s.entries)
	memory.Free(s.Arena, s.spare)
	memory.Free(s.Arena, s.rows)
	s.entries = nil
	s.spare = nil
	s.rows = nil
}

func (s *Sorter) isAbandoned(next []entry) bool {
	s.unchecked += len(next)
	if s.unchecked > 1<<16 {
		s.unchecked = 0
		s.abandoned = s.Arena.IsAbandoned()
	}
	return s.abandoned
}

// byKey sorts entries that tie on all earlier keys.
func (s *Sorter) byKey(entries []entry, key int) {
	if len(entries) < 2 || key == len(s.orders) {
		return
	}
	if nulls := s.keys[key].Nulls; nulls != nil {
		first := s.orders[key].NullsFirst
		front, back := entries[:0], s.spare[:0]
		for _, e := range entries {
			if nulls[e.row] == first {
				front = append(front, e)
			} else {
				back = append(back, e)
			}
		}
		copy(entries[len(front):], back)
		missing, present := front, entries[len(front):]
		if !first {
			missing, present = present, missing
		}
		s.byKey(missing, key+1)
		entries = present
	}
	s.byWord(entries, key, 0)
}

func (s *Sorter) byWord(entries []entry, key, depth int) {
	v, order := s.keys[key], s.orders[key]
	if !hasWords(v) || depth == maxDepth {
		s.byComparison(entries, key)
		return
	}
	if s.isAbandoned(entries) {
		return
	}
	fillWords(entries, v, depth, order)
	s.sortEntries(entries)
	if key+1 == len(s.orders) && v.Layout() < vector.Int128 {
		return
	}
	for from, to := 0, 0; from < len(entries) && !s.abandoned; from = to {
		word := entries[from].word
		for to++; to < len(entries) && entries[to].word == word; to++ {
		}
		if order.Descending {
			word = ^word
		}
		switch ties := entries[from:to]; {
		case len(ties) == 1:
		case v.Layout() == vector.Views && word&0xFF > textPerWord:
			s.byWord(ties, key, depth+1)
		case v.Layout() == vector.Int128 && word+1 <= 1:
			s.byComparison(ties, key)
		default:
			s.byKey(ties, key+1)
		}
	}
}

func (s *Sorter) byComparison(entries []entry, key int) {
	keys, orders := s.keys[key:], s.orders[key:]
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(Compare(orders, keys, int(a.row), keys, int(b.row)), cmp.Compare(a.row, b.row))
	})
}

// sortEntries sorts stably by word, dealing the entries out by the highest bits in which they differ.
func (s *Sorter) sortEntries(entries []entry) {
	if len(entries) <= fewEntries {
		for i := 1; i < len(entries); i++ {
			e, at := entries[i], i
			for ; at > 0 && entries[at-1].word > e.word; at-- {
				entries[at] = entries[at-1]
			}
			entries[at] = e
		}
		return
	}
	least, most := uint64(math.MaxUint64), uint64(0)
	for _, e := range entries {
		least, most = min(least, e.word), max(most, e.word)
	}
	if least == most || s.isAbandoned(entries) {
		return
	}
	spare := s.spare
	digitBits := min(bits.Len(uint(len(entries)))-1, maxDigitBits)
	shift := max(bits.Len64(most-least)-digitBits, 0) & 63
	var room [1 << maxDigitBits]int32
	ends := room[:1<<digitBits]
	for _, e := range entries {
		ends[(e.word-least)>>shift]++
	}
	total := int32(0)
	for digit, count := range ends {
		ends[digit], total = total, total+count
	}
	for _, e := range entries {
		at := &ends[(e.word-least)>>shift]
		spare[*at] = e
		*at++
	}
	copy(entries, spare)
	if shift == 0 {
		return
	}
	from := int32(0)
	for _, to := range ends {
		if to-from > 1 && !s.abandoned {
			s.sortEntries(entries[from:to])
		}
		from = to
	}
}
