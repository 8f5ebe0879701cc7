package aggregate

import (
	"slices"

	"github.com/flint/flint/internal/vector"
)

// running adds rows to the first of some states, and after each of counts, copies it to the next one.
func running[T any](states []T, counts []int32, add func(row int)) {
	row := 0
	for i, count := range counts {
		for ; row < int(count); row++ {
			add(row)
		}
		states[i+1] = states[0]
	}
}

// Run implements builtin.RunningAccumulator.
func (c *counter) Run(args []*vector.Vector, counts []int32, out *vector.Vector) error {
	c.Resize(len(counts) + 1)
	defer c.Resize(1)
	running(c.counts, counts, func(row int) {
		c.counts[0] += int64(vector.OneIf(!slices.ContainsFunc(args, func(arg *vector.Vector) bool { return arg.IsNull(row) })))
	})
	return c.Final(1, len(c.counts), out)
}

// Run implements builtin.RunningAccumulator.
func (s *floatSum) Run(args []*vector.Vector, counts []int32, out *vector.Vector) error {
	s.Resize(len(counts) + 1)
	defer s.Resize(1)
	values, nulls := vector.Values[float64](args[0]), args[0].Nulls
	running(s.totals, counts, func(row int) {
		if nulls == nil || !nulls[row] {
			s.totals[0] = floatTotal{s.totals[0].sum + values[row], s.totals[0].count + 1}
		}
	})
	return s.Final(1, len(s.totals), out)
}

// Run implements builtin.RunningAccumulator. Exact sums may be regrouped, so each stretch of rows is summed on its own,
// and then gets the sum of those before it.
func (s *exactSum) Run(args []*vector.Vector, counts []int32, out *vector.Vector) error {
	s.Resize(len(counts) + 1)
	defer s.Resize(1)
	s.stretches = s.stretches[:0]
	for i, count := range counts {
		for len(s.stretches) < int(count) {
			s.stretches = append(s.stretches, int32(i+1))
		}
	}
	if err := s.Update(s.stretches, args); err != nil {
		return err
	}
	for i := range counts {
		s.add(int32(i+1), s.sum(i), s.totals[i].count)
	}
	if s.totals[0] = s.totals[len(counts)]; len(s.excess) > 0 {
		s.excess[0] = s.excess[len(counts)]
	}
	return s.Final(1, len(s.totals), out)
}
