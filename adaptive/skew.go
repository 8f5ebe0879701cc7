package adaptive

import (
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/physical"
)

// piecesPerCore bounds a split, because every piece reads the other side's partition again.
const piecesPerCore = 4

// splitSkew shares the skewed partitions of a join among several tasks, and reports whether it did.
func (r *Runner) splitSkew(j *physical.Join, placed bool, reads readsByStage) bool {
	sides, ok := j.Skew(r.settings())
	if !ok {
		return false
	}
	splits := false
	for i, side := range sides {
		if len(side.Skewed) == 0 {
			continue
		}
		why := ""
		if !side.Splittable {
			why = "; the other side's rows would come out once for each piece"
		} else if placed {
			why = "; what follows needs equal keys together"
		}
		r.decide("split skewed partitions", why == "", "%s, stage %d has a partition of %s against a median of %s%s", joinName(j),
			side.Stage.ID, memory.FormatBytes(slices.Max(side.Stage.Sizes.PartitionBytes)), memory.FormatBytes(side.Median), why)
		r.HeavyKeys[side.Stage.ID] = r.Exec.HeavyKeys(side.Stage)
		if why == "" {
			splits = true
		} else {
			sides[i].Skewed = nil
		}
	}
	if splits {
		reads[sides[0].Stage], reads[sides[1].Stage] = r.splitReads(sides)
	}
	return splits
}

// splitReads pairs each piece of a partition with each piece of the other side's.
func (r *Runner) splitReads(sides [2]physical.SkewedSide) (left, right *physical.ShuffleRead) {
	sizes, total := combinedSizes(sides[0].Stage, sides[1].Stage)
	target := r.targetSize(total)
	pieces := func(side physical.SkewedSide, p int) int {
		if !side.Skewed[p] {
			return 1
		}
		return int(min(side.Stage.Sizes.PartitionBytes[p]/max(target, side.Median)+1, int64(piecesPerCore*r.Planner.Cores)))
	}
	left = &physical.ShuffleRead{Skewed: len(sides[0].Skewed) > 0}
	right = &physical.ShuffleRead{Skewed: len(sides[1].Skewed) > 0}
	for _, part := range r.merged(sizes, target, func(p int) bool { return sides[0].Skewed[p] || sides[1].Skewed[p] }) {
		a, b := part, part
		a.Parts, b.Parts = pieces(sides[0], part.From), pieces(sides[1], part.From)
		for pair := range a.Parts * b.Parts {
			a.Part, b.Part = pair/b.Parts, pair%b.Parts
			left.Slices = append(left.Slices, a)
			right.Slices = append(right.Slices, b)
		}
		left.Coalesced = left.Coalesced || part.To > part.From+1
	}
	right.Coalesced = left.Coalesced
	return left, right
}
