package rdd

import (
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
	task    *attempt
	hash    func(K) uint64
	entries []Pair[K, C]
	// A slot has the low half of a key's hash, and under that one more than the index of its entry.
	slots     []uint64
	stringKey bool

	arena *memory.Arena
	sizer *codec.Sizer[Pair[K, C]]
	// The entries are measured again after untilReview more of the updates.
	updates, untilReview int

	// overflow, if set, takes the entries when they are too many. Otherwise they are spilled, and merged in the end.
	overflow sink[Pair[K, C]]
	merge    func(a, b C) (C, error)
	spill    *keeper[Pair[K, C]]
	depth    int
}

// aggregate calls fill, and then gives the states. With no merge, a key may come out more than once.
func aggregate[K comparable, C any](t *attempt, merge func(a, b C) (C, error), fill func(*aggregation[K, C]) error, out sink[Pair[K, C]]) error {
	hash, err := codec.Hasher[K]()
	if err != nil {
		return err
	}
	a := aggregation[K, C]{
		task: t, hash: hash, merge: merge, stringKey: reflect.TypeFor[K]().Kind() == reflect.String,
		arena: t.host.Budget.NewArena("the group of one key"), sizer: codec.NewSizer[Pair[K, C]](),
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
		if a.arena.Release(); a.spill != nil {
			a.spill.kept.Release()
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
	reader, deeper := frameReader[Pair[K, C]]{codec: a.spill.codec}, a
	deeper.depth++
	for bucket := 0; bucket < spillBuckets && err == nil; bucket++ {
		err = deeper.run(func(b *aggregation[K, C]) error {
			return reader.readSpilled(a.task, a.spill.kept, bucket, b.merging(a.merge))
		}, out)
	}
	return err
}

func (a *aggregation[K, C]) reset() {
	a.entries, a.slots, a.updates, a.untilReview = nil, make([]uint64, leastSlots), 0, 1
	a.arena.Release()
}

// state returns that of a key, which is zero if the key is new. The caller must call updated after it.
func (a *aggregation[K, C]) state(key K) (state *C, found bool) {
	hash, mask := a.hash(key)<<32, uint64(len(a.slots)-1)
	at := hash >> 32 & mask
	for ; a.slots[at] != 0; at = (at + 1) & mask {
		if slot := a.slots[at]; slot&^(1<<32-1) == hash {
			if entry := &a.entries[uint32(slot)-1]; entry.Key == key {
				return &entry.Value, true
			}
		}
	}
	if a.stringKey { // it may be a part of a long line, all of which it would keep alive
		text := (*string)(unsafe.Pointer(&key))
		*text = strings.Clone(*text)
	}
	a.entries = append(a.entries, Pair[K, C]{Key: key})
	if a.slots[at] = hash | uint64(len(a.entries)); 2*len(a.entries) > len(a.slots) {
		a.grow()
	}
	return &a.entries[len(a.entries)-1].Value, false
}

func (a *aggregation[K, C]) grow() {
	old := a.slots
	a.slots, a.untilReview = make([]uint64, 2*len(old)), 0
	mask := uint64(len(a.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			at := slot >> 32 & mask
			for a.slots[at] != 0 {
				at = (at + 1) & mask
			}
			a.slots[at] = slot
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
	if a.untilReview--; a.untilReview > 0 {
		return nil
	}
	return a.review()
}

// review measures all entries, each time that the updates have grown by a quarter, which bounds the cost per update.
func (a *aggregation[K, C]) review() error {
	spare := int64(cap(a.entries)-len(a.entries)) * int64(unsafe.Sizeof(a.entries[0]))
	a.arena.Charge(a.sizer.Size(a.entries) + spare + 8*int64(len(a.slots)) - a.arena.Used())
	a.untilReview = a.updates/4 + 1
	switch {
	case !a.task.mustSpill(a.arena, a.depth > 0):
		return nil
	case a.overflow != nil:
		defer a.reset()
		return each(a.task, a.entries, a.overflow)
	case len(a.entries) == 1 && a.depth > 0 || a.depth == maxSpillDepth:
		return a.arena.Reserve(0)
	}
	return a.spillEntries()
}

func (a *aggregation[K, C]) spillEntries() error {
	defer a.reset()
	if a.spill == nil {
		a.spill = newKeeper(a.task, codec.For[Pair[K, C]](a.task.rules), spillBuckets, blocks.Keeping{})
	}
	return each(a.task, a.entries, func(p Pair[K, C]) error {
		return a.spill.add(share(codec.Mix(a.hash(p.Key), uint64(a.depth)), spillBuckets), p)
	})
}
