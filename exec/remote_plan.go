package exec

import (
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/dag"
)

// portion is what one partition reads of a stage on executors: a slice of the outputs from first up to end.
type portion struct {
	physical.Slice
	first, end int
}

// stageRead is how a plan reads a stage on executors. The driver and each executor work out the same.
type stageRead struct {
	// node is the stage, or the ShuffleRead over it.
	node     logical.Plan
	portions []portion
	// whole is set for the build side of a broadcast join, and local if each portion is best read where it lies.
	whole, local bool
}

// shape is what has to be known of a stage's plan before it is compiled.
type shape struct {
	reads map[*physical.Stage]*stageRead
	// leading are the reads whose partitions are those of the plan, if it has no others.
	leading []*physical.Stage
	// partitions is about how many the plan has; too many only costs some empty tasks.
	partitions int
	// alone is set if one task has to do all partitions, and private if tasks may not share a compiled plan. Both are for
	// operators that change what their tasks share, which another process, or another attempt, would not see.
	alone, private bool
}

// rowsPerPartition is a guess for scans, whose splits are not known until their runtime filters are.
const rowsPerPartition = 1 << 15

func shapeOfStage(p logical.Plan, outputs func(physical.StageID) []*dag.Output) *shape {
	s := &shape{reads: map[*physical.Stage]*stageRead{}}
	for _, read := range physical.Reads(p) {
		s.reads[read.Stage] = readOf(read.Node, outputs(read.Stage.ID), read.Whole)
		if read.Aligned {
			s.leading = append(s.leading, read.Stage)
		}
	}
	s.partitions = max(1, physical.CountPartitions(p, func(leaf physical.Node) (partitions int) {
		scan, ok := leaf.(*physical.Scan)
		if !ok {
			return len(s.reads[physical.StageOf(leaf)].portions)
		}
		if source, ok := scan.Source.(*folder.Source); ok {
			partitions = len(source.Files)
		}
		return max(partitions, int(min(scan.Source.Statistics().Rows/rowsPerPartition, 1<<30))+1)
	}))
	sharing := physical.SharingOf(p)
	s.alone, s.private = sharing == physical.MustShare, sharing != physical.NoSharing
	return s
}

func readOf(p logical.Plan, outputs []*dag.Output, whole bool) *stageRead {
	const portionRows = 8 * maxRunRows
	stage := physical.StageOf(p)
	read, _ := p.(*physical.ShuffleRead)
	r, all := &stageRead{node: p, whole: whole}, physical.Slice{To: stage.Partitions, Parts: 1}
	switch {
	case whole:
		r.portions = []portion{{all, 0, len(outputs)}}
	case read == nil && stage.Placement == physical.Anywhere, read != nil && read.Local:
		r.local = true
		for i, output := range outputs {
			for _, slice := range physical.EqualParts(stage.Partitions, int(rowsIn(output, all)/portionRows)+1) {
				r.portions = append(r.portions, portion{slice, i, i + 1})
			}
		}
	case read != nil:
		for _, slice := range read.Slices {
			r.portions = append(r.portions, portion{slice, 0, len(outputs)})
		}
	default:
		for partition := range stage.Partitions {
			r.portions = append(r.portions, portion{wholePartition(partition), 0, len(outputs)})
		}
	}
	return r
}

// inBuckets returns the entries for a slice's partitions. An output may have fewer than its layout.
func inBuckets(entries []int64, slice physical.Slice) []int64 {
	return entries[min(slice.From, len(entries)):min(slice.To, len(entries))]
}

func rowsIn(output *dag.Output, slice physical.Slice) (rows int64) {
	for _, n := range inBuckets(output.Rows, slice) {
		rows += n
	}
	return rows
}

// partitionsOfTask gives each task a run of neighbours, which keeps the order of rows.
func partitionsOfTask(task, tasks, partitions int) (from, to int) {
	return task * partitions / tasks, (task + 1) * partitions / tasks
}

// preferred returns the executor that has all of a task's input, or else the hosts that have a good share of it.
func (s *shape) preferred(task, tasks int, outputs func(physical.StageID) []*dag.Output) (places []dag.Place) {
	const leastShare, mostOutputs = 0.2, 1000
	rows, total := map[dag.Place]int64{}, int64(0)
	for _, stage := range s.leading {
		read := s.reads[stage]
		from, to := partitionsOfTask(task, tasks, len(read.portions))
		for _, part := range read.portions[from:to] {
			if part.end-part.first > mostOutputs {
				return nil
			}
			for _, output := range outputs(stage.ID)[part.first:part.end] {
				place, n := output.Place, rowsIn(output, part.Slice)
				if !read.local {
					place = dag.Place{Host: place.Host}
				}
				rows[place], total = rows[place]+n, total+n
			}
		}
	}
	for place, n := range rows {
		if n > 0 && float64(n) >= leastShare*float64(total) {
			places = append(places, place)
		}
	}
	return places
}

// nodesOf lists the nodes of a plan, in an order that is the same in every process.
func nodesOf(p logical.Plan) (nodes []logical.Plan) {
	logical.Walk(p, func(p logical.Plan) bool {
		nodes = append(nodes, p)
		return true
	})
	return nodes
}
