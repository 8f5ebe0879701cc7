package aggregate

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// spillFanOut is the number of parts that an overflow spills into.
const spillFanOut = 16

// overflow takes the rows whose keys are not in a table that is full, and puts them on disk in parts by hash.
// A part that is read back may overflow in its turn.
type overflow struct {
	task     *operator.Task
	counters *metrics.Operator
	// The first keyCount of the columns are the keys.
	columns  []types.Type
	keyCount int
	isOpen   bool
	// sharers is how many overflows take the same input, and so share the room that one would have.
	sharers int64
	// current is the part that is being read, at depth 0 for the input itself. waiting lists those still to do.
	current spilledPart
	waiting []spilledPart

	store               *operator.Spill
	reader              *operator.BatchReader
	finder              *keys.Finder
	finderArena         *memory.Arena
	hasher              *operator.Hasher
	absent              *vector.Batch
	found, rest, places []int32
}

type spilledPart struct {
	store            *operator.Spill
	partition, depth int
}

func newOverflow(t *operator.Task, columns []types.Type, keyCount, sharers int, counters *metrics.Operator) *overflow {
	return &overflow{task: t, columns: columns, keyCount: keyCount, sharers: int64(sharers), counters: counters}
}

func (f *overflow) reset() {
	f.isOpen = false
	f.current = spilledPart{}
	f.waiting = nil
}

// isNeeded reports whether the table in an arena is full. If not, room for it to grow is reserved.
func (f *overflow) isNeeded(arena *memory.Arena) bool {
	if f.sharers > 1 && f.current.depth == 0 && !arena.Fits(arena.Growth()) {
		return true
	}
	return f.isOverThreshold(arena) || f.task.IsShortOfMemory(arena, 0)
}

// isOverThreshold applies the user's threshold only to rows that have not been spilled yet.
func (f *overflow) isOverThreshold(arena *memory.Arena) bool {
	return f.current.depth == 0 && arena.Used() > f.task.SpillThreshold
}

// open follows the last insertion into a table.
func (f *overflow) open(table *keys.Table) {
	t, earlier := f.task, f.store
	f.store = t.NewSpill(f.columns, spillFanOut, f.counters)
	f.store.RunBytes = min(f.store.RunBytes, t.BatchBytes/f.sharers)
	if earlier != nil {
		f.store.TakeBuffersOf(earlier)
	} else {
		f.reader = t.NewReader(f.columns)
		f.hasher = t.NewHasher(f.columns[:f.keyCount])
		f.absent = vector.NewBatch(t.Scratch, f.columns)
		f.finderArena = t.Scratch.NewChild("a batch of rows")
	}
	f.finderArena.Release()
	f.finder = table.NewFinder(f.finderArena)
	f.isOpen = true
}

// spillAbsent returns the other rows, and the ids of their keys.
func (f *overflow) spillAbsent(batch *vector.Batch) (found, ids []int32, _ error) {
	ids = f.finder.Find(batch.Columns[:f.keyCount], batch.Len)
	f.found, f.rest = f.found[:0], f.rest[:0]
	for row, id := range ids {
		if id == keys.Absent {
			f.rest = append(f.rest, int32(row))
		} else {
			ids[len(f.found)] = id
			f.found = append(f.found, int32(row))
		}
	}
	if len(f.rest) == 0 {
		return f.found, ids, nil
	}
	f.absent.Gather(batch, f.rest)
	f.places = vector.Sized(f.places, len(f.rest))
	f.hasher.Place(f.absent.Columns[:f.keyCount], uint64(f.current.depth+1)*0x9E3779B97F4A7C15, spillFanOut, f.places)
	return f.found, ids[:len(f.found)], f.store.Add(f.absent, f.places)
}

// close follows the last row of the input, or of a part.
func (f *overflow) close() error {
	if f.current.store != nil && f.current.partition == 0 {
		f.current.store.Clear()
	}
	if !f.isOpen {
		return nil
	}
	f.isOpen = false
	for partition := range spillFanOut {
		f.waiting = append(f.waiting, spilledPart{f.store, partition, f.current.depth + 1})
	}
	return f.store.Flush()
}

// nextPart returns the rows of a part that is still to do, or nil.
func (f *overflow) nextPart() operator.Source {
	if len(f.waiting) == 0 {
		return nil
	}
	f.current = f.waiting[len(f.waiting)-1]
	f.waiting = f.waiting[:len(f.waiting)-1]
	f.current.store.Read(f.reader, 0, f.current.partition)
	return f.reader
}
