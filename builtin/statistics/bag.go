package statistics

import (
	"errors"
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// bag is an accumulator that keeps rows, in the order in which they came. It skips those whose first column is NULL.
type bag struct {
	arena *memory.Arena
	// columns are the positions of the arguments that are kept, and weight that of the one that counts a row, or 0.
	columns []int
	weight  int
	// finish appends a group's result to out. It must not change the entries.
	finish func(b *bag, entries []int32, out *vector.Vector) error
	// distinct is set if equal values of a group share an entry, whose number is their id in it.
	distinct *keys.Table
	// mayRepeat lets equal values have entries of their own, once it shows that few are equal among those offered.
	mayRepeat, repeats bool
	offered            int

	// kept has a struct per entry: the columns, and then how many rows the entry stands for.
	kept *vector.Vector
	// groupOf has the group of each entry. While starts is not empty, those of group g are order[starts[g]:starts[g+1]].
	groupOf, starts, order []int32
	groupCount             int

	batch, owners, picked *vector.Vector
	rows, groups          []int32
}

// newBag keeps the arguments at the given positions.
func newBag(call *builtin.Call, arena *memory.Arena, finish func(*bag, []int32, *vector.Vector) error, kept ...int) *bag {
	b := &bag{arena: arena, finish: finish, columns: kept, owners: vector.New(types.Int)}
	var columns []types.Type
	for _, position := range b.columns {
		columns = append(columns, call.Args[position].Type)
	}
	entry := structOf(append(columns, types.BigInt)...)
	b.kept, b.batch, b.picked = vector.NewIn(arena, entry), vector.NewIn(arena, entry), vector.NewIn(arena, entry)
	return b
}

// tallying makes equal values share an entry.
func (b *bag) tallying() *bag {
	b.distinct = keys.NewReservedTable(b.arena, []types.Type{types.Int, b.values().Type})
	return b
}

func (b *bag) values() *vector.Vector { return b.kept.Children[0] }

func counts(entries *vector.Vector) []int64 {
	return vector.Values[int64](entries.Children[len(entries.Children)-1])
}

func (b *bag) StateType() types.Type { return types.Array(b.kept.Type) }

func (b *bag) Resize(groups int) {
	if b.groupCount, b.starts = groups, b.starts[:0]; groups == 0 {
		b.kept.Reset(0)
		if b.groupOf, b.repeats, b.offered = b.groupOf[:0], false, 0; b.distinct != nil {
			b.distinct.Reset()
		}
	}
}

func (b *bag) Update(groups []int32, args []*vector.Vector) error {
	b.batch.Reset(len(groups))
	for i, position := range b.columns {
		b.batch.Children[i].Reference(args[position])
	}
	b.rows, b.groups = b.rows[:0], b.groups[:0]
	weights := counts(b.batch)
	if values := b.batch.Children[0]; b.weight == 0 {
		vector.Fill(weights, 1)
		if b.rows = append(b.rows, vector.Sequence(len(groups))...); values.Nulls != nil {
			b.rows = simd.SelectFlags(b.rows, values.Nulls[:len(groups)], false)
		}
		b.groups = vector.Sized(b.groups, len(b.rows))
		simd.Gather(b.groups, groups, b.rows)
		b.add(b.batch)
		return nil
	}
	for row, group := range groups {
		if b.batch.Children[0].IsNull(row) || args[b.weight].IsNull(row) {
			continue
		}
		if weights[row] = args[b.weight].Integer(row); weights[row] < 0 {
			return negativeFrequency(weights[row])
		} else if weights[row] > 0 {
			b.rows, b.groups = append(b.rows, int32(row)), append(b.groups, group)
		}
	}
	b.add(b.batch)
	return nil
}

func negativeFrequency(weight int64) error {
	return types.ErrorClass("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION").Errorf("a frequency cannot be %d", weight)
}

func (b *bag) Merge(groups []int32, states *vector.Vector) error {
	// One state may hold millions of entries. They go in pieces, which stay in cache, into room that is made once.
	const mergedAtOnce = 1 << 12
	if b.rows, b.groups = b.rows[:0], b.groups[:0]; b.distinct == nil || b.mayRepeat {
		entries := 0
		for row := range groups {
			from, to := kernel.Range(states, row)
			entries += to - from
		}
		for _, column := range b.kept.Children {
			column.Reserve(entries)
		}
	}
	for row, group := range groups {
		for at, to := kernel.Range(states, row); at < to; at++ {
			if b.rows, b.groups = append(b.rows, int32(at)), append(b.groups, group); len(b.rows) == mergedAtOnce {
				b.add(states.Children[0])
				b.rows, b.groups = b.rows[:0], b.groups[:0]
				if b.arena.IsAbandoned() {
					return nil
				}
			}
		}
	}
	b.add(states.Children[0])
	return nil
}

// add adds the entries at b.rows to b.groups.
func (b *bag) add(entries *vector.Vector) {
	const trialEntries = 1 << 14
	b.repeats = b.repeats || b.mayRepeat && b.kept.Len() > trialEntries && 2*b.kept.Len() > b.offered
	if b.offered += len(b.rows); len(b.rows) == 0 {
		return
	} else if b.distinct == nil || b.repeats {
		b.link(entries, b.rows, b.groups)
		return
	}
	b.picked.Gather(entries, b.rows)
	vector.Borrow(b.owners, b.groups)
	ids := b.distinct.Insert([]*vector.Vector{b.owners, b.picked.Children[0]}, len(b.rows))
	known, added := b.kept.Len(), 0
	for i, id := range ids {
		if int(id) == known+added {
			b.rows[added], b.groups[added] = b.rows[i], b.groups[i]
			added++
		}
	}
	b.link(entries, b.rows[:added], b.groups[:added])
	totals := counts(b.kept)
	clear(totals[known:])
	for i, count := range counts(b.picked) {
		totals[ids[i]] += count
	}
}

func (b *bag) link(entries *vector.Vector, rows, groups []int32) {
	first := b.kept.Len()
	b.kept.Append(entries, rows)
	b.groupOf, b.starts = memory.Resize(b.arena, b.groupOf, b.kept.Len()), b.starts[:0]
	copy(b.groupOf[first:], groups)
}

func (b *bag) orderByGroup() {
	if len(b.starts) == 0 {
		b.starts = memory.Extend(b.arena, b.starts, b.groupCount+1)
		b.order = memory.Resize(b.arena, b.order[:0], len(b.groupOf))
		vector.DealOut(b.groupOf, b.starts, b.order)
	}
}

func (b *bag) KeepsRows() bool { return true }

func (b *bag) Size(from, to int) int64 {
	b.orderByGroup()
	entries := b.order[b.starts[from]:b.starts[to]]
	size := int64((to - from) * vector.Spans.Width())
	for _, column := range b.kept.Children {
		if column.Layout() < vector.Views || column.Layout() == vector.Views && len(column.Buffers) == 0 {
			size += int64(len(entries) * column.Layout().Width())
			continue
		}
		values := vector.Batch{Columns: []*vector.Vector{column}}
		for _, entry := range entries {
			size += values.CopiedSize(int(entry), int(entry)+1, math.MaxInt64)
		}
	}
	return size
}

// Tally is for a bag of one column.
func (b *bag) Tally() (groups []int32, values, counts *vector.Vector) {
	return b.groupOf, b.values(), b.kept.Children[1]
}

func (b *bag) State(from, to int, out *vector.Vector) error {
	return b.each(from, to, out, func(b *bag, entries []int32, out *vector.Vector) error {
		appendArray(out, b.kept, entries)
		return nil
	})
}

func (b *bag) Final(from, to int, out *vector.Vector) error { return b.each(from, to, out, b.finish) }

func (b *bag) each(from, to int, out *vector.Vector, write func(*bag, []int32, *vector.Vector) error) error {
	out.Reset(0)
	b.orderByGroup()
	for group := from; group < to; group++ {
		if err := write(b, b.order[b.starts[group]:b.starts[group+1]], out); errors.Is(err, kernel.ErrNull) {
			out.AppendNulls(1)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// beginArray appends an array whose elements are the next ones to be appended to the child of out.
func beginArray(out *vector.Vector, size int) {
	vector.AppendValue(out, vector.Span{Offset: int32(out.Children[0].Len()), Len: int32(size)})
}

func appendArray(out, elements *vector.Vector, rows []int32) {
	beginArray(out, len(rows))
	out.Children[0].Append(elements, rows)
}

// isTrue reports whether a call has the constant true at a position.
func isTrue(call *builtin.Call, position int) bool {
	value := declare.Constant(call, position, types.Boolean)
	return value != nil && value.Bool(0)
}

// sortOrder compares rows of a column by the WITHIN GROUP key at a position.
func sortOrder(call *builtin.Call, position int) func(v *vector.Vector, i, j int32) int {
	descending, nullsFirst := isTrue(call, position+1), isTrue(call, position+2)
	return func(v *vector.Vector, i, j int32) int {
		order, flipped := vector.Compare(v, int(i), v, int(j)), descending
		if v.IsNull(int(i)) || v.IsNull(int(j)) {
			flipped = !nullsFirst
		}
		if flipped {
			return -order
		}
		return order
	}
}
