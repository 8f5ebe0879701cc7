package adaptive

import (
	"strconv"
	"strings"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// arrangeReads settles how the plan of one stage reads the shuffles before it.
func (r *Runner) arrangeReads(p logical.Plan) logical.Plan {
	if !conf.Adaptive.Get(r.settings()) {
		return p
	}
	reads, revised := map[*physical.Stage]*physical.ShuffleRead{}, r.revise(p)
	r.arrange(p, false, reads)
	return revised(logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		if stage, ok := p.(*physical.Stage); ok && reads[stage] != nil {
			reads[stage].Input = stage
			return reads[stage]
		}
		return p
	}))
}

type readsByStage = map[*physical.Stage]*physical.ShuffleRead

// arrange takes whether something above p relies on equal keys being in one partition.
func (r *Runner) arrange(p logical.Plan, clustered bool, reads readsByStage) {
	switch n := p.(type) {
	case *physical.Stage:
		r.arrangeAlone(n, clustered, reads)
		return
	case *physical.Join:
		if !n.Strategy.IsBroadcast() {
			r.arrangeJoin(n, clustered, reads)
			return
		}
		build, probe := n.Sides()
		r.arrange(build, false, reads)
		r.arrange(probe, clustered, reads)
		return
	case *logical.Aggregate, *physical.FinalAggregate, *logical.Window:
		clustered = true
	case *logical.Transform:
		clustered = n.Grouped
	case *logical.Union:
		clustered = false
	}
	for _, input := range logical.Inputs(p) {
		r.arrange(input, clustered, reads)
	}
}

func (r *Runner) arrangeAlone(stage *physical.Stage, clustered bool, reads readsByStage) {
	switch {
	case stage.Origin == physical.ForJoin && !clustered && conf.LocalShuffleReader.Get(r.settings()):
		parts := int(min(stage.Sizes.Bytes/r.targetSize(stage.Sizes.Bytes)+1, int64(stage.Partitions)))
		reads[stage] = &physical.ShuffleRead{Slices: physical.EqualParts(stage.Partitions, parts), Local: true}
		r.decide("read a shuffle locally", true, "no join needs the keys of stage %d together any more", stage.ID)
	case stage.Origin == physical.Rebalancing:
		r.rebalance(stage, reads)
	default:
		r.coalesce([]*physical.Stage{stage}, reads)
	}
}

func (r *Runner) arrangeJoin(j *physical.Join, clustered bool, reads readsByStage) {
	aligned := r.alignedStages(j, reads)
	if !r.splitSkew(j, clustered, reads) {
		r.coalesce(aligned, reads)
	}
}

// alignedStages returns the stages whose partitions are those of p, and arranges the others under it.
func (r *Runner) alignedStages(p logical.Plan, reads readsByStage) (stages []*physical.Stage) {
	switch n := p.(type) {
	case *physical.Stage:
		return []*physical.Stage{n}
	case *physical.Join:
		if build, probe := n.Sides(); n.Strategy.IsBroadcast() {
			r.arrange(build, false, reads)
			return r.alignedStages(probe, reads)
		}
		if n.Strategy == physical.SortMerge {
			r.decide("sort-merge to broadcast", false, "%s, %s", joinName(n), n.Reason)
		}
	case *logical.Repartition:
		r.arrange(n.Input, false, reads)
		return nil
	}
	for _, input := range logical.Inputs(p) {
		stages = append(stages, r.alignedStages(input, reads)...)
	}
	return stages
}

func stageNames(stages []*physical.Stage) string {
	ids := make([]string, len(stages))
	for i, stage := range stages {
		ids[i] = strconv.Itoa(int(stage.ID))
	}
	if len(ids) == 1 {
		return "stage " + ids[0]
	}
	return "stages " + strings.Join(ids, ", ")
}
