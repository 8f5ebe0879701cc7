package profile

import (
	"fmt"
	"slices"
	"time"

	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/metrics"
)

// Run is what was recorded of a query or job that has ended.
type Run struct {
	Title     string
	Err       error
	Cancelled bool
	// Collector is processor time, of the whole process.
	Took, Collector        time.Duration
	Cores                  int
	RowsRead, SpilledBytes int64
	Timeline               *metrics.Timeline
	// An RDD job has none of these.
	Plans     []explain.Plan
	Revisions []Revision
	Rewrites  explain.Rewrites
	Warnings  []string
	// PlansBegin is when the plans began to run. Any stages before that filled a cache.
	PlansBegin time.Duration
}

// Revision is some adaptive decisions, with the plan before and after them.
type Revision struct {
	Decisions     []metrics.Decision
	Before, After *explain.Node
}

// Page is all that a profile shows. The script reads its fields by their names; times are in nanoseconds.
type Page struct {
	Title, Summary string
	// Outcome is finished, cancelled or failed.
	Outcome, Failure                  string
	Took, Collector                   time.Duration
	Cores                             int
	RowsRead, SpilledBytes            int64
	TaskCount, Retries                int64
	CacheHits, CacheMisses, Evictions int64
	Warnings                          []string
	metrics.Parallelism
	// FailedAt names the task that the failure came from, if any.
	FailedAt string
	// TaskTime is that of all tasks and builds. It is the sum of the operators' times and Unattributed.
	TaskTime, Unattributed time.Duration

	Rewrites  explain.Rewrites
	Operators []*operator
	Revisions []comparison
	Stages    []metrics.StageRecord
	Tasks     []metrics.Task
	Builds    []metrics.Build
	Shuffles  []shuffle
}

// NewPage works out the page of a run.
func NewPage(run Run) *Page {
	t := run.Timeline
	p := &Page{
		Title: run.Title, Outcome: "finished", Took: run.Took, Collector: run.Collector, Cores: run.Cores,
		RowsRead: run.RowsRead, SpilledBytes: run.SpilledBytes, Warnings: run.Warnings, Rewrites: run.Rewrites,
		TaskCount: t.Count(metrics.TasksEnded), Retries: t.Count(metrics.Retries),
		CacheHits: t.Count(metrics.CacheHits), CacheMisses: t.Count(metrics.CacheMisses), Evictions: t.Count(metrics.Evictions),
	}
	if run.Cancelled {
		p.Outcome = "cancelled"
	} else if run.Err != nil {
		p.Outcome, p.Failure = "failed", run.Err.Error()
	}
	p.Parallelism = t.Parallelism(run.Took)
	p.Stages, p.Tasks = t.Records()
	for i, stage := range p.Stages {
		if stage.Begin < run.PlansBegin {
			p.Stages[i].Name = "filling a cache"
		}
	}
	if p.Outcome == "failed" {
		p.FailedAt = p.lastFailure()
	}
	p.TaskTime, p.Builds = t.TaskTime(), t.Builds()
	p.addPlans(run.Plans)
	p.Unattributed = max(p.Unattributed, 0) // the driver and its executors have different clocks
	p.addShuffles()
	for _, revision := range run.Revisions {
		p.Revisions = append(p.Revisions, compare(revision))
	}
	p.Summary = p.summarize()
	return p
}

// lastFailure names the last task that failed and was not made good by another attempt.
func (p *Page) lastFailure() string {
	type work struct{ stage, partition int }
	done := map[work]bool{}
	for _, task := range slices.Backward(p.Tasks) {
		own := work{task.Stage, task.Partition}
		if task.Failure == "" || done[own] {
			done[own] = done[own] || !task.Stopped
			continue
		}
		place := p.Stages[task.Stage-1].Name
		if task.Partition >= 0 {
			place += fmt.Sprintf(", partition %d", task.Partition)
		}
		if task.Executor != "" {
			place += ", on executor " + task.Executor
		}
		return place
	}
	return ""
}

// stageTimes returns the time of all tasks, by the name of their stage.
func (p *Page) stageTimes() map[string]time.Duration {
	times := map[string]time.Duration{}
	for _, task := range p.Tasks {
		times[p.Stages[task.Stage-1].Name] += task.End - task.Begin
	}
	return times
}
