package rdd

import (
	"encoding/binary"
	"errors"
	"reflect"
	"strings"
	"unsafe"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/rdd/core/blocks"
)

const (
	// An aggregation spills its keys into spillBuckets, and then each of those again, down to maxSpillDepth.
	spillBuckets  = 16
	maxSpillDepth = 8
	leastSlots    = 64
)

// aggregation holds a state for each key. Its entries stay in the order in which their keys came, so that a task that
// is run again gives the same output.
type aggregation[K comparable, C any] struct {
	task      *attempt
	hash      func(K) uint64
	entries   []Pair[K, C]
	slots     []slot
	stringKey bool

	arena *memory.Arena
	sizer *codec.Sizer[Pair[K, C]]
	// The entries are measured again after untilReview more of the updates.
	updates, untilReview int

	// overflow, if set, takes the entries when they are too many. Otherwise they are spilled, and merged in the end.
	overflow sink[Pair[K, C]]
	merge    func(a, b C) (C, error)
	// divide, if set, gives a key whose state does not fit, from the parts of that state, which it may read many times.
	divide func(parts feed[Pair[K, C]], out sink[Pair[K, C]]) error
	spill  *frameWriter[Pair[K, C]]
	depth  int
}

// aggregate calls fill, and then gives the states. With no merge, a key may come out more than once.
func aggregate[K comparable, C any](t *attempt, merge func(a, b C) (C, error), fill func(*aggregation[K, C]) error, out sink[Pair[K, C]]) error {
	hash, err := codec.Hasher[K]()
	if err != nil {
		return err
	}
	a := aggregation[K, C]{
		task: t, hash: hash, merge: merge, stringKey: reflect.TypeFor[K]().Kind() == reflect.String,
		arena: t.store.Budget.NewArena("the group of one key"), sizer: codec.NewSizer[Pair[K, C]](),
	}
	if merge == nil {
		a.overflow = out
	}
	return a.run(fill, out)
}

func (a aggregation[K, C]) run(fill func(*aggregation[K, C]) error, out sink[Pair[K, C]]) error {
	a.spill = nil
	a.reset()
	defer func() {
		a.arena.Release()
		if a.spill != nil {
			a.spill.Kept.Release()
		}
	}()
	err := fill(&a)
	if err != nil {
		return err
	} else if a.spill == nil {
		return each(a.task, a.entries, out)
	} else if err = a.spillEntries(); err == nil {
		err = a.spill.finish()
	}
	a.reset()
	for bucket := 0; bucket < spillBuckets && err == nil; bucket++ {
		err = a.mergeSpilled(func(each sink[Pair[K, C]]) error {
			return readFrames(a.task, a.spill.codec, a.spill.Kept.Open(blocks.Buckets(bucket, bucket+1)), each)
		}, out)
	}
	return err
}

// largeKeyError ends the filling of an aggregation whose only key does not fit.
type largeKeyError[K comparable] struct{ key K }

func (largeKeyError[K]) Error() string { return "the values of one key do not fit in memory" }

func (a aggregation[K, C]) mergeSpilled(states feed[Pair[K, C]], out sink[Pair[K, C]]) error {
	deeper := a
	deeper.depth++
	err := deeper.run(func(b *aggregation[K, C]) error { return states(b.merging(a.merge)) }, out)
	large, isLarge := errors.AsType[largeKeyError[K]](err)
	if !isLarge {
		return err
	}
	whose := func(keyIsLarge bool) feed[Pair[K, C]] {
		return func(each sink[Pair[K, C]]) error {
			return states(func(p Pair[K, C]) error {
				if (p.Key == large.key) != keyIsLarge {
					return nil
				}
				return each(p)
			})
		}
	}
	if err := a.divide(whose(true), out); err != nil {
		return err
	}
	return a.mergeSpilled(whose(false), out)
}

func (a *aggregation[K, C]) reset() {
	a.entries = nil
	a.slots = make([]slot, leastSlots)
	a.updates = 0
	a.untilReview = 1
	a.arena.Release()
}

type slot struct {
	// entry is one more than an index. hash ends in the length of a short string, or else in longKey.
	entry, hash uint32
	// word holds a short string, which saves the cache miss of comparing its bytes.
	word uint64
}

const shortString, lengthBits, longKey = 8, 4, 15

