package keys

import (
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Absent is the id of a key that is not in a table.
const Absent = -1

// Table numbers keys from 0, in the order of their first insertion. With no columns, every row has the same key.
type Table struct {
	arena   *memory.Arena
	columns []column
	packing packing
	// packed holds the keys by id.
	packed []uint64
	count  int
	index  index
	own    Finder
}

// NewTable returns an empty table that allocates from the arena.
func NewTable(arena *memory.Arena, columns []types.Type) *Table {
	return newTable(allowance{arena: arena}, columns)
}

// NewReservedTable is NewTable for an owner that reserves the arena's Growth, and settles it in the end. The table
// takes more than that only after reserving it.
func NewReservedTable(arena *memory.Arena, columns []types.Type) *Table {
	return newTable(allowance{arena: arena, isReserved: arena != nil}, columns)
}

func newTable(room allowance, columns []types.Type) *Table {
	arena := room.arena
	t := &Table{arena: arena, columns: make([]column, len(columns)), index: index{allowance: room}}
	for i, typ := range columns {
		t.columns[i].typ = typ
		if !fitsLane(typ) {
			t.columns[i].interner = newInterner(room, typ)
		}
	}
	t.own = *t.NewFinder(arena)
	return t
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// IsHashed reports whether finding a key takes a large hash table: the keys are too sparse to index an array, or a
// column has many strings.
func (t *Table) IsHashed() bool {
	return t.index.kind == hashed || slices.ContainsFunc(t.columns, func(c column) bool {
		return c.interner != nil && len(c.interner.slots) > cachedSlots
	})
}

// Reset forgets every key, and keeps the memory and the packing, which is likely to suit the next keys too.
// Finders that were made before must not be used again.
func (t *Table) Reset() {
	t.index.expected = t.count
	t.count, t.packed = 0, t.packed[:0]
	for i := range t.columns {
		t.columns[i].hasFiller, t.own.columns[i].dictionary = false, 0
		if in := t.columns[i].interner; in != nil {
			in.reset()
		}
	}
}

// Insert returns the id of each of n rows, with n above 0, as a loan until the next call.
func (t *Table) Insert(values []*vector.Vector, n int) []int32 {
	f := &t.own
	f.split(t.columns, values, n, true)
	if t.packing.words == 0 || !f.pack(n) {
		t.repack(t.packing.covering(f.lanes, t.packed, 1), n)
		f.pack(n)
	} else if t.count == 0 || !t.index.hasRoom(t.count+n) {
		t.index.rebuild(&t.packing, t.packed, n)
	}
	t.insertPacked(n)
	return f.ids
}

func (t *Table) insertPacked(n int) {
	words := t.packing.words
	t.packed = memory.Resize(t.arena, t.packed, (t.count+n)*words)
	t.count = t.index.insert(t.own.packed, t.own.ids, t.packed, t.count)
	t.packed = t.packed[:t.count*words]
}

// repack moves the keys to another packing, and indexes them with room for more.
func (t *Table) repack(next packing, more int) {
	const mostRows, mostValues = 1024, 1 << 16
	// A power of two, so that it divides longStretch.
	chunk := min(mostRows, 1<<bits.Len(uint(mostValues/max(len(next.fields), 1))))
	if t.count > 0 {
		packed := memory.Make[uint64](t.arena, (t.count+more)*next.words)[:t.count*next.words]
		lanes := make([][]int64, len(next.fields))
		room := memory.Make[int64](t.arena, len(lanes)*chunk)
		defer memory.Free(t.arena, room)
		for from := 0; from < t.count; from += chunk {
			if from%longStretch == longStretch-chunk && t.arena.IsAbandoned() {
				clear(packed[from*next.words:])
				break
			}
			n := min(chunk, t.count-from)
			for i := range lanes {
				lanes[i] = room[i*chunk:][:n]
				t.packing.unpack(i, t.packed[from*t.packing.words:], lanes[i])
			}
			next.pack(lanes, packed[from*next.words:(from+n)*next.words])
		}
		memory.Free(t.arena, t.packed)
		t.packed = packed
	}
	t.packing = next
	t.index.rebuild(&t.packing, t.packed, more)
}

// Keys makes out the keys with ids from from up to to. Strings are on loan until the table changes.
func (t *Table) Keys(from, to int, out []*vector.Vector) {
	f, n := &t.own, to-from
	packed := t.packed[from*t.packing.words:]
	for i, c := range t.columns {
		lane := f.writable(2*i, n)
		t.packing.unpack(2*i, packed, lane)
		if c.interner != nil {
			numbers := vector.Sized(f.columns[i].pending, n)
			convert(numbers, lane)
			out[i].Gather(c.interner.values, numbers)
			f.columns[i].pending = numbers
			continue
		}
		out[i].Reset(n)
		writeLane(out[i], lane)
		if t.packing.fields[2*i+1].bits > 0 {
			t.packing.unpack(2*i+1, packed, lane)
			nulls := out[i].WritableNulls()
			for row, flag := range lane {
				nulls[row] = flag != 0
			}
		}
	}
}

// Finder looks keys up in a table that no longer changes. Each goroutine needs its own.
type Finder struct {
	splitter
	table  *Table
	packed []uint64
	ids    []int32
}

// NewFinder returns a finder whose scratch space comes from the arena.
func (t *Table) NewFinder(arena *memory.Arena) *Finder {
	return &Finder{splitter: newSplitter(arena, t.columns), table: t}
}

// Forget lets the finder be used again after its table was reset.
func (f *Finder) Forget() {
	for i := range f.columns {
		f.columns[i].dictionary = 0
	}
}

func (f *Finder) pack(n int) bool {
	f.packed = memory.Resize(f.arena, f.packed[:0], n*f.table.packing.words)
	f.ids = memory.Resize(f.arena, f.ids[:0], n)
	return f.table.packing.pack(f.lanes, f.packed)
}

// Find returns the id of each of n rows, or Absent, as a loan until the next call. The caller may change them.
func (f *Finder) Find(values []*vector.Vector, n int) []int32 {
	t := f.table
	if t.count == 0 {
		f.ids = memory.Resize(f.arena, f.ids[:0], n)
		for i := range f.ids {
			f.ids[i] = Absent
		}
		return f.ids
	}
	f.split(t.columns, values, n, false)
	fits := f.pack(n)
	t.index.find(f.packed, f.ids, t.packed)
	if !fits {
		t.packing.markOutOfRange(f.lanes, f.ids)
	}
	return f.ids
}
