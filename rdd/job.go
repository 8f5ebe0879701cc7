package rdd

import (
	"context"
	"iter"

	"github.com/flint/flint/rdd/core/dag"
)

// act runs an action, which may have several jobs, and then writes the checkpoints that are due.
func (n *node) act(ctx context.Context, name string, action func(context.Context) error) error {
	return n.context.enter(ctx, name, func(ctx context.Context) error {
		err := n.resolve(ctx)
		if err == nil {
			err = action(ctx)
		}
		if err == nil {
			err = n.writeCheckpoints(ctx)
		}
		return err
	})
}

// span is the partitions that a job is over: those from one up to another.
type span struct{ from, to int }

func (n *node) all() span { return span{0, n.partitions} }

// A feed passes the records of a partition to a sink.
type feed[T any] = func(sink[T]) error

type result[R any] struct {
	value R
	updates
}

func (result[R]) Release() {}

// runJob returns what f makes of each of some partitions.
func runJob[T, R any](ctx context.Context, r *RDD[T], name string, over span, f func(*Task, feed[T]) (R, error)) ([]R, error) {
	p, settings := r.context.process, r.context.host.Settings()
	stage, reports := p.newStage(r.node, name, over.to-over.from, settings, func(ctx context.Context, of *dag.Attempt) (*dag.Output, error) {
		var made result[R]
		var err error
		made.updates, err = p.runAttempt(ctx, of, settings, func(t *attempt) (err error) {
			partition := over.from + of.Task
			made.value, err = f(&Task{t, partition}, func(out sink[T]) error { return withoutStop(r.each(t, partition, out)) })
			return err
		})
		return &dag.Output{Local: made}, err
	})
	defer p.local.Post(dag.Released{Stage: stage})
	outputs, err := p.local.Run(ctx, stage)
	if err != nil {
		return nil, err
	}
	values := make([]R, len(outputs))
	for i, output := range outputs {
		values[i] = output.Local.(result[R]).value
	}
	return values, r.settle(reports)
}

// runAction is an action of one job, over all partitions.
func runAction[T, R any](ctx context.Context, r *RDD[T], name string, f func(*Task, feed[T]) (R, error)) (values []R, err error) {
	err = r.act(ctx, name, func(ctx context.Context) (err error) {
		values, err = runJob(ctx, r, name, r.all(), f)
		return err
	})
	return values, err
}

// keptWhole returns the writing that keeps a partition as it is.
func (r *RDD[T]) keptWhole() writing {
	return writingOf(r.codec, 1, func(t *attempt, partition int, out func(int, T) error) error {
		return r.each(t, partition, func(record T) error { return out(0, record) })
	})
}

// readResult passes on what a task kept, and goes on where it was if that has to be computed again.
func (r *RDD[T]) readResult(ctx context.Context, from *dag.Result, task int, out func([]T) error) error {
	reader, given := frameReader[T]{codec: r.codec()}, 0
	return from.Read(ctx, task, func(output *dag.Output, use func() error) error {
		skip := given
		return reader.fetch(ctx, r.context.process, output, 0, func(records []T) error {
			if err := use(); err != nil {
				return err
			}
			skipped := min(skip, len(records))
			skip, given = skip-skipped, given+len(records)-skipped
			return out(records[skipped:])
		})
	})
}

// Rows gives the records in order. They are computed first, and wait on disk if they do not fit in memory.
func (r *RDD[T]) Rows(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		stopped := false
		err := r.act(ctx, "Rows", func(ctx context.Context) error {
			p := r.context.process
			stage, reports := p.writingStage(r.node, "Rows", p.host.Settings(), r.keptWhole())
			defer p.local.Post(dag.Released{Stage: stage})
			kept, err := p.local.Compute(ctx, stage)
			if err == nil {
				err = r.settle(reports)
			}
			for task := 0; task < stage.Tasks && err == nil; task++ {
				err = r.readResult(ctx, kept, task, func(records []T) error {
					for _, record := range records {
						if stopped = !yield(record, nil); stopped {
							return errStop
						}
					}
					return context.Cause(ctx)
				})
			}
			return err
		})
		if err != nil && !stopped {
			yield(*new(T), err)
		}
	}
}
