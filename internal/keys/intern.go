package keys

import (
	"math/bits"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// interner numbers the distinct values of a column that does not fit a word. Number 0 is NULL.
type interner struct {
	allowance
	// values has the value of each number from first on. It is own, unless a column was loaded.
	values, own *vector.Vector
	first       int
	// A slot holds the high half of a hash, and a number; 0 is free.
	slots []uint64
}

const (
	firstSlots = 256
	// cachedStrings is cachedSlots for strings, whose bytes take more of the cache than their slots do.
	cachedStrings = cachedSlots / 2
)

func newInterner(room allowance, t types.Type) *interner {
	in := &interner{allowance: room, own: vector.NewIn(room.arena, t)}
	in.reset()
	return in
}

// reset makes room for as many values as there were.
func (in *interner) reset() {
	in.values, in.first = in.own, 0
	in.slots = memory.Extend(in.arena, in.slots[:0], max(firstSlots, 1<<bits.Len(uint(2*in.values.Len()))))
	in.values.Reset(0)
	in.values.AppendNulls(1)
}

// isCrowded keeps a small table sparse: a collision there costs a wrong branch, which is more than the rest of a search.
func (in *interner) isCrowded(values int) bool {
	const mostSparseSlots = 1 << 12
	return 2*values > len(in.slots) || len(in.slots) <= mostSparseSlots && 16*values > len(in.slots)
}

// touch draws the slots of some hashes into the cache, so that their misses overlap.
func (in *interner) touch(hashes []uint64) {
	var loaded uint64
	for _, hash := range hashes {
		loaded |= in.slots[hash>>32&uint64(len(in.slots)-1)]
	}
	keep(loaded)
}

// touchStrings is touch that goes on to the views which the slots lead to, and then to their bytes.
func (in *interner) touchStrings(hashes []uint64, known []vector.View) {
	in.touch(hashes)
	var numbers [lookAhead]int32
	slots, mask := in.slots, uint64(len(in.slots)-1)
	n := 0
	for _, hash := range hashes {
		tag := hash >> 32
		at := tag & mask
		for slots[at] != 0 && slots[at]>>32 != tag {
			at = (at + 1) & mask
		}
		numbers[n%lookAhead] = int32(uint32(slots[at])) - int32(in.first)
		n += vector.OneIf(slots[at] != 0)
	}
	var found [lookAhead]vector.View
	simd.Gather(found[:n], known, numbers[:n])
	vector.TouchStrings(found[:n], in.values.Buffers)
}

// number returns the number of a row of a flat vector. One that is new is added, or else is Absent.
func (in *interner) number(v *vector.Vector, row int, hash uint64, add bool) int32 {
	if v.Nulls != nil && v.Nulls[row] {
		return 0
	}
	tag, mask := hash>>32, uint64(len(in.slots)-1)
	at := tag & mask
	for ; in.slots[at] != 0; at = (at + 1) & mask {
		if slot := in.slots[at]; slot>>32 == tag && in.holds(int(uint32(slot)), v, row) {
			return int32(uint32(slot))
		}
	}
	if !add {
		return Absent
	}
	number := in.values.Len()
	in.values.AppendRow(v, row)
	in.slots[at] = tag<<32 | uint64(number)
	if in.isCrowded(number) {
		in.slots = in.grownSlots(in.slots)
	}
	return int32(number)
}

// numberStrings is number for all rows of a column of strings.
func (in *interner) numberStrings(v *vector.Vector, hashes []uint64, lane []int64, add bool) {
	count := in.values.Len()
	if add {
		in.values.Extend(len(hashes))
		defer func() { in.values.Truncate(count) }()
	}
	views, known := vector.Values[vector.View](v)[:len(hashes)], vector.Values[vector.View](in.values)
	for row, hash := range hashes {
		if row%lookAhead == 0 && len(in.slots) > cachedStrings {
			in.touchStrings(hashes[row:min(row+lookAhead, len(hashes))], known)
		}
		if v.Nulls != nil && v.Nulls[row] {
			lane[row] = 0
			continue
		}
		view, slots, tag, number := &views[row], in.slots, hash>>32, Absent
		at := tag & uint64(len(slots)-1)
		for ; slots[at] != 0; at = (at + 1) & uint64(len(slots)-1) {
			if slot := slots[at]; slot>>32 == tag {
				other := &known[int(uint32(slot))-in.first]
				if view.Len <= vector.MaxInline && *view == *other || vector.EqualViews(view, v.Buffers, other, in.values.Buffers) {
					number = int(uint32(slot))
					break
				}
			}
		}
		if number == Absent && add {
			known[count] = *view
			if view.Len > vector.MaxInline {
				in.values.SetBytes(count, view.Bytes(v.Buffers))
			}
			number, slots[at] = count, tag<<32|uint64(count)
			count++
			if in.isCrowded(number) {
				in.slots = in.grownSlots(slots)
			}
		}
		lane[row] = int64(number)
	}
}

func (in *interner) holds(number int, v *vector.Vector, row int) bool {
	if v.Layout() == vector.Views {
		return vector.EqualViews(&vector.Values[vector.View](in.values)[number-in.first], in.values.Buffers,
			&vector.Values[vector.View](v)[row], v.Buffers)
	}
	return vector.Compare(in.values, number-in.first, v, row) == 0
}

// grownSlots moves slots, which are placed by their high halves, to a larger table.
func (in *interner) grownSlots(old []uint64) []uint64 {
	arena := in.arena
	size := 4 * len(old)
	if !in.canSpare(8 * size) {
		size = 2 * len(old)
	}
	slots := emptySlots(arena, size)
	if slots == nil { // half of the old ones are free, which is enough for the rest of the batch
		return old
	}
	mask := uint64(len(slots) - 1)
	for i, slot := range old {
		if i%longStretch == longStretch-1 && arena.IsAbandoned() {
			break
		} else if slot != 0 {
			at := slot >> 32 & mask
			for slots[at] != 0 {
				at = (at + 1) & mask
			}
			slots[at] = slot
		}
	}
	memory.Free(arena, old)
	return slots
}

// internScratch is one goroutine's means of interning a column.
type internScratch struct {
	arena  *memory.Arena
	flat   *vector.Vector
	hashes []uint64
	// known holds, for each entry of the dictionary, its number plus knownBias; 0 is not looked up yet.
	known      []int32
	dictionary uint64
	seen       int
	cached     bool
	pending    []int32
	numbers    []int64
}

const knownBias = 2

// intern writes the number of each row of v to lane.
func (s *internScratch) intern(in *interner, v *vector.Vector, lane []int64, add bool) {
	if v.Encoding != vector.Coded || !s.worthCaching(v) {
		s.internFlat(in, v.Flat(s.flat), lane, add)
		return
	}
	codes, known := v.Codes(), s.known
	lane = lane[:len(codes)]
	var signs int32
	for i, code := range codes {
		number := known[code]
		signs |= number - 1
		lane[i] = int64(number - knownBias)
	}
	if signs < 0 {
		s.learn(in, v, add)
		for i, code := range codes {
			lane[i] = int64(known[code] - knownBias)
		}
	}
}

// worthCaching holds back the cache of a large dictionary until enough of its rows have come to pay for it.
func (s *internScratch) worthCaching(v *vector.Vector) bool {
	if s.dictionary != v.Dictionary.ID {
		s.dictionary, s.seen, s.cached = v.Dictionary.ID, 0, false
	}
	s.seen += v.Len()
	if entries := v.Dictionary.Values.Len(); !s.cached && entries <= 64*s.seen {
		s.known, s.cached = memory.Extend(s.arena, s.known[:0], entries), true
	}
	return s.cached
}

// learn looks up the entries that v uses for the first time.
func (s *internScratch) learn(in *interner, v *vector.Vector, add bool) {
	s.pending = s.pending[:0]
	for _, code := range v.Codes() {
		if s.known[code] == 0 {
			s.known[code] = knownBias
			s.pending = append(s.pending, code)
		}
	}
	s.flat.Gather(v.Dictionary.Values, s.pending)
	s.numbers = vector.Sized(s.numbers, len(s.pending))
	s.internFlat(in, s.flat, s.numbers, add)
	for i, code := range s.pending {
		s.known[code] = int32(s.numbers[i]) + knownBias
	}
}

func (s *internScratch) internFlat(in *interner, v *vector.Vector, lane []int64, add bool) {
	s.hashes = memory.Extend(s.arena, s.hashes[:0], v.Len())
	vector.Hash(v, s.hashes)
	if v.Layout() == vector.Views {
		in.numberStrings(v, s.hashes, lane, add)
		return
	}
	for row, hash := range s.hashes {
		if row%lookAhead == 0 && len(in.slots) > cachedSlots {
			in.touch(s.hashes[row:min(row+lookAhead, len(s.hashes))])
		}
		lane[row] = int64(in.number(v, row, hash, add))
	}
}