func packed(text string) uint64 {
	n := len(text)
	bytes := unsafe.Slice(unsafe.StringData(text), len(text))
	if n >= 4 {
		return uint64(binary.LittleEndian.Uint32(bytes)) | uint64(binary.LittleEndian.Uint32(bytes[n-4:]))<<32
	} else if n > 0 {
		return uint64(bytes[0]) | uint64(bytes[n/2])<<8 | uint64(bytes[n-1])<<16
	}
	return 0
}

// state returns that of a key, which is zero if the key is new. The caller must call updated after it.
func (a *aggregation[K, C]) state(key K) (state *C, found bool) {
	var wanted slot
	var text *string
	if a.stringKey {
		text = (*string)(unsafe.Pointer(&key))
	}
	short := text != nil && len(*text) <= shortString
	if short {
		wanted.word = packed(*text)
		wanted.hash = uint32(codec.Mix(0, wanted.word))<<lengthBits | uint32(len(*text))
	} else {
		wanted.hash = uint32(a.hash(key))<<lengthBits | longKey
	}
	mask := uint32(len(a.slots) - 1)
	at := wanted.hash >> lengthBits & mask
	for ; a.slots[at].entry != 0; at = (at + 1) & mask {
		if s := a.slots[at]; s.hash == wanted.hash && s.word == wanted.word && (short || a.entries[s.entry-1].Key == key) {
			return &a.entries[s.entry-1].Value, true
		}
	}
	if text != nil { // it may be a part of a long line, all of which it would keep alive
		*text = strings.Clone(*text)
	}
	a.entries = append(a.entries, Pair[K, C]{Key: key})
	wanted.entry = uint32(len(a.entries))
	a.slots[at] = wanted
	if 4*len(a.entries) > 3*len(a.slots) {
		a.grow()
	}
	return &a.entries[len(a.entries)-1].Value, false
}

func (a *aggregation[K, C]) grow() {
	old := a.slots
	a.slots = make([]slot, 2*len(old))
	a.untilReview = 0
	mask := uint32(len(a.slots) - 1)
	for _, s := range old {
		if s.entry != 0 {
			at := s.hash >> lengthBits & mask
			for a.slots[at].entry != 0 {
				at = (at + 1) & mask
			}
			a.slots[at] = s
		}
	}
}

// merging returns the sink that takes states.
func (a *aggregation[K, C]) merging(merge func(a, b C) (C, error)) sink[Pair[K, C]] {
	return func(p Pair[K, C]) (err error) {
		if state, found := a.state(p.Key); !found {
			*state = p.Value
		} else if *state, err = merge(*state, p.Value); err != nil {
			return err
		}
		return a.updated()
	}
}

func (a *aggregation[K, C]) updated() error {
	a.updates++
	a.untilReview--
	if a.untilReview > 0 {
		return nil
	}
	return a.review()
}

// review measures all entries, each time that the updates have grown by a quarter, which bounds the cost per update.
func (a *aggregation[K, C]) review() error {
	spare := int64(cap(a.entries)-len(a.entries)) * int64(unsafe.Sizeof(a.entries[0]))
	a.arena.Charge(a.sizer.Size(a.entries) + spare + int64(len(a.slots))*int64(unsafe.Sizeof(slot{})) - a.arena.Used())
	a.untilReview = a.updates/4 + 1
	switch {
	case !a.task.mustSpill(a.arena, a.depth > 0) && len(a.slots) < 1<<(32-lengthBits):
		return nil
	case a.overflow != nil:
		defer a.reset()
		return each(a.task, a.entries, a.overflow)
	case len(a.entries) == 1 && a.depth > 0 && a.divide != nil && a.spill == nil:
		return largeKeyError[K]{a.entries[0].Key}
	case len(a.entries) == 1 && a.depth > 0 && a.divide == nil || a.depth == maxSpillDepth:
		return nil // it grows until the budget refuses
	}
	return a.spillEntries()
}

func (a *aggregation[K, C]) spillEntries() error {
	defer a.reset()
	if a.spill == nil {
		a.spill = newFrameWriter(a.task, codec.For[Pair[K, C]](a.task.rules), spillBuckets, a.task.keep(blocks.Keeping{}))
	}
	return each(a.task, a.entries, func(p Pair[K, C]) error {
		return a.spill.add(share(codec.Mix(a.hash(p.Key), uint64(a.depth)), spillBuckets), p)
	})
}
