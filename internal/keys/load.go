package keys

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Load is Insert for all the rows that an empty table will ever get. It is faster, and so is finding them afterwards,
// but Keys cannot be used, and ids come in any order and may have gaps: Len is only above them all. The values are
// flat, and must not change until the table is reset. After an error the table cannot be used.
func (t *Table) Load(pool WorkerPool, values []*vector.Vector, n int) (ids []int32, allDiffer bool, _ error) {
	w := pool.start(t.arena, n)
	t.own.ids = memory.Resize(t.arena, t.own.ids[:0], n)
	ids = t.own.ids
	if t.packAll(w, values); w.err != nil {
		return nil, false, w.err
	}
	switch p := &t.packing; {
	case p.words == 1 && p.bits <= alwaysDirectBits:
		t.index.rebuild(p, nil, n)
		t.count = t.index.insert(t.packed, ids, t.packed, 0)
	case p.words == 1 && p.bits <= maxRankedBits && 1<<p.bits <= max(alwaysRanked, rankedBitsPerKey*n):
		t.count = t.index.loadRanked(w, p.bits, t.packed, ids)
	default:
		t.count = n
		t.index.loadHashed(w, p, t.packed, ids)
		return ids, isSequence(ids), w.err
	}
	memory.Free(t.arena, t.packed)
	t.packed = nil
	return ids, t.count == n, w.err
}

func isSequence(ids []int32) bool {
	for row, id := range ids {
		if int(id) != row {
			return false
		}
	}
	return true
}

// laneReader is one worker's means of turning stretches of rows into lanes.
type laneReader struct {
	splitter
	window []*vector.Vector
	// extremes has the least and the most of each lane.
	extremes [][2]int64
}

func (r *laneReader) read(columns []column, values []*vector.Vector, from, to int, first bool) [][]int64 {
	for i, v := range values {
		r.window[i].Slice(v, from, to)
	}
	r.split(columns, r.window, to-from, first)
	return r.lanes
}

// packAll chooses the packing, and sets packed to the key of each row.
func (t *Table) packAll(w *work, values []*vector.Vector) {
	columns, values := slices.Clone(t.columns), slices.Clone(values)
	for i, c := range columns {
		if c.interner != nil {
			numbers := c.interner.load(w, values[i])
			defer memory.Free(t.arena, numbers)
			columns[i], values[i] = column{typ: types.Int}, vector.New(types.Int)
			vector.Borrow(values[i], numbers)
		}
	}
	readers := make([]laneReader, w.Size)
	for i := range readers {
		r := &readers[i]
		r.splitter, r.extremes = newSplitter(nil, columns), slices.Repeat([][2]int64{{math.MaxInt64, math.MinInt64}}, 2*len(columns))
		for _, c := range columns {
			r.window = append(r.window, vector.New(c.typ))
		}
	}
	readers[0].read(columns, values, 0, min(w.rows, stretch), true)
	for i, c := range columns {
		t.columns[i].filler = c.filler
	}
	w.byRows(func(worker, from, to int) {
		r := &readers[worker]
		for i, lane := range r.read(columns, values, from, to, false) {
			r.extremes[i][0], r.extremes[i][1] = simd.Bounds(lane, r.extremes[i][0], r.extremes[i][1])
		}
	})
	extremes := make([][]int64, 2*len(columns))
	for _, r := range readers {
		for i, pair := range r.extremes {
			if pair[0] <= pair[1] {
				extremes[i] = append(extremes[i], pair[:]...)
			}
		}
	}
	t.packing = new(packing).covering(extremes, nil, 0)
	words := t.packing.words
	t.packed = memory.Resize(t.arena, t.packed[:0], w.rows*words)
	w.byRows(func(worker, from, to int) {
		t.packing.pack(readers[worker].read(columns, values, from, to, false), t.packed[from*words:to*words])
	})
}

// load numbers the values of a column by the first row that has each, counted from 1, and keeps no copy of them.
func (in *interner) load(w *work, v *vector.Vector) (numbers []int32) {
	in.values, in.first = v, 1
	in.slots = zeroed(w, in.slots, slotsFor(w.rows))
	numbers = memory.Make[int32](in.arena, w.rows)
	w.byRows(func(_, from, to int) {
		var hashes [stretch]uint64
		window := vector.New(v.Type)
		window.Slice(v, from, to)
		vector.Hash(window, hashes[:])
		for i := range numbers[from:to] {
			numbers[from+i] = int32(hashes[i] >> 32)
		}
	})
	w.fillSlots(in.slots, numbers, func(a, b int) bool {
		if v.Nulls != nil && (v.Nulls[a] || v.Nulls[b]) {
			return v.Nulls[a] == v.Nulls[b]
		}
		return in.holds(a+1, v, b)
	})
	w.byRows(func(_, from, to int) {
		for row := from; row < to; row++ {
			if numbers[row]++; v.Nulls != nil && v.Nulls[row] {
				numbers[row] = 0
			}
		}
	})
	return numbers
}

// loadRanked indexes all keys, writes their ids, and returns how many are distinct.
func (x *index) loadRanked(w *work, keyBits uint, keys []uint64, ids []int32) (count int) {
	x.kind, x.groups = ranked, zeroed(w, x.groups, 1<<keyBits/32)
	groups := x.groups
	byPlaces(w, unsafe.Slice((*int64)(unsafe.Pointer(&keys[0])), len(keys)), len(groups), 32, func(_ int, rows []int32, _ int) {
		for _, row := range rows {
			groups[keys[row]/32].present |= 1 << (keys[row] % 32)
		}
	})
	for i := range groups {
		groups[i].before = uint32(count)
		count += bits.OnesCount32(groups[i].present)
	}
	w.byRows(func(_, from, to int) { x.find(keys[from:to], ids[from:to], nil) })
	return count
}

// loadHashed indexes all keys. The id of each is the first row that has it.
func (x *index) loadHashed(w *work, p *packing, keys []uint64, ids []int32) {
	x.adopt(p)
	x.kind, x.slots = hashed, zeroed(w, x.slots, slotsFor(len(ids)))
	key := func(row int) []uint64 { return keys[row*x.words:][:x.words] }
	w.byRows(func(_, from, to int) {
		for row := from; row < to; row++ {
			ids[row] = int32(x.tag(key(row)))
		}
	})
	w.fillSlots(x.slots, ids, func(a, b int) bool { return x.exact || slices.Equal(key(a), key(b)) })
}
