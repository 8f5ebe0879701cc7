package operator

import (
	"math"
	"sync"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
)

// Runtime is what the operators of one statement share within one process.
type Runtime struct {
	Env      *kernel.Env
	Budget   *memory.Budget
	Progress *metrics.Progress
	Executor *core.Executor
	// BatchRows is the most rows of a batch, and BatchBytes about the most that a copy of it takes, unless it has one row.
	BatchRows  int
	BatchBytes int64
	// SpillThreshold is the size, in bytes, at which the user wants operators to spill, whatever the budget.
	SpillThreshold int64

	*statement
}

// statement is the part of a Runtime that all stages share.
type statement struct {
	quota     blocks.Quota
	mu        sync.Mutex
	operators map[logical.Plan]*metrics.Operator
}

// NewRuntime returns a runtime that counts its work in progress.
func NewRuntime(env *kernel.Env, executor *core.Executor, progress *metrics.Progress) *Runtime {
	const batchesPerCore, leastBytes, mostBytes = 32, 64 << 10, 8 << 20
	return &Runtime{
		Env: env, Budget: executor.Budget, Progress: progress, Executor: executor,
		BatchRows:      conf.BatchRows.Get(env.Settings),
		BatchBytes:     min(max(executor.Budget.Limit()/int64(batchesPerCore*executor.Cores()), leastBytes), mostBytes),
		SpillThreshold: conf.SpillThreshold.GetOr(env.Settings, math.MaxInt64),
		statement: &statement{
			quota: blocks.Quota{Limit: conf.SpillQuota.Get(env.Settings)}, operators: map[logical.Plan]*metrics.Operator{},
		},
	}
}

// Metrics returns the counters of a node that has run, or nil.
func (r *Runtime) Metrics(p logical.Plan) *metrics.Operator {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.operators[p]
}

// Counters returns those of a node that is about to run.
func (r *Runtime) Counters(p logical.Plan) *metrics.Operator {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.operators[p] == nil {
		r.operators[p] = &metrics.Operator{}
	}
	return r.operators[p]
}
