package statistics

import (
	"container/heap"
	"math/bits"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
)

// rankedRows numbers the distinct values of a column in ascending order, and follows a frame over its rows.
type rankedRows struct {
	arena                   *memory.Arena
	values, weights, filter *vector.Vector
	// ranks has the number of each row's value, and rowOf a row for each number.
	ranks, rowOf []int32
	// order is the rows by value, and firsts where in it each number's rows begin, or some that the frame has left.
	order, firsts []int32
	start, end    int32
	// isIncomplete is set if the work was abandoned. The frame then moves no more.
	isIncomplete bool
}

func (b *bag) rankRows(args []*vector.Vector, filter *vector.Vector, n int, arena *memory.Arena) *rankedRows {
	r := &rankedRows{arena: arena, values: args[b.columns[0]], filter: filter}
	if b.weight > 0 {
		r.weights = args[b.weight]
	}
	r.ranks = memory.Make[int32](arena, n)
	r.rowOf = memory.Make[int32](arena, n)[:0]
	r.firsts = memory.Make[int32](arena, n)[:0]
	if n == 0 {
		return r
	}
	sorter := sorting.Sorter{Arena: arena}
	r.order = sorter.Sort([]*vector.Vector{r.values}, sorting.Ascending(1), n)
	for i, row := range r.order {
		if i%longStretch == 0 && arena.IsAbandoned() {
			r.isIncomplete = true
			break
		}
		if i == 0 || vector.Compare(r.values, int(row), r.values, int(r.rowOf[len(r.rowOf)-1])) != 0 {
			r.rowOf = append(r.rowOf, row)
			r.firsts = append(r.firsts, int32(i))
		}
		r.ranks[row] = int32(len(r.rowOf) - 1)
	}
	return r
}

// firstInFrame returns the first row of the frame that has a rank. Equal values may differ, as 0 and -0 do.
func (r *rankedRows) firstInFrame(rank int) int {
	for ; ; r.firsts[rank]++ {
		if row := r.order[r.firsts[rank]]; row >= r.start && r.weight(int(row)) > 0 {
			return int(row)
		}
	}
}

// weight returns for how many rows one counts.
func (r *rankedRows) weight(row int) int64 {
	switch {
	case r.values.IsNull(row), r.filter != nil && (r.filter.IsNull(row) || !r.filter.Bool(row)):
		return 0
	case r.weights == nil:
		return 1
	case r.weights.IsNull(row):
		return 0
	}
	return r.weights.Integer(row)
}

// move passes each row that leaves the frame to change, with a negative weight, and then each that enters it.
func (r *rankedRows) move(start, end int32, change func(row int32, weight int64)) error {
	if r.isIncomplete {
		return nil
	}
	for row := r.start; row < min(start, r.end); row++ {
		if weight := r.weight(int(row)); weight > 0 {
			change(row, -weight)
		}
	}
	for row := max(start, r.end); row < end; row++ {
		if row%longStretch == longStretch-1 && r.arena.IsAbandoned() {
			r.isIncomplete = true
			break
		}
		if weight := r.weight(int(row)); weight < 0 {
			return negativeFrequency(weight)
		} else if weight > 0 {
			change(row, weight)
		}
	}
	r.start, r.end = start, end
	return nil
}

// percentileFrame counts the rows of each rank in a Fenwick tree.
type percentileFrame struct {
	*rankedRows
	bag     *percentileBag
	ranking ranking
	tree    []int64
}

func (a *percentileBag) NewFrame(args []*vector.Vector, filter *vector.Vector, n int, arena *memory.Arena) builtin.Frame {
	f := &percentileFrame{rankedRows: a.rankRows(args, filter, n, arena), bag: a}
	f.tree = memory.Zeroed[int64](arena, len(f.rowOf))
	f.ranking = ranking{values: f.values, find: f.find}
	return f
}

func (f *percentileFrame) MoveTo(start, end int32, out *vector.Vector) error {
	if err := f.move(start, end, f.change); err != nil {
		return err
	}
	f.bag.appendResult(&f.ranking, out)
	return nil
}

func (f *percentileFrame) change(row int32, weight int64) {
	f.ranking.size += weight
	for at := int(f.ranks[row]); at < len(f.tree); at |= at + 1 {
		f.tree[at] += weight
	}
}

func (f *percentileFrame) find(place int64) int {
	rank := 0
	for step := 1 << bits.Len(uint(len(f.tree))); step > 0; step /= 2 {
		if rank+step <= len(f.tree) && f.tree[rank+step-1] < place {
			rank += step
			place -= f.tree[rank-1]
		}
	}
	return f.firstInFrame(rank)
}

// modeFrame keeps the ranks that are in the frame in a heap, with the mode on top.
type modeFrame struct {
	*rankedRows
	bag *modeBag
	// For each rank: how many rows have it, and where it is in present.
	counts, places []int32
	present        []int32
	mask           uint32
}

func (m *modeBag) NewFrame(args []*vector.Vector, filter *vector.Vector, n int, arena *memory.Arena) builtin.Frame {
	f := &modeFrame{rankedRows: m.rankRows(args, filter, n, arena), bag: m}
	f.counts = memory.Zeroed[int32](arena, len(f.rowOf))
	f.places = memory.Make[int32](arena, len(f.rowOf))
	f.present = memory.Make[int32](arena, len(f.rowOf))[:0]
	return f
}

func (f *modeFrame) MoveTo(start, end int32, out *vector.Vector) error {
	if err := f.move(start, end, f.change); err != nil {
		return err
	}
	if len(f.present) == 0 {
		out.AppendNulls(1)
		return nil
	}
	if mask := slotMask(len(f.present)); mask != f.mask && !f.bag.isOrdered {
		f.mask = mask
		heap.Init(f)
	}
	out.AppendRow(f.values, f.firstInFrame(int(f.present[0])))
	return nil
}

func (f *modeFrame) change(row int32, weight int64) {
	rank := f.ranks[row]
	if f.counts[rank] == 0 {
		f.places[rank] = int32(len(f.present))
		f.present = append(f.present, rank)
	}
	f.counts[rank] += int32(weight)
	if f.counts[rank] == 0 {
		heap.Remove(f, int(f.places[rank]))
	} else {
		heap.Fix(f, int(f.places[rank]))
	}
}

func (f *modeFrame) Len() int { return len(f.present) }

func (f *modeFrame) Less(i, j int) bool {
	a, b := f.present[i], f.present[j]
	if f.counts[a] != f.counts[b] {
		return f.counts[a] > f.counts[b]
	}
	return f.bag.winsTie(f.values, f.rowOf[a], f.rowOf[b], f.mask)
}

func (f *modeFrame) Swap(i, j int) {
	f.present[i], f.present[j] = f.present[j], f.present[i]
	f.places[f.present[i]] = int32(i)
	f.places[f.present[j]] = int32(j)
}

// Push is never called: change appends a rank itself, which saves boxing it.
func (f *modeFrame) Push(any) {}

func (f *modeFrame) Pop() any {
	f.present = f.present[:len(f.present)-1]
	return nil
}
