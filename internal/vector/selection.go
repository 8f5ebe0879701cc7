package vector

import "github.com/flint/flint/internal/simd"

const tableLen = 1 << 14

// These never change, so every caller can share them.
var (
	zeros    [tableLen]int32
	sequence = count(tableLen)
)

func count(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Sequence returns the rows 0 to n-1. The caller must not change them.
func Sequence(n int) []int32 {
	if n > tableLen {
		return count(n)
	}
	return sequence[:n:n]
}

// Zeros returns n zeros. The caller must not change them.
func Zeros(n int) []int32 {
	if n > tableLen {
		return make([]int32, n)
	}
	return zeros[:n:n]
}

// Sized returns scratch with length n and arbitrary contents, reallocated if it is too small.
func Sized[T any](scratch []T, n int) []T {
	if cap(scratch) < n {
		return make([]T, n, max(n, 2*cap(scratch)))
	}
	return scratch[:n]
}

// OneIf returns 1 or 0. It compiles to no branch, so a selection loop can write each row and then advance by it.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Difference writes to out the rows that are not in removed, and returns them. Both lists ascend, removed is a subset
// of rows, and out may be rows itself.
func Difference(out, rows, removed []int32) []int32 {
	out = Sized(out, len(rows))
	kept, next := 0, 0
	var isRemoved [1 << 12]bool
	if last := len(rows) - 1; last >= 0 && int(rows[last]) < len(isRemoved) {
		for _, row := range removed {
			isRemoved[row] = true
		}
		if int(rows[last]) == last {
			return simd.SelectFlags(out, isRemoved[:len(rows)], false)
		}
		for _, row := range rows {
			out[kept] = row
			kept += OneIf(!isRemoved[row])
		}
		return out[:kept]
	}
	for i, row := range rows {
		if next == len(removed) {
			kept += copy(out[kept:], rows[i:])
			break
		}
		hit := OneIf(removed[next] == row)
		out[kept] = row
		kept += 1 - hit
		next += hit
	}
	return out[:kept]
}

// DealOut writes to order the positions of the places, sorted by place. starts, which must be zeros, gets where in
// order each place begins, and then the end.
func DealOut(places, starts, order []int32) {
	for _, p := range places {
		starts[p+1]++
	}
	// Until the rows are dealt out, starts[p+1] is where the next row of p goes.
	total := int32(0)
	for p := 1; p < len(starts); p++ {
		starts[p], total = total, total+starts[p]
	}
	for row, p := range places {
		order[starts[p+1]] = int32(row)
		starts[p+1]++
	}
}
