package exec

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/internal/codec"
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
	// nodes has the node that is credited with the stage, and then those of the plan; nil for any that has not run.
	nodes []*nodeReport
	// files are those that the attempt has written.
	files []write.File
}

type nodeReport struct {
	counts      [counterCount]int64
	notes       []string
	expressions []metrics.Expression
}

const counterCount = 12

func countersOf(o *metrics.Operator) [counterCount]*atomic.Int64 {
	return [...]*atomic.Int64{
		&o.Rows, &o.Nanos, &o.SetupNanos, &o.PeakBytes, &o.SpilledBytes, &o.LocalBytes, &o.RemoteBytes,
		&o.Store.Requests, &o.Store.Bytes, &o.Store.WaitNanos, &o.TaskNanos, &o.RowsRead,
	}
}

func takeReport(o *metrics.Operator) *nodeReport {
	if o == nil {
		return nil
	}
	r := &nodeReport{notes: o.Notes(), expressions: o.TakeExpressions()}
	for i, counter := range countersOf(o) {
		r.counts[i] = counter.Swap(0)
	}
	return r
}

func (r *nodeReport) addTo(o *metrics.Operator) {
	for i, counter := range countersOf(o) {
		counter.Add(r.counts[i])
	}
	for _, note := range r.notes {
		o.Note(note)
	}
	for _, e := range r.expressions {
		o.AddExpression(e)
	}
}

func (a *attemptRun) report() ([]byte, error) {
	p, c := a.program, a.compiler
	r := report{
		partitions: p.root.Partitions, scanned: c.Progress.RowsScanned.Swap(0), spilled: c.Progress.SpilledBytes.Swap(0),
		nodes: []*nodeReport{takeReport(p.counters)},
	}
	for _, node := range nodesOf(p.plan) {
		r.nodes = append(r.nodes, takeReport(c.Metrics(node)))
	}
	if a.files != nil {
		r.files = a.files.written
	}
	return codec.Marshal(wireRules(), r)
}

// account adds the reports of a stage's tasks to the counters of its plan.
func (s *stage) account() error {
	q, partitions := s.query, 0
	nodes := append([]logical.Plan{s.credited}, nodesOf(s.plan)...)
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
		for at, counted := range r.nodes {
			if counted != nil {
				counted.addTo(q.Counters(nodes[at]))
			}
		}
	}
	s.noteLocalities()
	return nil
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
	shown := s.plan
	if _, isExchange := s.credited.(*physical.Exchange); !isExchange {
		shown = s.credited
	}
	s.query.Counters(shown).Note("tasks: " + strings.Join(tasks, " and "))
}
