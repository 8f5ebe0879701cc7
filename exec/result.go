package exec

import (
	"context"
	"errors"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/blocks"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

const lastStageName = "last stage"

// sink takes the rows that one task computes. Partitions are begun in order, so it may wait for those before its own.
type sink interface {
	BeginPartition(partition int) error
	// Write takes a batch of a partition, in any encoding, as a loan.
	Write(partition int, batch *vector.Batch) error
	// EndPartition follows the last batch of a partition, even if it had none.
	EndPartition(partition int) error
	// Finish is called after the task's last batch, unless the task failed.
	Finish() error
}

// sinkMaker returns the sink of a task.
type sinkMaker func(*core.Task) (sink, error)

// consumer is where the rows of a last stage go, in the driver's process. It is zero for any other stage.
type consumer struct {
	newSink sinkMaker
	// from, if set, is a stage that has computed the rows on a cluster.
	from *stage
}

// consume runs a plan whose stages have finished into sinks, one per task.
func (q *Query) consume(ctx context.Context, p logical.Plan, divides bool, newSink sinkMaker) error {
	code := stageCode{plan: p, layout: physical.Layout{Partitions: 1}, divides: divides}
	last := q.newStage(code, p)
	if q.hasCluster() {
		if limit, ok := p.(*physical.CollectLimit); ok {
			last.plan = &physical.LocalLimit{Count: physical.Reach(&limit.Limit), Input: p}
		}
		if err := last.run(ctx, lastStageName); err != nil {
			return err
		}
		last = &stage{stageCode: code, query: q, credited: p, consumer: consumer{from: last}}
	}
	last.newSink = newSink
	err := last.run(ctx, lastStageName)
	if lost, ok := errors.AsType[*dag.FetchError](err); ok {
		return blocks.ErrCorrupt.Errorf("%s", lost)
	}
	return err
}

// mostTries bounds the runs of a last stage that finds its input or its own spills corrupt.
const mostTries = 4

// Stream runs a plan whose stages have finished, and passes its rows to yield in order, until that returns false.
// The batches are flat, and are the caller's to keep. It starts again after a lost block, if it has given no rows.
func (q *Query) Stream(ctx context.Context, p logical.Plan, yield func(*vector.Batch) bool) error {
	for tries, given := 1, false; ; tries++ {
		err := q.stream(ctx, p, func(batch *vector.Batch) bool {
			given = true
			return yield(batch)
		})
		if given || tries == mostTries || !errors.Is(err, blocks.ErrCorrupt) {
			return err
		}
	}
}

// Collect is Stream into one batch. It stops once that has more rows than mostRows, or more bytes than mostBytes.
func (q *Query) Collect(ctx context.Context, p logical.Plan, mostRows, mostBytes int64) (*vector.Batch, error) {
	for tries := 1; ; tries++ {
		rows := vector.NewBatch(nil, logical.TypesOf(p.Output()))
		err := q.stream(ctx, p, func(batch *vector.Batch) bool {
			rows.AppendAll(batch)
			return rows.Rows() <= mostRows && rows.Size() <= mostBytes
		})
		if tries == mostTries || !errors.Is(err, blocks.ErrCorrupt) {
			return rows, err
		}
	}
}

func (q *Query) stream(ctx context.Context, p logical.Plan, yield func(*vector.Batch) bool) error {
	if row := q.constantRow(p); row != nil && ctx.Err() == nil {
		yield(row)
		return nil
	}
	columns := logical.TypesOf(p.Output())
	if limit, ok := p.(*physical.CollectLimit); ok {
		yield = limited(limit, columns, yield)
	}
	batches := core.NewStream[*vector.Batch](q.Executor.Cores())
	return batches.Read(ctx, func(ctx context.Context) error {
		return q.consume(ctx, p, physical.MayDivide(p), func(task *core.Task) (sink, error) {
			return streamSink{batches, task, columns, 2 * q.BatchBytes}, nil
		})
	}, yield)
}

// limited applies the limit that a plan leaves to its reader.
func limited(limit *physical.CollectLimit, columns []types.Type, yield func(*vector.Batch) bool) func(*vector.Batch) bool {
	wanted := blocks.Selection{Skip: limit.Offset, Take: physical.Reach(&limit.Limit) - limit.Offset}
	return func(batch *vector.Batch) bool {
		from, to := wanted.Pass(batch.Len)
		if from == to {
			return wanted.Take > 0
		}
		part := vector.NewBatch(nil, columns)
		part.AppendRange(batch, from, to)
		return yield(part) && wanted.Take > 0
	}
}

type streamSink struct {
	batches *core.Stream[*vector.Batch]
	task    *core.Task
	columns []types.Type
	// mostAhead is about the bytes that may wait for the reader in one partition.
	mostAhead int64
}

func (s streamSink) BeginPartition(partition int) error { return s.batches.Begin(s.task, partition) }

func (s streamSink) Write(partition int, batch *vector.Batch) error {
	kept := vector.NewBatch(nil, s.columns)
	kept.AppendAll(batch)
	bytes := 2*kept.Size() + vector.Overhead(len(s.columns)) // on the Go heap, where garbage doubles them
	return s.batches.Put(s.task, partition, kept, int(core.BufferedValues*bytes/s.mostAhead))
}

func (s streamSink) EndPartition(partition int) error {
	s.batches.End(partition)
	return nil
}

func (streamSink) Finish() error { return nil }

// resultReader returns a producer, in the driver's process, with a partition for each output of a finished stage.
func (s *stage) resultReader() operator.Producer {
	return operator.Reading(s.plan.Output(), s.tasks, func(ctx context.Context, task int) blocks.Reader {
		return s.query.Executor.ReadResult(ctx, s.result, task, core.Partition(0))
	})
}
