package exec

import (
	"cmp"
	"context"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// task is where the operators of one goroutine run.
type task struct {
	*core.Task
	*runtime
	// place is what functions such as spark_partition_id know of the task.
	place builtin.Task
	// scratch holds buffers of about one batch.
	scratch *memory.Arena
	// err is the first failure in making an operator. Such an operator must not be opened.
	err error
}

// newTask returns the place for the operators of a task that is running.
func (r *runtime) newTask(running *core.Task) *task {
	t := &task{Task: running, runtime: r, scratch: r.Budget.NewArena("a task")}
	running.OnCompletion(t.scratch.Release)
	return t
}

// fail records a failure in making an operator. It passes over nil.
func (t *task) fail(err error) { t.err = cmp.Or(t.err, err) }

// cancelled returns why the task should stop, or nil. Every loop that can run for long checks it once per batch.
func (t *task) cancelled() error {
	if t.Context.Err() == nil {
		return nil
	}
	return context.Cause(t.Context)
}

// arena returns memory that lasts as long as the task, and is reported as an operator's.
func (t *task) arena(owner string, counters *metrics.Operator) *memory.Arena {
	arena := t.Budget.NewArena(owner)
	arena.Abandoned = t.Context.Done()
	t.OnCompletion(func() {
		counters.PeakBytes.Add(arena.Peak())
		arena.Release()
	})
	return arena
}

func (t *task) evaluator() eval.Context {
	return eval.Context{Env: t.Env, Task: &t.place, Arena: t.scratch}
}

// projection returns the means to compute expressions over batches of some columns.
func (t *task) projection(exprs []logical.Expr, input []logical.Column) *eval.Projection {
	projection, err := t.evaluator().Projection(exprs, input)
	t.fail(err)
	return projection
}

// predicate returns the means to test a condition on batches of some columns.
func (t *task) predicate(condition logical.Expr, input []logical.Column) *eval.Predicate {
	predicate, err := t.evaluator().Predicate(condition, input)
	t.fail(err)
	return predicate
}

// newBatch returns an empty batch in the task's scratch space.
func (t *task) newBatch(columns []logical.Column) *vector.Batch {
	return vector.NewBatch(t.scratch, logical.TypesOf(columns))
}

// accumulator returns the states of an aggregate call, in an arena.
func (t *task) accumulator(call logical.AggregateCall, result types.Type, arena *memory.Arena) builtin.Accumulator {
	accumulator, err := call.Function.NewAccumulator(physical.DescribeCall(t.Env, call, result), arena)
	t.fail(err)
	return accumulator
}
