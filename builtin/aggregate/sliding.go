package aggregate

import (
	"github.com/flint/flint/internal/vector"
)

// runningTotals returns, for each row and for the end, the sum and the count of the values before it. It reports false
// unless they are whole numbers whose magnitudes add up to less than 2^53, so that no sum of them rounds or overflows.
func runningTotals[T int64 | float64](scratch []exactTotal, values []T, nulls []bool) ([]exactTotal, bool) {
	totals := vector.Sized(scratch, len(values)+1)
	totals[0] = exactTotal{}
	most := T((1 << 53) / int64(len(totals)))
	var total exactTotal
	for i, value := range values {
		if nulls == nil || !nulls[i] {
			if isSmall := -most < value && value < most; !isSmall || T(int64(value)) != value {
				return totals, false
			}
			total.sum += int64(value)
			total.count++
		}
		totals[i+1] = total
	}
	return totals, true
}

func (t exactTotal) minus(earlier exactTotal) exactTotal {
	return exactTotal{t.sum - earlier.sum, t.count - earlier.count}
}

// SetRanges implements builtin.SlidingAccumulator.
func (s *exactSum) SetRanges(args []*vector.Vector, starts, ends []int32) (ok bool) {
	v := args[0].Narrowed(s.narrow)
	if v.Layout() == vector.Int128 && v.Encoding != vector.Narrow {
		return false
	}
	s.running, ok = runningTotals(s.running, v.Integers(&s.wide), v.Nulls)
	for group := 0; ok && group < len(starts); group++ {
		s.totals[group] = s.running[ends[group]].minus(s.running[starts[group]])
	}
	return ok
}

// SetRanges implements builtin.SlidingAccumulator. It serves the mean of integers, which is taken in doubles.
func (s *floatSum) SetRanges(args []*vector.Vector, starts, ends []int32) (ok bool) {
	s.running, ok = runningTotals(s.running, vector.Values[float64](args[0]), args[0].Nulls)
	for group := 0; ok && group < len(starts); group++ {
		total := s.running[ends[group]].minus(s.running[starts[group]])
		s.totals[group] = floatTotal{float64(total.sum), total.count}
	}
	return ok
}
