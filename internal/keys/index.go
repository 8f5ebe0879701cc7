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
	arena *memory.Arena
	kind  indexKind
	words int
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

// rebuild indexes the keys afresh, with room for more.
func (x *index) rebuild(p *packing, stored []uint64, more int) {
	x.words = p.words
	count := len(stored) / p.words
	room := max(2*count+more, x.expected)
	if p.words == 1 && p.bits <= maxDirectBits && 1<<p.bits <= max(1<<alwaysDirectBits, directPlacesPerKey*room) {
		x.kind, x.places = direct, memory.Extend(x.arena, x.places[:0], 1<<p.bits)
		for id, key := range stored {
			x.places[key] = int32(id + 1)
		}
		return
	}
	x.kind, x.slots = hashed, memory.Extend(x.arena, x.slots[:0], slotsFor(room))
	mask := uint64(len(x.slots) - 1)
	for id := range count {
		tag := hashTag(stored[id*x.words : (id+1)*x.words])
		at := tag & mask
		for x.slots[at] != 0 {
			at = (at + 1) & mask
		}
		x.slots[at] = tag<<32 | uint64(id+1)
	}
}

// hashTag returns 32 bits of hash. They are unrelated to those that chose the key's shuffle partition.
func hashTag(key []uint64) uint64 {
	hash := uint64(len(key))
	for _, word := range key {
		hash = vector.Mix(hash, word)
	}
	return hash * 0xD6E8FEB86659FD93 >> 32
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
	var tags [lookAhead]uint64
	for from := 0; from < len(ids); from += lookAhead {
		for i, tag := range x.touch(keys[from*x.words:], tags[:min(lookAhead, len(ids)-from)]) {
			key := keys[(from+i)*x.words:][:x.words]
			at, id := x.probe(tag, key, stored)
			if id == Absent {
				for w, word := range key {
					stored[count*x.words+w] = word
				}
				id = int32(count)
				count++
				x.slots[at] = tag<<32 | uint64(count)
			}
			ids[from+i] = id
		}
	}
	return count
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
		var tags [lookAhead]uint64
		for from := 0; from < len(ids); from += lookAhead {
			for i, tag := range x.touch(keys[from*x.words:], tags[:min(lookAhead, len(ids)-from)]) {
				_, ids[from+i] = x.probe(tag, keys[(from+i)*x.words:][:x.words], stored)
			}
		}
	}
}

// touch hashes the first keys into tags, and draws their slots into the cache.
func (x *index) touch(keys, tags []uint64) []uint64 {
	for i := range tags {
		tags[i] = hashTag(keys[i*x.words:][:x.words])
	}
	if len(x.slots) > cachedSlots {
		var loaded uint64
		for _, tag := range tags {
			loaded |= x.slots[tag&uint64(len(x.slots)-1)]
		}
		keep(loaded)
	}
	return tags
}

// keep stops the compiler from dropping the loads that made a value.
//
//go:noinline
func keep(uint64) {}

// probe returns the slot that holds a key, or the free one where it belongs.
func (x *index) probe(tag uint64, key, stored []uint64) (at uint64, id int32) {
	slots, mask := x.slots, uint64(len(x.slots)-1)
	for at = tag & mask; slots[at] != 0; at = (at + 1) & mask {
		if slot := slots[at]; slot>>32 == tag {
			if id := int(uint32(slot)) - 1; slices.Equal(stored[id*len(key):][:len(key)], key) {
				return at, int32(id)
			}
		}
	}
	return at, Absent
}
