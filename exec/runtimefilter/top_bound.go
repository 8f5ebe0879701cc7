package runtimefilter

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// TopBound tells a scan which rows can no longer reach the top-n above it. It holds a prefix of the first key, as
// sorting.Prefixes gives it, that enough rows have already matched or beaten.
type TopBound struct {
	Column logical.Column
	order  sorting.Order
	worst  atomic.Uint64
}

// NewTopBound returns a bound that every row passes.
func NewTopBound(column logical.Column, order sorting.Order) *TopBound {
	b := &TopBound{Column: column, order: order}
	b.worst.Store(math.MaxUint64)
	return b
}

// Excludes reports whether a prefix can no longer reach the top-n.
func (b *TopBound) Excludes(word uint64) bool { return word > b.worst.Load() }

// Lower says that enough rows have matched or beaten a prefix.
func (b *TopBound) Lower(word uint64) {
	for old := b.worst.Load(); word < old && !b.worst.CompareAndSwap(old, word); {
		old = b.worst.Load()
	}
}

// best returns a prefix that no row of a split beats.
func (b *TopBound) best(split format.Split, prefixes *sorting.Prefixes) uint64 {
	bounds := format.BoundsOf(split, types.Field{Name: b.Column.Name, Type: b.Column.Type})
	edge := bounds.Min
	if b.order.Descending {
		edge = bounds.Max
	}
	if edge == nil || edge.IsNull(bounds.At) || b.order.NullsFirst && !bounds.NoNulls {
		return 0
	}
	value := vector.New(edge.Type)
	value.AppendRow(edge, bounds.At)
	return prefixes.Of(value, b.order)[0]
}

// BestFirst sorts splits so that the bound falls early, and returns the best prefix of each.
func (b *TopBound) BestFirst(splits []format.Split) []uint64 {
	var prefixes sorting.Prefixes
	words := make([]uint64, len(splits))
	order := slices.Clone(vector.Sequence(len(splits)))
	for i, split := range splits {
		words[i] = b.best(split, &prefixes)
	}
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(words[i], words[j]) })
	unsorted := slices.Clone(splits)
	for i, from := range order {
		splits[i] = unsorted[from]
	}
	slices.Sort(words)
	return words
}

// Tester returns a test of the column, for one goroutine.
func (b *TopBound) Tester(arena *memory.Arena) func(*vector.Batch) ([]int32, error) {
	var prefixes sorting.Prefixes
	var rows []int32
	flat := vector.NewIn(arena, b.Column.Type)
	return func(batch *vector.Batch) ([]int32, error) {
		rows = prefixes.SelectUpTo(rows, batch.Columns[0].Flat(flat), b.order, b.worst.Load())
		return rows, nil
	}
}
