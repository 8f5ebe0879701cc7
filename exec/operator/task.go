package operator

import (
	"cmp"
	"context"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/logical/plantext"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Task is where the operators of one goroutine run.
type Task struct {
	*core.Task
	*Runtime
	// Place is what functions such as spark_partition_id know of the task.
	Place *builtin.Task
	// Scratch holds buffers of about one batch.
	Scratch *memory.Arena
	// Err is the first failure in making an operator. Such an operator must not be opened.
	Err error
	// Listeners free what the operators hold. A task from NewTask completes them when it ends.
	core.Listeners
	// making has the counters of the operator that is being made, if any.
	making *metrics.Operator
}

// NewTask returns the place for the operators of a task that is running.
func (r *Runtime) NewTask(running *core.Task) *Task {
	t := r.newTask(running, &builtin.Task{})
	running.OnCompletion(t.Complete)
	return t
}

func (r *Runtime) newTask(running *core.Task, place *builtin.Task) *Task {
	t := &Task{Task: running, Runtime: r, Place: place, Scratch: r.Budget.NewArena("a batch of rows")}
	t.Scratch.Abandoned = running.Context.Done()
	t.OnCompletion(t.Scratch.Release)
	return t
}

// NewScope returns a place within t for operators that are done before it is. The caller must complete it.
func (t *Task) NewScope() *Task { return t.newTask(t.Task, t.Place) }

// NewNumbering is NewScope for operators whose partitions have numbers of their own, which the caller sets in its Place.
// So rand(seed) gives the same values below a union or a coalesce as without it, as in Spark.
func (t *Task) NewNumbering() *Task { return t.newTask(t.Task, &builtin.Task{}) }

// Fail records a failure in making an operator. It passes over nil.
func (t *Task) Fail(err error) { t.Err = cmp.Or(t.Err, err) }

// Cancelled returns why the task should stop, or nil. Every loop that can run for long checks it once per batch.
func (t *Task) Cancelled() error { return context.Cause(t.Context) }

// Arena returns memory that lasts as long as the task, and is reported as an operator's.
func (t *Task) Arena(owner string, counters *metrics.Operator) *memory.Arena {
	arena := t.Budget.NewArena(owner)
	arena.Abandoned = t.Context.Done()
	t.OnCompletion(func() {
		counters.PeakBytes.Add(arena.Peak())
		arena.Release()
	})
	return arena
}

func (t *Task) evaluator() eval.Context {
	c := eval.Context{Env: t.Env, Task: t.Place, Arena: t.Scratch, MostBytes: 2 * t.BatchBytes}
	if t.making != nil {
		c.OnSlowCall = slowCallsTo(t.making)
	}
	return c
}

// slowCallsTo returns a function, for one goroutine, that credits an operator with the time of its expressions.
func slowCallsTo(counters *metrics.Operator) func(logical.Expr, time.Duration) {
	var texts map[logical.Expr]string
	return func(e logical.Expr, took time.Duration) {
		if texts == nil {
			texts = map[logical.Expr]string{}
		}
		if texts[e] == "" {
			texts[e] = plantext.Expr(e)
		}
		counters.AddExpression(metrics.Expression{Text: texts[e], Time: took})
	}
}

// Projection returns the means to compute expressions over batches of some columns.
func (t *Task) Projection(exprs []logical.Expr, input []logical.Column) *eval.Projection {
	projection, err := t.evaluator().Projection(exprs, input)
	t.Fail(err)
	return projection
}

// Predicate returns the means to test a condition on batches of some columns.
func (t *Task) Predicate(condition logical.Expr, input []logical.Column) *eval.Predicate {
	predicate, err := t.evaluator().Predicate(condition, input)
	t.Fail(err)
	return predicate
}

// NewBatch returns an empty batch in the task's scratch space.
func (t *Task) NewBatch(columns []logical.Column) *vector.Batch {
	return vector.NewBatch(t.Scratch, logical.TypesOf(columns))
}

// Accumulator returns the states of an aggregate call, in an arena.
func (t *Task) Accumulator(call logical.AggregateCall, result types.Type, arena *memory.Arena) builtin.Accumulator {
	accumulator, err := call.Function.NewAccumulator(physical.DescribeCall(t.Env, call, result), arena)
	t.Fail(err)
	return accumulator
}
