package aggregate

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// callState is the states of one aggregate call, for all groups.
type callState struct {
	builtin.Accumulator
	callOperands
	result types.Type
	// column is the position of the result in the output.
	column int
	// growing is the accumulator, if its states may be long.
	growing builtin.GrowingAccumulator
	// distinct is set for a DISTINCT call.
	distinct *distinctValues

	picked, flat, ready []*vector.Vector
	// The rows that pass the filter are gathered in filtered, and their groups in kept.
	filtered   []*vector.Vector
	condition  *vector.Vector
	rows, kept []int32
}

// update adds rows of operands to their groups.
func (s *callState) update(batch *vector.Batch, groups []int32) error {
	s.picked = operator.Pick(s.picked, batch, s.args)
	if s.filter != noFilter {
		groups = s.keepPassing(batch.Columns[s.filter].Flat(s.condition), groups)
	}
	if len(groups) == 0 {
		return nil
	}
	if s.distinct != nil {
		return s.distinct.add(groups, s.picked)
	}
	return s.accumulate(groups, s.picked)
}

// keepPassing leaves in picked the rows for which a condition is true, and returns their groups.
func (s *callState) keepPassing(condition *vector.Vector, groups []int32) []int32 {
	s.rows = append(s.rows[:0], vector.Sequence(len(groups))...)
	s.rows = simd.SelectFlags(s.rows, vector.Values[bool](condition)[:len(groups)], true)
	if condition.Nulls != nil {
		s.rows = slices.DeleteFunc(s.rows, func(row int32) bool { return condition.Nulls[row] })
	}
	if len(s.rows) == len(groups) {
		return groups
	}
	for i, arg := range s.picked {
		s.filtered[i].Gather(arg, s.rows)
		s.picked[i] = s.filtered[i]
	}
	s.kept = operator.RowsAt(s.kept, groups, s.rows)
	return s.kept
}

func (s *callState) accumulate(groups []int32, args []*vector.Vector) error {
	s.ready = s.ready[:0]
	for i, arg := range args {
		if arg.Encoding != vector.Narrow || !s.Function.TakesNarrow {
			arg = arg.Flat(s.flat[i])
		}
		s.ready = append(s.ready, arg)
	}
	return s.Update(groups, s.ready)
}
