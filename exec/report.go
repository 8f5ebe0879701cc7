package exec

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

// report is what a program on a cluster's executor has counted since its last one.
type report struct {
	partitions       int
	scanned, spilled int64
	// output is for the node that is credited with the stage, and nodes follows the plan's.
	output  nodeReport
	nodes   []nodeReport
	traffic map[physical.StageID]traffic
	// files are those that the attempt has written.
	files []write.File
}

type traffic struct{ local, remote int64 }

type nodeReport struct {
	counts [counterCount]int64
	notes  []string
}

const counterCount = 5

func countersOf(o *metrics.Operator) [counterCount]*atomic.Int64 {
	return [...]*atomic.Int64{&o.Rows, &o.Nanos, &o.SetupNanos, &o.PeakBytes, &o.SpilledBytes}
}

func takeReport(o *metrics.Operator) nodeReport {
	r := nodeReport{notes: o.Notes()}
	for i, counter := range countersOf(o) {
		r.counts[i] = counter.Swap(0)
	}
	return r
}

func (r nodeReport) addTo(o *metrics.Operator) {
	for i, counter := range countersOf(o) {
		counter.Add(r.counts[i])
	}
	for _, note := range r.notes {
		o.Note(note)
	}
}

func (a *attemptRun) report() ([]byte, error) {
	p, c := a.program, a.compiler
	r := report{
		partitions: p.root.partitions, scanned: c.Progress.RowsScanned.Swap(0), spilled: c.Progress.SpilledBytes.Swap(0),
		output: takeReport(p.counters), traffic: map[physical.StageID]traffic{},
	}
	for _, node := range nodesOf(p.plan) {
		r.nodes = append(r.nodes, takeReport(c.counters(node)))
	}
	for id, input := range c.inputs {
		r.traffic[id] = traffic{input.localBytes.Swap(0), input.remoteBytes.Swap(0)}
	}
	if a.files != nil {
		r.files = a.files.written
	}
	return codec.Marshal(wireRules(), r)
}

// account adds the reports of a stage's tasks to the counters of its plan.
func (s *stage) account() error {
	q, nodes, reads := s.query, nodesOf(s.plan), physical.Reads(s.plan)
	isHidden := map[logical.Plan]bool{}
	for _, read := range reads {
		isHidden[read.Stage] = read.Stage != read.Node // its ShuffleRead has the counters
	}
	read, partitions := map[physical.StageID]traffic{}, 0
	for i, output := range s.result.Outputs() {
		r, err := codec.Unmarshal[report](wireRules(), output.Report)
		if err != nil {
			return err
		} else if i > 0 && r.partitions != partitions {
			return types.InternalError.Errorf("one executor cut a stage into %d partitions, and another into %d", partitions, r.partitions)
		}
		partitions = r.partitions
		s.files = append(s.files, r.files...)
		q.Progress.RowsScanned.Add(r.scanned)
		q.Progress.SpilledBytes.Add(r.spilled)
		r.output.addTo(q.counters(s.credited))
		for at, node := range nodes {
			if !isHidden[node] {
				r.nodes[at].addTo(q.counters(node))
			}
		}
		for id, bytes := range r.traffic {
			read[id] = traffic{read[id].local + bytes.local, read[id].remote + bytes.remote}
		}
	}
	s.noteTraffic(reads, read)
	s.noteLocalities()
	return nil
}

func (s *stage) noteTraffic(reads []physical.Read, bytes map[physical.StageID]traffic) {
	for _, read := range reads {
		stage, shown := read.Stage, logical.Plan(read.Node)
		if shown == stage && !stage.Reused {
			shown = s.reads[s.parents[stage.ID].id].credited
		}
		t := bytes[stage.ID]
		s.query.counters(shown).Note(fmt.Sprintf("read %s locally and %s remotely", memory.FormatBytes(t.local), memory.FormatBytes(t.remote)))
	}
}

func (s *stage) noteLocalities() {
	var counts [dag.Anywhere + 1]int
	for _, output := range s.result.Outputs() {
		counts[output.Locality]++
	}
	var tasks []string
	for locality, n := range counts {
		if n > 0 {
			tasks = append(tasks, fmt.Sprintf("%d %s", n, dag.Locality(locality)))
		}
	}
	s.query.counters(s.plan).Note("tasks: " + strings.Join(tasks, " and "))
}
