package exec

import (
	"slices"
	"sync"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
)

// Query runs the stages of one statement, and owns what they leave behind until Close.
type Query struct {
	*operator.Runtime
	// Arena is the parent of memory that lasts until Close.
	Arena     *memory.Arena
	scheduler *core.Scheduler
	// readable are the finished stages that a plan may still read.
	readable map[physical.StageID]*stage

	mu sync.Mutex
	// lineage is all stages that have run, since a lost output may need any of them again.
	lineage []*stage
}

// NewQuery returns a query that counts its work in progress. The caller must call Close.
func NewQuery(env *kernel.Env, scheduler *core.Scheduler, progress *metrics.Progress) *Query {
	return &Query{
		Runtime: operator.NewRuntime(env, scheduler.Local, progress), scheduler: scheduler,
		Arena: scheduler.Local.Budget.NewArena("a query"), readable: map[physical.StageID]*stage{},
	}
}

func (q *Query) hasCluster() bool { return q.scheduler.Cluster != nil }

// Release says that no plan will read a stage again. A cluster keeps the rows all the same, as it loses outputs often
// enough for computing them from the sources to cost more.
func (q *Query) Release(id physical.StageID) {
	if s := q.readable[id]; s != nil && !q.hasCluster() {
		s.drop()
	}
	delete(q.readable, id)
}

// Close frees all stages and arenas.
func (q *Query) Close() {
	q.Arena.Release()
	releaseAll(q.lineage)
	q.lineage = nil
	clear(q.readable)
}

func releaseAll(stages []*stage) {
	for _, s := range slices.Backward(stages) {
		s.release()
	}
}
