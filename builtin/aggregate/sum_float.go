package aggregate

import (
	"math"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

type floatTotal struct {
	sum   float64
	count int64
}

// floatSum is sum or avg of doubles.
type floatSum struct {
	arena   *memory.Arena
	mean    bool
	totals  []floatTotal
	noNulls []bool
	running []exactTotal
}

func (s *floatSum) StateType() types.Type {
	if s.mean {
		return withCount(types.Double)
	}
	return types.Double
}

func (s *floatSum) Resize(groups int) { s.totals = memory.Extend(s.arena, s.totals, groups) }

func (s *floatSum) Update(groups []int32, args []*vector.Vector) error {
	totals, values, nulls := s.totals, vector.Values[float64](args[0])[:len(groups)], args[0].Nulls
	if nulls == nil {
		s.noNulls = memory.Extend(s.arena, s.noNulls, len(groups))
		nulls = s.noNulls
	}
	nulls = nulls[:len(values)]
	if len(totals) == 1 {
		total := totals[0]
		for i, value := range values {
			total = total.plus(value, nulls[i])
		}
		totals[0] = total
		return nil
	}
	for i, group := range groups {
		totals[group] = totals[group].plus(values[i], nulls[i])
	}
	return nil
}

// plus adds 0 for a NULL, which costs less than a branch that is hard to foresee.
func (t floatTotal) plus(value float64, null bool) floatTotal {
	present := uint64(vector.OneIf(!null))
	return floatTotal{t.sum + math.Float64frombits(math.Float64bits(value)&-present), t.count + int64(present)}
}

func (s *floatSum) Merge(groups []int32, states *vector.Vector) error {
	if !s.mean {
		return s.Update(groups, []*vector.Vector{states})
	}
	sums, counts := vector.Values[float64](states.Children[0]), vector.Values[int64](states.Children[1])
	for i, group := range groups {
		s.totals[group].sum += sums[i]
		s.totals[group].count += counts[i]
	}
	return nil
}

func (s *floatSum) State(from, to int, out *vector.Vector) error {
	if !s.mean {
		return s.Final(from, to, out)
	}
	out.Reset(to - from)
	sums, counts := vector.Values[float64](out.Children[0]), vector.Values[int64](out.Children[1])
	for i, total := range s.totals[from:to] {
		sums[i], counts[i] = total.sum, total.count
	}
	return nil
}

func (s *floatSum) Final(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	results := vector.Values[float64](out)
	for i, total := range s.totals[from:to] {
		results[i] = total.sum
		if total.count == 0 {
			out.SetNull(i)
		} else if s.mean {
			results[i] /= float64(total.count)
		}
	}
	return nil
}
