package join

import (
	"math"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// hasExactWords reports whether different values of a type get different words from sorting.Prefixes.
func hasExactWords(t types.Type) bool {
	layout := vector.LayoutOf(t)
	return layout.IsInteger() || t.IsFloating() || t == types.Boolean
}

// ranking gives words to values that do not fit one, by their places among those of a table. The kth distinct value
// has the word 2k+1, and anything between it and the one before has 2k.
type ranking struct {
	values *vector.Vector
	// distinct has a row for each value other than NULL, in ascending order.
	distinct []int32
}

// newRanking also writes the word of each value.
func newRanking(arena *memory.Arena, values *vector.Vector, order sorting.Order, words []uint64) *ranking {
	sorter := sorting.Sorter{Arena: arena}
	defer sorter.Free()
	sorted := sorter.Sort([]*vector.Vector{values}, sorting.Ascending(1), len(words))
	distinct := memory.Make[int32](arena, len(words))[:0]
	for i, row := range sorted {
		if stopsAt(i, arena) {
			break
		}
		if values.IsNull(int(row)) {
			words[row] = nullWord(order)
			continue
		}
		if len(distinct) == 0 || vector.Compare(values, int(distinct[len(distinct)-1]), values, int(row)) != 0 {
			distinct = append(distinct, row)
		}
		words[row] = 2*uint64(len(distinct)) - 1
	}
	return &ranking{values: values, distinct: distinct}
}

func nullWord(order sorting.Order) uint64 {
	if order.NullsFirst {
		return 0
	}
	return math.MaxUint64
}

// wordOf returns the word for a row of any vector of the same type.
func (r *ranking) wordOf(v *vector.Vector, row int, order sorting.Order) uint64 {
	if v.IsNull(row) {
		return nullWord(order)
	}
	below, found := slices.BinarySearchFunc(r.distinct, row, func(own int32, row int) int {
		return vector.Compare(r.values, int(own), v, row)
	})
	return uint64(2*below + vector.OneIf(found))
}
