package keys

import (
	"cmp"
	"context"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
)

const (
	// stretch is how many rows a worker takes through all its steps at a time, so that they stay in cache.
	stretch = 1 << 12
	// rowsPerMember is the least that repays the start of a goroutine.
	rowsPerMember = 1 << 14
)

// WorkerPool is the goroutines that may share some work. The zero WorkerPool is the calling goroutine alone.
//
// Members never write to the same place, and do not use the arena. Either each has its own rows; or, where rows write
// to scattered places, each has its own range of those, and picks out the rows that lead there.
type WorkerPool struct {
	Size int
	// Run calls f for 0 to n-1, as many at once as it can, and waits for them.
	Run func(n int, f func(worker int)) error
}

// work is a pool at a job of some rows. After an error it does nothing more.
type work struct {
	WorkerPool
	arena *memory.Arena
	rows  int
	err   error
}

func (t WorkerPool) start(arena *memory.Arena, rows int) *work {
	t.Size = max(1, min(t.Size, rows/rowsPerMember))
	return &work{WorkerPool: t, arena: arena, rows: rows}
}

func (w *work) each(f func(worker int)) {
	switch {
	case w.err != nil:
	case w.Size == 1:
		f(0)
	default:
		w.err = w.Run(w.Size, f)
	}
	if w.arena.IsAbandoned() {
		w.err = cmp.Or(w.err, context.Canceled)
	}
}

// share returns a worker's part of the numbers below n.
func (w *work) share(worker, n int) (from, to int) {
	return n * worker / w.Size, n * (worker + 1) / w.Size
}

func (w *work) stretches(from, to int, f func(from, to int)) {
	for ; from < to && !w.arena.IsAbandoned(); from += stretch {
		f(from, min(from+stretch, to))
	}
}

// byRows passes each stretch of rows to one worker.
func (w *work) byRows(f func(worker, from, to int)) {
	w.each(func(worker int) {
		from, to := w.share(worker, w.rows)
		w.stretches(from, to, func(from, to int) { f(worker, from, to) })
	})
}

// zeroed returns n zeros, in place of some values. Fresh memory is slow to touch, so all workers clear it.
func zeroed[T any](w *work, values []T, n int) []T {
	values = memory.Resize(w.arena, values[:0], n)
	w.each(func(worker int) {
		from, to := w.share(worker, n)
		clear(values[from:to])
	})
	return values
}

// byPlaces passes each row, in order, to the worker whose range holds its place; the range ends before end. Places
// are below grain times grains, and no grain is divided.
func byPlaces[T simd.Word](w *work, places []T, grains, grain int, f func(worker int, rows []int32, end int)) {
	w.each(func(worker int) {
		first, end := w.share(worker, grains)
		if first == end {
			return
		}
		picked := make([]int32, min(stretch, len(places)))
		w.stretches(0, len(places), func(from, to int) {
			rows := simd.SelectRange(picked, places[from:to], int64(first*grain), int64(end*grain-1), false)
			for i := range rows {
				rows[i] += int32(from)
			}
			f(worker, rows, end*grain)
		})
	})
}

// fillSlots indexes all rows in an empty table with open addressing. It replaces the tag of each row, which is 32 bits
// of its hash, by the first row that equals it.
func (w *work) fillSlots(slots []uint64, tags []int32, equal func(a, b int) bool) {
	homes, mask := memory.Make[int32](w.arena, len(tags)), len(slots)-1
	defer memory.Free(w.arena, homes)
	w.byRows(func(_, from, to int) {
		for row := from; row < to; row++ {
			homes[row] = tags[row] & int32(mask)
		}
	})
	// settle reports whether the row found its slot before the end.
	settle := func(row, end int) bool {
		tag := uint64(uint32(tags[row]))
		for at := int(homes[row]); at < end; at++ {
			slot := &slots[at&mask]
			if *slot == 0 {
				*slot, tags[row] = tag<<32|uint64(row+1), int32(row)
				return true
			} else if first := int(uint32(*slot)) - 1; *slot>>32 == tag && equal(first, row) {
				tags[row] = int32(first)
				return true
			}
		}
		return false
	}
	overflow := make([][]int32, w.Size)
	byPlaces(w, homes, len(slots), 1, func(worker int, rows []int32, end int) {
		for group := range slices.Chunk(rows, lookAhead) {
			var loaded uint64
			for _, row := range group {
				loaded |= slots[homes[row]]
			}
			keep(loaded)
			for _, row := range group {
				if !settle(int(row), end) {
					overflow[worker] = append(overflow[worker], row)
				}
			}
		}
	})
	for _, row := range slices.Concat(overflow...) {
		settle(int(row), 2*len(slots))
	}
}

// DealOut is vector.DealOut, done by a pool.
func (t WorkerPool) DealOut(arena *memory.Arena, places, starts, order []int32) error {
	w := t.start(arena, len(places))
	if w.Size == 1 {
		vector.DealOut(places, starts, order)
		return nil
	}
	next := starts[1:]
	byPlaces(w, places, len(next), 1, func(_ int, rows []int32, _ int) {
		for _, row := range rows {
			next[places[row]]++
		}
	})
	total := int32(0)
	for p, count := range next {
		next[p], total = total, total+count
	}
	byPlaces(w, places, len(next), 1, func(_ int, rows []int32, _ int) {
		for _, row := range rows {
			order[next[places[row]]] = row
			next[places[row]]++
		}
	})
	return w.err
}

// Invert writes to rows, at each of some distinct places, the position of that place.
func (t WorkerPool) Invert(arena *memory.Arena, places, rows []int32) error {
	w := t.start(arena, len(places))
	w.byRows(func(_, from, to int) {
		for i, place := range places[from:to] {
			rows[place] = int32(from + i)
		}
	})
	return w.err
}
