package aggregate

import (
	"math"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// A score is an integer that a greater value never has less of. So values need comparing only if their scores are equal.

// hasScores reports whether a type is a number, or a struct that starts with one.
func hasScores(t types.Type) bool {
	if t.Kind() == types.KindStruct && len(t.Fields()) > 0 {
		t = t.Fields()[0].Type
	}
	layout := vector.LayoutOf(t)
	return layout < vector.Views && layout != vector.Intervals
}

// scorer has the scratch space for the scores of a batch.
type scorer struct{ scores, wide []int64 }

// of returns the scores of a flat vector, as a loan, and whether equal ones mean equal values.
func (s *scorer) of(v *vector.Vector) (_ []int64, exact bool) {
	exact = v.Layout() < vector.Int128
	if v.Layout() == vector.Fields {
		v = v.Children[0]
	}
	s.scores = vector.Sized(s.scores, v.Len())
	scores := s.scores
	//exhaustive:ignore hasScores leaves only integers for the default
	switch v.Layout() {
	case vector.Bool:
		for i, value := range vector.Values[bool](v) {
			scores[i] = int64(vector.OneIf(value))
		}
	case vector.Float32, vector.Float64:
		for i := range scores {
			scores[i] = int64(vector.OrderedFloat(v.Floating(i)) ^ 1<<63)
		}
	case vector.Int128:
		for i, value := range vector.Values[decimal.Int128](v) {
			scores[i] = int64(value.Lo)
			if !value.FitsInt64() {
				scores[i] = value.Hi>>63 ^ math.MaxInt64
			}
		}
	default:
		copy(scores, v.Integers(&s.wide))
	}
	for i, isNull := range v.Nulls {
		if isNull {
			scores[i] = math.MinInt64
		}
	}
	return scores, exact
}

// leadByScores is lead for the least or the greatest of a type that has scores.
func (c *chooser) leadByScores(groups []int32, v *vector.Vector, skipped []bool) {
	scores, exact := c.scorer.of(v)
	c.bars = memory.Resize(c.arena, c.bars, len(c.has))
	flip := -int64(vector.OneIf(c.wanted == least))
	if len(c.has) == 1 && c.has[0] && exact {
		if low, high := simd.Bounds(scores, math.MaxInt64, math.MinInt64); max(low^flip, high^flip) <= c.bars[0] {
			return
		}
	}
	for row, group := range groups {
		score, leader := scores[row]^flip, c.leader[group]
		if skipped != nil && skipped[row] {
			continue
		}
		if leader != 0 || c.has[group] {
			if bar := c.bars[group]; score < bar || score == bar && (exact || !c.beatsBest(v, row, group)) {
				continue
			}
		}
		if leader == 0 {
			c.touched = append(c.touched, group)
		}
		c.leader[group] = int32(row + 1)
		c.bars[group] = score
	}
}

func (c *chooser) beatsBest(v *vector.Vector, row int, group int32) bool {
	if leader := c.leader[group]; leader != 0 {
		return c.beats(v, row, v, int(leader-1))
	}
	return c.beats(v, row, c.values, int(group))
}
