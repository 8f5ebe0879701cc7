package memory

import "testing"

func TestTheSlabsIdleLongestMakeWay(t *testing.T) {
	const small, large, limit = 64 << 10, 2 << 20, 8 << 20
	budget := NewBudget(limit)
	defer budget.Close()
	arena := budget.NewArena("a query")
	for range limit / small {
		arena.Bytes(small)
	}
	arena.Release()
	for _, size := range []int{large, 2 * large} {
		arena.Bytes(size)
		arena.Release()
	}
	for size, want := range map[int]int{small: (limit - 3*large) / small, large: 1, 2 * large: 1} {
		if got := len(budget.idle[sizeClass(size)]); got != want {
			t.Errorf("%d slabs of %d bytes are idle, want %d", got, size, want)
		}
	}
}
