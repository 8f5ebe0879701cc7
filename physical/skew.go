package physical

import (
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
)

// SkewedSide is one input of a shuffled join, seen for its skew.
type SkewedSide struct {
	Stage  *Stage
	Median int64
	// Skewed holds the partitions that are far larger than the median.
	Skewed map[int]bool
	// Splittable says whether the join gives the same rows if pieces of a partition meet the other side one by one.
	Splittable bool
}

// Skew returns the left and the right side, if the join reads two finished shuffles and skew may be split.
func (j *Join) Skew(settings conf.Settings) (sides [2]SkewedSide, ok bool) {
	if j.Strategy.IsBroadcast() || !conf.Adaptive.Get(settings) || !conf.SkewJoin.Get(settings) {
		return sides, false
	}
	for i, input := range logical.Inputs(j) {
		if j.Strategy == SortMerge {
			input = logical.Inputs(input)[0]
		}
		stage, ok := input.(*Stage)
		if !ok || stage.Placement != Hashed || stage.Origin == FixedByUser {
			return sides, false
		}
		sizes := stage.Sizes.PartitionBytes
		side := SkewedSide{Stage: stage, Median: slices.Sorted(slices.Values(sizes))[len(sizes)/2], Skewed: map[int]bool{}}
		limit := max(conf.SkewFactor.Get(settings)*float64(side.Median), float64(conf.SkewThreshold.Get(settings)))
		for p, bytes := range sizes {
			if float64(bytes) > limit {
				side.Skewed[p] = true
			}
		}
		sides[i] = side
	}
	sides[0].Splittable = !j.Type.KeepsUnmatchedRight()
	sides[1].Splittable = j.Type == logical.Inner || j.Type == logical.RightOuter
	return sides, true
}

// endsInSkew reports whether the partitions of p are those of a join that would gain from a split.
func (pl *Planner) endsInSkew(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Project, *logical.Filter:
		return pl.endsInSkew(logical.Inputs(p)[0])
	case *Join:
		sides, ok := n.Skew(pl.Env.Settings)
		return ok && slices.ContainsFunc(sides[:], func(s SkewedSide) bool { return s.Splittable && len(s.Skewed) > 0 })
	}
	return false
}
