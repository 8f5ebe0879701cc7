package exec

import (
	"context"
	"slices"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
)

// Query runs the stages of one statement, and owns what they leave behind until Close.
type Query struct {
	Env       *kernel.Env
	Budget    *memory.Budget
	Disk      *memory.Disk
	Scheduler *core.Scheduler
	Progress  *metrics.Progress
	// Cluster, if set, runs the stages.
	Cluster core.Cluster

	operators map[logical.Plan]*metrics.Operator
	stages    map[physical.StageID]*stageOutput
	// dispatched are all stages that the cluster was given. A lost output may need any of them again.
	dispatched []*dag.Stage
}

// Metrics returns the counters of a node that has run, or nil.
func (q *Query) Metrics(p logical.Plan) *metrics.Operator { return q.operators[p] }

func (q *Query) counters(p logical.Plan) *metrics.Operator {
	if q.operators[p] == nil {
		if q.operators == nil {
			q.operators = map[logical.Plan]*metrics.Operator{}
		}
		q.operators[p] = &metrics.Operator{}
	}
	return q.operators[p]
}

func (q *Query) batchRows() int { return conf.BatchRows.Get(q.Env.Settings) }

// Stream runs a plan whose stages have finished, and passes its rows to yield in order, until that returns false.
// The batches are flat, and are the caller's to keep.
func (q *Query) Stream(ctx context.Context, p logical.Plan, yield func(*vector.Batch) bool) error {
	return q.withPipeline(ctx, p, q.mayDivide(p), func(ctx context.Context, rdd *pipeline) error {
		columns := logical.TypesOf(p.Output())
		keep := func(block core.Block) core.Block {
			kept := vector.NewBatch(nil, columns)
			kept.AppendAll(block.(*vector.Batch))
			return kept
		}
		return q.Scheduler.Stream(ctx, rdd, keep, func(block core.Block) bool { return yield(block.(*vector.Batch)) })
	})
}

// Sink takes the rows that one task computes.
type Sink interface {
	// Write takes a batch of a partition, in any encoding, as a loan.
	Write(partition int, batch *vector.Batch) error
	// EndPartition follows the last batch of a partition, even if it had none.
	EndPartition(partition int) error
	// Finish is called after the task's last batch, unless the task failed.
	Finish() error
}

// NewSink returns the sink of a task. Partitions are begun in order, so a sink may wait for those before its own.
type NewSink func(*core.Task) (Sink, error)

// Write runs a plan whose stages have finished into sinks, one per task.
func (q *Query) Write(ctx context.Context, p logical.Plan, newSink NewSink) error {
	// Dividing would scatter the rows of one file over several.
	return q.withPipeline(ctx, p, false, func(ctx context.Context, rdd *pipeline) error {
		return q.Scheduler.Run(ctx, rdd, func(t *core.Task) (core.Sink, error) {
			sink, err := newSink(t)
			return taskSink{sink, rdd, t}, err
		})
	})
}

type taskSink struct {
	Sink
	rdd  *pipeline
	task *core.Task
}

func (s taskSink) Consume(partition int) error {
	err := core.Drain(s.rdd, s.task, partition, func(block core.Block) error {
		return s.Write(partition, block.(*vector.Batch))
	})
	if err != nil {
		return err
	}
	return s.EndPartition(partition)
}

// withPipeline compiles a plan, and keeps what its tasks share alive while run runs.
func (q *Query) withPipeline(ctx context.Context, p logical.Plan, divides bool, run func(context.Context, *pipeline) error) error {
	ctx = metrics.WithLabel(ctx, "last stage")
	c := &compiler{Query: q, ctx: ctx, divides: divides}
	defer c.release()
	compile := c.whole
	if q.Cluster != nil {
		compile = c.dispatchResult
	}
	root := compile(p)
	if c.wait() != nil {
		return c.err
	}
	return run(ctx, c.pipeline(root))
}

// Release frees the rows of a stage that nothing will read again.
func (q *Query) Release(id physical.StageID) {
	if output := q.stages[id]; output != nil {
		output.release()
		delete(q.stages, id)
	}
}

// Close frees all stages.
func (q *Query) Close() {
	for id := range q.stages {
		q.Release(id)
	}
	for _, stage := range slices.Backward(q.dispatched) {
		q.Cluster.Driver().Post(dag.Released{Stage: stage})
	}
	q.dispatched = nil
}
