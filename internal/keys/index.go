package keys

import (
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

type indexKind uint8

const (
	// direct is an array with a place for every possible key.
	direct indexKind = iota
	// ranked is a bitmap of the keys; a key's id is the number of keys below it. Nothing can be added.
	ranked
	// hashed is open addressing.
	hashed
)

const (
	alwaysDirectBits   = 16
	directPlacesPerKey = 32
	maxDirectBits      = 25
	alwaysRanked       = 1 << 19
	rankedBitsPerKey   = 512
	maxRankedBits      = 30
	// lookAhead is how many slots are touched before they are probed, so that their cache misses overlap.
	lookAhead = 64
	// cachedSlots is the size of hash table that is taken to stay in cache.
	cachedSlots = 1 << 16
	// longStretch is how many slots a growing table moves before it looks whether it is abandoned.
	longStretch = 1 << 16
)

// index finds the id of a packed key.
type index struct {
	allowance
	kind  indexKind
	words int
	// exact is set if keys have up to 32 bits. Their tags then differ whenever they do.
	exact bool
	// expected is a guess at the final number of keys.
	expected int
	// places holds, for each key, its id plus 1.
	places []int32
	groups []rankGroup
	// A slot holds the high half of a hash, and an id plus 1.
	slots []uint64
}

// rankGroup covers 32 keys.
type rankGroup struct{ present, before uint32 }

func (x *index) hasRoom(count int) bool { return x.kind == direct || 2*count <= len(x.slots) }

func slotsFor(keys int) int { return 1 << bits.Len(uint(2*keys-1)) }

func (x *index) adopt(p *packing) { x.words, x.exact = p.words, p.words == 1 && p.bits <= 32 }

// rebuild indexes the keys afresh, with room for more.
func (x *index) rebuild(p *packing, stored []uint64, more int) {
	x.adopt(p)
	count := len(stored) / p.words
	room := max(2*count+more, x.expected)
	memory.Free(x.arena, x.places)
	memory.Free(x.arena, x.slots)
	x.places, x.slots = nil, nil
	isDense := p.words == 1 && p.bits <= maxDirectBits && 1<<p.bits <= max(1<<alwaysDirectBits, directPlacesPerKey*room)
	if isDense && x.canSpare(4<<p.bits) {
		x.kind, x.places = direct, memory.Zeroed[int32](x.arena, 1<<p.bits)
		for id, key := range stored {
			x.places[key] = int32(id + 1)
		}
		return
	}
	if !x.canSpare(8 * slotsFor(room)) {
		room = count + more
	}
	x.kind, x.slots = hashed, emptySlots(x.arena, slotsFor(room))
	if x.slots == nil { // the keys are forgotten, and there is room for those to come
		x.slots = memory.Zeroed[uint64](x.arena, slotsFor(more+1))
		return
	}
	mask := uint64(len(x.slots) - 1)
	for id := range count {
		if id%longStretch == longStretch-1 && x.arena.IsAbandoned() {
			return
		}
		tag := x.tag(stored[id*x.words : (id+1)*x.words])
		at := tag & mask
		for x.slots[at] != 0 {
			at = (at + 1) & mask
		}
		x.slots[at] = tag<<32 | uint64(id+1)
	}
}

// emptySlots returns so many free slots, or nil if they are very many and the arena is abandoned.
func emptySlots(arena *memory.Arena, n int) []uint64 {
	const atOnce = 1 << 22
	slots := memory.Make[uint64](arena, n)
	for from := 0; from < n; from += atOnce {
		if n > atOnce && arena.IsAbandoned() {
			memory.Free(arena, slots)
			return nil
		}
		clear(slots[from:min(from+atOnce, n)])
	}
	return slots
}

// allowance is the arena of a table, and how it may grow there.
type allowance struct {
	arena *memory.Arena
	// isReserved is set if the owner reserves room for the buffers to double, and no more.
	isReserved bool
}

// canSpare reports whether an index may take so many bytes, which is more than it needs.
func (a allowance) canSpare(bytes int) bool {
	const little = 16 << 10
	return !a.isReserved || bytes <= little || a.arena.Fits(int64(bytes)+a.arena.Growth())
}

// tag returns 32 bits of hash. They are unrelated to those that chose the key's shuffle partition.
func (x *index) tag(key []uint64) uint64 {
	if x.exact {
		return shuffleBits(key[0])
	}
	var hash uint64
	for _, word := range key {
		hash = vector.Mix(hash, word)
	}
	return finishHash(hash)
}

func finishHash(hash uint64) uint64 { return hash * 0xD6E8FEB86659FD93 >> 32 }

// shuffleBits maps the low 32 bits one to one: each step can be undone.
func shuffleBits(key uint64) uint64 {
	mixed := uint32(key) * 0x9E3779B1
	mixed = (mixed ^ mixed>>15) * 0x85EBCA77
	return uint64(mixed ^ mixed>>16)
}

// insert writes the id of each key. New keys go to stored, after the count that it has; the new count is returned.
func (x *index) insert(keys []uint64, ids []int32, stored []uint64, count int) int {
	if x.kind == direct {
		places := x.places
		for i, key := range keys[:len(ids)] {
			place := places[key]
			if place == 0 {
				stored[count] = key
				count++
				place = int32(count)
				places[key] = place
			}
			ids[i] = place - 1
		}
		return count
	}
	return x.probe(keys, ids, stored, count, true)
}

// find writes the id of each key. A key that is garbage gets some id, or Absent.
func (x *index) find(keys []uint64, ids []int32, stored []uint64) {
	switch x.kind {
	case direct:
		places, mask := x.places, uint64(len(x.places)-1)
		for i, key := range keys[:len(ids)] {
			ids[i] = places[key&mask] - 1
		}
	case ranked:
		groups, mask := x.groups, uint64(len(x.groups)-1)
		for i, key := range keys[:len(ids)] {
			group := groups[key/32&mask]
			upTo := group.present << (31 - key%32)
			ids[i] = int32(group.before+uint32(bits.OnesCount32(upTo)))&(int32(upTo)>>31) - 1
		}
	default:
		x.probe(keys, ids, stored, 0, false)
	}
}

// touch hashes the first keys into tags, and draws their slots into the cache; then the keys that those point to.
func (x *index) touch(keys, tags, stored []uint64) {
	switch {
	case x.exact:
		for i, key := range keys[:len(tags)] {
			tags[i] = shuffleBits(key)
		}
	case x.words == 1:
		for i, key := range keys[:len(tags)] {
			tags[i] = finishHash(vector.Mix(0, key))
		}
	default:
		for i := range tags {
			tags[i] = x.tag(keys[i*x.words:][:x.words])
		}
	}
	slots, loaded := x.slots, uint64(0)
	if len(slots) <= cachedSlots {
		return
	}
	for _, tag := range tags {
		loaded |= slots[tag&uint64(len(slots)-1)]
	}
	if !x.exact {
		for _, tag := range tags {
			slot := slots[tag&uint64(len(slots)-1)]
			loaded |= stored[max(int(uint32(slot))-1, 0)*x.words&-vector.OneIf(slot>>32 == tag)]
		}
	}
	keep(loaded)
}

// keep stops the compiler from dropping the loads that made a value.
//
//go:noinline
func keep(uint64) {}

// probe is insert for a hashed index; or, without add, find.
func (x *index) probe(keys []uint64, ids []int32, stored []uint64, count int, add bool) int {
	var room [lookAhead]uint64
	for words := x.words; len(ids) > 0; {
		tags := room[:min(lookAhead, len(ids))]
		x.touch(keys, tags, stored)
		if words == 1 {
			count = x.probeWords(tags, keys, ids, stored, count, add)
		} else {
			count = x.probeRows(tags, keys, ids, stored, count, add)
		}
		keys, ids = keys[len(tags)*words:], ids[len(tags):]
	}
	return count
}

func (x *index) probeWords(tags, keys []uint64, ids []int32, stored []uint64, count int, add bool) int {
	slots, mask, exact := x.slots, uint64(len(x.slots)-1), x.exact
	keys, ids = keys[:len(tags)], ids[:len(tags)]
	for i, tag := range tags {
		at := tag & mask
		slot := slots[at]
		for slot != 0 && (slot>>32 != tag || !exact && stored[uint32(slot)-1] != keys[i]) {
			at = (at + 1) & mask
			slot = slots[at]
		}
		if slot == 0 && add {
			stored[count] = keys[i]
			count++
			slot = tag<<32 | uint64(count)
			slots[at] = slot
		}
		ids[i] = int32(slot) - 1
	}
	return count
}

func (x *index) probeRows(tags, keys []uint64, ids []int32, stored []uint64, count int, add bool) int {
	slots, mask, words := x.slots, uint64(len(x.slots)-1), x.words
	for i, tag := range tags {
		at, key := tag&mask, keys[i*words:][:words]
		slot := slots[at]
		for slot != 0 && (slot>>32 != tag || !slices.Equal(stored[(int(uint32(slot))-1)*words:][:words], key)) {
			at = (at + 1) & mask
			slot = slots[at]
		}
		if slot == 0 && add {
			for w, word := range key {
				stored[count*words+w] = word
			}
			count++
			slot = tag<<32 | uint64(count)
			slots[at] = slot
		}
		ids[i] = int32(slot) - 1
	}
	return count
}
