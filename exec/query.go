package exec

import (
	"slices"
	"sync"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
)

// Query runs the stages of one statement, and owns what they leave behind until Close.
type Query struct {
	Env      *kernel.Env
	Budget   *memory.Budget
	Progress *metrics.Progress

	scheduler *core.Scheduler
	executor  *core.Executor
	quota     blocks.Quota
	// readable are the finished stages that a plan may still read.
	readable map[physical.StageID]*stage

	mu        sync.Mutex
	operators map[logical.Plan]*metrics.Operator
	// lineage is all stages that have run, since a lost output may need any of them again.
	lineage []*stage
}

// NewQuery returns a query that counts its work in progress. The caller must call Close.
func NewQuery(env *kernel.Env, scheduler *core.Scheduler, progress *metrics.Progress) *Query {
	return &Query{
		Env: env, Budget: scheduler.Local.Budget, Progress: progress, scheduler: scheduler, executor: scheduler.Local,
		quota: blocks.Quota{Limit: conf.SpillQuota.Get(env.Settings)}, operators: map[logical.Plan]*metrics.Operator{},
	}
}

// Metrics returns the counters of a node that has run, or nil.
func (q *Query) Metrics(p logical.Plan) *metrics.Operator {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.operators[p]
}

func (q *Query) counters(p logical.Plan) *metrics.Operator {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.operators[p] == nil {
		q.operators[p] = &metrics.Operator{}
	}
	return q.operators[p]
}

func (q *Query) batchRows() int { return conf.BatchRows.Get(q.Env.Settings) }

func (q *Query) hasCluster() bool { return q.scheduler.Cluster != nil }

func (q *Query) setReadable(id physical.StageID, s *stage) {
	if q.readable == nil {
		q.readable = map[physical.StageID]*stage{}
	}
	q.readable[id] = s
}

// Release says that no plan will read a stage again. A cluster keeps the rows all the same, as it loses outputs often
// enough for computing them from the sources to cost more.
func (q *Query) Release(id physical.StageID) {
	if s := q.readable[id]; s != nil && !q.hasCluster() {
		s.drop()
	}
	delete(q.readable, id)
}

// Close frees all stages.
func (q *Query) Close() {
	releaseAll(q.lineage)
	q.lineage, q.readable = nil, nil
}

func releaseAll(stages []*stage) {
	for _, s := range slices.Backward(stages) {
		s.release()
	}
}
