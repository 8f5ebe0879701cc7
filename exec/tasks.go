package exec

import (
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/dag"
)

const (
	// A stage on a cluster has tasksPerSlot, so that they end together, or more if they would have over partitionsPerTask.
	tasksPerSlot      = 4
	partitionsPerTask = 64
	maxTasks          = 1 << 14
)

// countTasks works from an estimate of the partitions. Too many only cost some empty tasks.
func (s *stage) countTasks(sharing physical.Sharing) int {
	if s.consumer != nil && s.consumer.from != nil {
		return min(s.consumer.from.tasks, s.query.executor.Cores())
	}
	latest := func(id dag.StageID) []*dag.Output { return s.reads[id].result.Outputs() }
	portions, local := s.portions(latest)
	partitions := max(1, physical.CountPartitions(s.plan, func(leaf physical.Node) int {
		if scan, ok := leaf.(*physical.Scan); ok && portions[leaf] == nil {
			return s.guessSplits(scan)
		}
		return len(portions[leaf])
	}))
	switch {
	case s.isInProcess():
		return min(partitions, s.query.executor.Cores())
	case sharing == physical.MustShare:
		return 1
	case local:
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

// portions returns, for each leaf that reads outputs, what its partitions read. It also reports whether the stage has
// just the partitions of one such leaf, each of which lies on one executor.
func (s *stage) portions(outputs func(dag.StageID) []*dag.Output) (_ map[logical.Plan][]portion, local bool) {
	portions, shape := map[logical.Plan][]portion{}, readShape{!s.isInProcess(), s.divides, s.slots}
	aligned := 0
	for _, read := range physical.Reads(s.plan) {
		of := s.parents[read.Stage.ID]
		portions[read.Node] = shape.portions(read, newStageInput(of, outputs(of.id)))
		if read.Aligned {
			aligned++
			local = isByOutput(read)
		}
	}
	if scan := s.onlyCacheScan(); scan != nil {
		portions[scan] = cachedPortions(outputs(scan.Source.(*Cached).stage.scheduled.ID))
		return portions, aligned == 0
	}
	return portions, local && aligned == 1
}

// onlyCacheScan returns the stage's one scan, if that is of cached rows.
func (s *stage) onlyCacheScan() (found *physical.Scan) {
	if len(s.caches) != 1 {
		return nil
	}
	for _, node := range nodesOf(s.plan) {
		if scan, ok := node.(*physical.Scan); ok && scan.Source != s.caches[0] {
			return nil
		} else if ok {
			found = scan
		}
	}
	return found
}

// partitionsOfTask gives each task a run of neighbours, which keeps the order of rows.
func partitionsOfTask(task, tasks, partitions int) (from, to int) {
	return task * partitions / tasks, (task + 1) * partitions / tasks
}

// locality is what PreferredLocations has worked out for some inputs.
type locality struct {
	round dag.RoundID
	// aligned has the portions of the leaves whose partitions are the stage's own.
	aligned [][]portion
	local   bool
}

// PreferredLocations implements core.RDD: the executor that has a task's input, or else the hosts with a good share of it.
func (s *stage) PreferredLocations(task int, inputs *dag.Inputs) (places []dag.Place) {
	const leastShare, mostSegments = 0.2, 1000
	if s.locality.round != inputs.Round {
		s.findLocality(inputs)
	}
	rows, total := map[dag.Place]int64{}, int64(0)
	for _, portions := range s.locality.aligned {
		from, to := partitionsOfTask(task, s.tasks, len(portions))
		for _, part := range portions[from:to] {
			if len(part.segments) > mostSegments {
				return nil
			}
			for _, segment := range part.segments {
				place := segment.Output.Place
				if !s.locality.local {
					place = dag.Place{Host: place.Host}
				}
				n, _ := segment.Size(part.slice)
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

func (s *stage) findLocality(inputs *dag.Inputs) {
	portions, local := s.portions(func(id dag.StageID) []*dag.Output { return inputs.Outputs[id] })
	s.locality = locality{round: inputs.Round, local: local}
	for _, read := range physical.Reads(s.plan) {
		if read.Aligned {
			s.locality.aligned = append(s.locality.aligned, portions[read.Node])
		}
	}
	if scan := s.onlyCacheScan(); scan != nil {
		s.locality.aligned = append(s.locality.aligned, portions[scan])
	}
}
