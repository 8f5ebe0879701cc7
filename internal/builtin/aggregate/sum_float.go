package aggregate

import (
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
	arena  *memory.Arena
	mean   bool
	totals []floatTotal
}

func (s *floatSum) StateType() types.Type {
	if s.mean {
		return withCount(types.Double)
	}
	return types.Double
}

func (s *floatSum) Resize(groups int) { s.totals = memory.Extend(s.arena, s.totals, groups) }

func (s *floatSum) Update(groups []int32, args []*vector.Vector) error {
	totals, nulls := s.totals, args[0].Nulls
	for i, value := range vector.Values[float64](args[0])[:len(groups)] {
		if nulls == nil || !nulls[i] {
			total := &totals[groups[i]]
			total.sum += value
			total.count++
		}
	}
	return nil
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
