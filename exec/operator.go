package exec

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/rdd/core"
)

// An operator computes partitions for one task, one after another, and keeps its buffers between them.
type operator interface {
	// open starts on a partition, and abandons any earlier one.
	open(partition int) error
	batchSource
}

type batchSource interface {
	// next returns a batch that has rows, as a loan until the next call; at the end, nil.
	next() (*vector.Batch, error)
}

// endOfTask is the partition that makes an operator which holds rows back give them up.
const endOfTask = -1

// producer is a compiled plan node: the means for each task to make its own operator.
type producer struct {
	// columns are those of the plan that the batches have, in order.
	columns    []logical.Column
	partitions int
	// holdsBack is set if rows may come out only at endOfTask.
	holdsBack bool
	create    func(*task) operator
}

// over returns a producer with the partitions of p.
func (p producer) over(columns []logical.Column, create func(*task) operator) producer {
	return producer{columns: columns, partitions: p.partitions, create: create}
}

// task is where the operators of one goroutine run.
type task struct {
	*core.Task
	query          *Query
	batchRows      int
	spillThreshold int64
	place          builtin.Task
	// scratch holds buffers of about one batch.
	scratch *memory.Arena
	// err is the first failure in making an operator. Such an operator must not be opened.
	err error
}

func (q *Query) newTask(t *core.Task) *task {
	made := &task{Task: t, query: q, batchRows: q.batchRows(), scratch: q.Budget.NewArena("a task")}
	made.spillThreshold = conf.SpillThreshold.GetOr(q.Env.Settings, math.MaxInt64)
	t.OnCompletion(made.scratch.Release)
	return made
}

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
	arena := t.query.Budget.NewArena(owner)
	arena.Abandoned = t.Context.Done()
	t.OnCompletion(func() {
		counters.PeakBytes.Add(arena.Peak())
		arena.Release()
	})
	return arena
}

func (t *task) evaluator() eval.Context {
	return eval.Context{Env: t.query.Env, Task: &t.place, Arena: t.scratch}
}

func (t *task) projection(exprs []logical.Expr, input []logical.Column) *eval.Projection {
	projection, err := t.evaluator().Projection(exprs, input)
	t.fail(err)
	return projection
}

func (t *task) predicate(condition logical.Expr, input []logical.Column) *eval.Predicate {
	predicate, err := t.evaluator().Predicate(condition, input)
	t.fail(err)
	return predicate
}

// newBatch returns an empty batch in the task's scratch space.
func (t *task) newBatch(columns []logical.Column) *vector.Batch {
	return vector.NewBatch(t.scratch, logical.TypesOf(columns))
}

// drain passes the rest of an operator's partition to f.
func drain(input batchSource, f func(*vector.Batch) error) error {
	for {
		batch, err := input.next()
		if batch == nil || err != nil {
			return err
		}
		if err := f(batch); err != nil {
			return err
		}
	}
}

// measured counts what an operator gives, and its time.
type measured struct {
	operator
	counters *metrics.Operator
	took     time.Duration
}

func (m *measured) open(partition int) error {
	m.took = 0
	defer m.since(time.Now())
	return m.operator.open(partition)
}

func (m *measured) since(start time.Time) {
	took := time.Since(start)
	m.took += took
	m.counters.Nanos.Add(int64(took))
}

func (m *measured) next() (*vector.Batch, error) {
	start := time.Now()
	batch, err := m.operator.next()
	if m.since(start); batch == nil {
		m.counters.AddPartition(m.took)
	} else {
		m.counters.Rows.Add(int64(batch.Len))
	}
	return batch, err
}
