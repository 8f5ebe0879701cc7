package adaptive

import (
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/physical"
)

// targetSize returns how much one task should read of a total.
func (r *Runner) targetSize(total int64) int64 {
	target := conf.AdvisoryPartitionSize.Get(r.settings())
	if conf.ParallelismFirst.Get(r.settings()) {
		// With a few tasks for each core, one that runs long holds the others up less.
		tasksPerCore := 6
		if r.Planner.Distributed {
			tasksPerCore = 2 // each costs a round trip for every output that it reads
		}
		target = min(target, max(total/int64(tasksPerCore*r.Planner.Cores), conf.MinPartitionSize.Get(r.settings())))
	}
	return max(target, 1)
}

// combinedSizes returns the bytes of each partition over some stages, and of all. A row with no columns counts as one.
func combinedSizes(stages ...*physical.Stage) (sizes []int64, total int64) {
	sizes = make([]int64, stages[0].Partitions)
	for _, stage := range stages {
		for p, bytes := range stage.Sizes.PartitionBytes {
			bytes = max(bytes, stage.Sizes.PartitionRows[p])
			sizes[p] += bytes
			total += bytes
		}
	}
	return sizes, total
}

// merged joins neighbouring partitions up to the target size, other than those that are to stay alone.
func (r *Runner) merged(sizes []int64, target int64, alone func(partition int) bool) []physical.Slice {
	var parts []physical.Slice
	var size int64 // of the last part
	enabled := conf.CoalescePartitions.Get(r.settings())
	for p, bytes := range sizes {
		fits := size+bytes <= target || size == 0 || bytes == 0
		if enabled && p > 0 && fits && !alone(p) && !alone(p-1) {
			parts[len(parts)-1].To = p + 1
			size += bytes
		} else {
			parts = append(parts, physical.Slice{From: p, To: p + 1, Parts: 1})
			size = bytes
		}
	}
	return parts
}

// coalesce merges the small partitions of stages that are read side by side, all in the same way. Those that are
// hashed have to stay small enough for their tables to fit together.
func (r *Runner) coalesce(stages, hashed []*physical.Stage, reads readsByStage) {
	isFixed := func(s *physical.Stage) bool { return s.Partitions == 1 || s.Origin == physical.FixedByUser }
	if len(stages) == 0 || !conf.CoalescePartitions.Get(r.settings()) || slices.ContainsFunc(stages, isFixed) {
		return
	}
	sizes, total := combinedSizes(stages...)
	target := r.targetSize(total)
	for _, stage := range hashed {
		if stage.Sizes.Bytes > 0 {
			most := float64(r.Planner.HashedPartitionBytes(stage)) / float64(len(hashed))
			target = int64(min(float64(target), most*float64(total)/float64(stage.Sizes.Bytes)))
		}
	}
	parts := r.merged(sizes, target, func(int) bool { return false })
	taken := len(parts) < len(sizes)
	r.decide("coalesce partitions", taken, "the %d partitions of %s hold %s, which makes %d of about %s",
		len(sizes), stageNames(stages), memory.FormatBytes(total), len(parts), memory.FormatBytes(target))
	if !taken {
		return
	}
	for _, stage := range stages {
		reads[stage] = &physical.ShuffleRead{Slices: parts, Coalesced: true}
	}
}

// rebalance merges the small partitions of a stage, and splits its large ones.
func (r *Runner) rebalance(stage *physical.Stage, reads readsByStage) {
	sizes, total := combinedSizes(stage)
	target := r.targetSize(total)
	splits := conf.RebalanceSkew.Get(r.settings())
	isLarge := func(p int) bool { return splits && sizes[p] > target }
	read := &physical.ShuffleRead{}
	for _, part := range r.merged(sizes, target, isLarge) {
		if isLarge(part.From) {
			part.Parts = int(min((sizes[part.From]+target-1)/target, stage.Sizes.PartitionRows[part.From]))
		}
		read.Coalesced = read.Coalesced || part.To > part.From+1
		read.Skewed = read.Skewed || part.Parts > 1
		for ; part.Part < part.Parts; part.Part++ {
			read.Slices = append(read.Slices, part)
		}
	}
	taken := read.Coalesced || read.Skewed
	r.decide("rebalance partitions", taken, "the %d partitions of stage %d hold %s, which makes %d of about %s",
		len(sizes), stage.ID, memory.FormatBytes(total), len(read.Slices), memory.FormatBytes(target))
	if taken {
		reads[stage] = read
	}
}
