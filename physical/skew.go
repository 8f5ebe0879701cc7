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
func (n *Join) Skew(settings conf.Settings) (sides [2]SkewedSide, ok bool) {
	if n.Strategy.IsBroadcast() || !conf.Adaptive.Get(settings) || !conf.SkewJoin.Get(settings) {
		return sides, false
	}
	for i, input := range logical.Inputs(n) {
		stage, ok := WithoutSort(input).(*Stage)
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
	sides[0].Splittable = !n.Type.KeepsUnmatchedRight()
	sides[1].Splittable = n.Type == logical.Inner || n.Type == logical.RightOuter
	return sides, true
}

func (n *Join) gainsFromSplit(settings conf.Settings) bool {
	sides, ok := n.Skew(settings)
	return ok && slices.ContainsFunc(sides[:], func(s SkewedSide) bool { return s.Splittable && len(s.Skewed) > 0 })
}
