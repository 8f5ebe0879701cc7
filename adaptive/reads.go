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
	revised := r.revise(p)
	reads := readsByStage{}
	r.arrange(p.(physical.Node), false, reads)
	return revised(logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		if stage, ok := p.(*physical.Stage); ok && reads[stage] != nil {
			reads[stage].Input = stage
			return reads[stage]
		}
		return p
	}))
}

type readsByStage = map[*physical.Stage]*physical.ShuffleRead

// arrange takes whether something above n relies on which partition a row is in.
func (r *Runner) arrange(n physical.Node, placed bool, reads readsByStage) {
	if stage, ok := n.(*physical.Stage); ok {
		r.arrangeAlone(stage, placed, reads)
		return
	}
	edges := physical.Edges(n)
	if len(edges) > 0 && edges[0].CoPartitioned {
		r.arrangeTogether(n, placed, reads)
		return
	}
	for _, edge := range edges {
		r.arrange(edge.Input, edge.Placed || placed && edge.Aligned, reads)
	}
}

func (r *Runner) arrangeAlone(stage *physical.Stage, placed bool, reads readsByStage) {
	switch {
	case stage.Origin == physical.ForJoin && !placed && conf.LocalShuffleReader.Get(r.settings()):
		parts := int(min(stage.Sizes.Bytes/r.targetSize(stage.Sizes.Bytes)+1, int64(stage.Partitions)))
		reads[stage] = &physical.ShuffleRead{Slices: physical.EqualParts(stage.Partitions, parts), Local: true}
		r.decide("read a shuffle locally", true, "no join needs the keys of stage %d together any more", stage.ID)
	case stage.Origin == physical.Rebalancing:
		r.rebalance(stage, reads)
	default:
		r.coalesce([]*physical.Stage{stage}, nil, reads)
	}
}

// arrangeTogether cuts all inputs of a node that are partitioned alike in the same way.
func (r *Runner) arrangeTogether(n physical.Node, placed bool, reads readsByStage) {
	aligned := r.alignedStages(n, reads)
	if j, ok := n.(*physical.Join); ok && r.splitSkew(j, placed, reads) {
		return
	}
	r.coalesce(aligned, hashedStages(n), reads)
}

// hashedStages returns the stages whose partitions become hash tables, in n and in the joins that are aligned with it.
func hashedStages(n physical.Node) (stages []*physical.Stage) {
	if j, ok := n.(*physical.Join); ok && j.Strategy == physical.ShuffledHash {
		if build, _ := j.Sides(); physical.StageOf(build) != nil {
			stages = append(stages, physical.StageOf(build))
		}
	}
	for _, edge := range physical.Edges(n) {
		if edge.Aligned {
			stages = append(stages, hashedStages(edge.Input)...)
		}
	}
	return stages
}

// alignedStages returns the stages whose partitions are those of n, and arranges the others under it.
func (r *Runner) alignedStages(n physical.Node, reads readsByStage) (stages []*physical.Stage) {
	if stage, ok := n.(*physical.Stage); ok {
		return []*physical.Stage{stage}
	}
	if j, ok := n.(*physical.Join); ok && j.Strategy == physical.SortMerge {
		r.decide("sort-merge to broadcast", false, "%s, %s", joinName(j), j.Reason)
	}
	for _, edge := range physical.Edges(n) {
		if edge.Aligned {
			stages = append(stages, r.alignedStages(edge.Input, reads)...)
		} else {
			r.arrange(edge.Input, edge.Placed, reads)
		}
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
