package sorting_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/vector/vectortest"
	"github.com/flint/flint/types"
)

func TestSorterAgreesWithAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.SampledFrom([]int{1, 7, 400}).Draw(t, "rows")
		var columns []*vector.Vector
		var orders []sorting.Order
		for range rapid.IntRange(1, 3).Draw(t, "keys") {
			columns = append(columns, vectortest.Vector(t, vectortest.Type(t), n))
			orders = append(orders, sorting.Order{Descending: rapid.Bool().Draw(t, "descending"), NullsFirst: rapid.Bool().Draw(t, "nulls first")})
		}
		want := slices.Clone(vector.Sequence(n))
		slices.SortStableFunc(want, func(a, b int32) int { return sorting.Compare(orders, columns, int(a), columns, int(b)) })
		if got := new(sorting.Sorter).Sort(columns, orders, n); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// The seed is fixed, unless -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestSeveralIntegerKeys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 200
		var columns []*vector.Vector
		var orders []sorting.Order
		for range rapid.IntRange(2, 4).Draw(t, "keys") {
			most := rapid.SampledFrom([]int64{0, 3, 1 << 20, 1 << 40, math.MaxInt64}).Draw(t, "most")
			pool := rapid.SliceOfN(rapid.Int64Range(^most, most), 1, 9).Draw(t, "pool")
			column := vector.New(types.BigInt)
			for _, value := range rapid.SliceOfN(rapid.SampledFrom(pool), n, n).Draw(t, "values") {
				vector.AppendValue(column, value)
			}
			columns = append(columns, column)
			orders = append(orders, sorting.Order{Descending: rapid.Bool().Draw(t, "descending")})
		}
		want := slices.Clone(vector.Sequence(n))
		slices.SortStableFunc(want, func(a, b int32) int { return sorting.Compare(orders, columns, int(a), columns, int(b)) })
		if got := new(sorting.Sorter).Sort(columns, orders, n); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
