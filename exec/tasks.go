package exec

import (
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/exec/exchange"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/dag"
)

const (
	// A stage on a cluster has tasksPerSlot, so that they end together, or more if they would have over partitionsPerTask.
	tasksPerSlot      = 2
	partitionsPerTask = 64
	maxTasks          = 1 << 14
)

// countTasks works from an estimate of the partitions. Too many only cost some empty tasks.
func (s *stage) countTasks(sharing physical.Sharing) int {
	if s.from != nil {
		return min(s.from.tasks, s.query.Executor.Cores())
	}
	reads := s.planLeaves(func(id dag.StageID) []*dag.Output { return s.reads[id].result.Outputs() })
	partitions := max(1, physical.CountPartitions(s.plan, func(leaf physical.Node) int {
		if portions, known := reads.portions[leaf]; known {
			return len(portions)
		}
		return s.guessSplits(leaf.(*physical.Scan))
	}))
	switch {
	case s.isInProcess():
		return min(partitions, s.query.Executor.Cores())
	case sharing == physical.MustShare:
		return 1
	case reads.local:
		return min(partitions, maxTasks) // so that no task needs two executors
	}
	return min(partitions, max(tasksPerSlot*s.slots, partitions/partitionsPerTask), maxTasks)
}

// guessSplits is for a scan, whose splits are not known until its runtime filters are.
func (s *stage) guessSplits(scan *physical.Scan) int {
	const rowsPerSplit = 1 << 15
	if s.isInProcess() {
		return s.slots
	}
	splits := int(min(scan.Source.Statistics().Rows/rowsPerSplit, 1<<30)) + 1
	if source, ok := scan.Source.(*folder.Source); ok {
		return max(splits, len(source.Files))
	}
	return splits
}

// leaves is what the partitions of a stage read of other stages' outputs.
type leaves struct {
	inputs   *dag.Inputs
	portions map[logical.Plan][]exchange.Portion
	// aligned has those of the leaves whose partitions are the stage's own. With local, there is one such leaf, and each
	// of its portions lies on one executor.
	aligned [][]exchange.Portion
	local   bool
}

func (s *stage) planLeaves(outputs func(dag.StageID) []*dag.Output) leaves {
	l := leaves{portions: map[logical.Plan][]exchange.Portion{}}
	shape := exchange.ReadShape{Distributed: !s.isInProcess(), Divides: s.divides, Slots: s.slots}
	for _, read := range physical.Reads(s.plan) {
		of := s.parents[read.Stage.ID]
		l.portions[read.Node] = shape.Portions(read, operator.NewStageInput(of.layout, of.columns, outputs(of.id)))
		if read.Aligned {
			l.local = len(l.aligned) == 0 && exchange.IsByOutput(read)
			l.aligned = append(l.aligned, l.portions[read.Node])
		}
	}
	for scan, cached := range s.caches {
		l.portions[scan] = exchange.CachedPortions(outputs(cached.id))
		if len(s.caches) == 1 {
			l.local = len(l.aligned) == 0
			l.aligned = append(l.aligned, l.portions[scan])
		}
	}
	return l
}

// partitionsOfTask gives each task a run of neighbours, which keeps the order of rows.
func partitionsOfTask(task, tasks, partitions int) (from, to int) {
	return task * partitions / tasks, (task + 1) * partitions / tasks
}

// PreferredLocations implements core.RDD: the executor that has a task's input, or else the hosts with a good share of it.
func (s *stage) PreferredLocations(task int, inputs *dag.Inputs) (places []dag.Place) {
	const leastShare, mostSegments = 0.2, 1000
	if s.leaves.inputs != inputs {
		s.leaves = s.planLeaves(func(id dag.StageID) []*dag.Output { return inputs.Outputs[id] })
		s.leaves.inputs = inputs
	}
	rows, total := map[dag.Place]int64{}, int64(0)
	for _, portions := range s.leaves.aligned {
		from, to := partitionsOfTask(task, s.tasks, len(portions))
		for _, part := range portions[from:to] {
			if len(part.Segments) > mostSegments {
				return nil
			}
			for _, segment := range part.Segments {
				place := segment.Output.Place
				if !s.leaves.local {
					place = dag.Place{Host: place.Host}
				}
				n, _ := segment.Size(part.Slice)
				rows[place] += n
				total += n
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
