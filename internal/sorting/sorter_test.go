package sorting_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/vector/vectortest"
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
