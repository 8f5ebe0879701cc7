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
	scheduler *core.Scheduler
	// readable are the finished stages that a plan may still read.
	readable map[physical.StageID]*stage

	mu sync.Mutex
	// lineage is all stages that have run, since a lost output may need any of them again.
	lineage []*stage
	arenas  []*memory.Arena
}

// NewQuery returns a query that counts its work in progress. The caller must call Close.
func NewQuery(env *kernel.Env, scheduler *core.Scheduler, progress *metrics.Progress) *Query {
	return &Query{Runtime: operator.NewRuntime(env, scheduler.Local, progress), scheduler: scheduler, readable: map[physical.StageID]*stage{}}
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

// NewArena returns memory that lasts until Close.
func (q *Query) NewArena(owner string) *memory.Arena {
	q.arenas = append(q.arenas, q.Budget.NewArena(owner))
	return q.arenas[len(q.arenas)-1]
}

// Close frees all stages and arenas.
func (q *Query) Close() {
	for _, arena := range q.arenas {
		arena.Release()
	}
	releaseAll(q.lineage)
	q.lineage = nil
	clear(q.readable)
}

func releaseAll(stages []*stage) {
	for _, s := range slices.Backward(stages) {
		s.release()
	}
}
