package rdd

import (
	"cmp"
	"context"
	"iter"

	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
)

// Rows gives the records in order. They are computed first, and wait on disk if they do not fit in memory.
func (r *RDD[T]) Rows(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		partitions, err := r.materialize(ctx, "Rows", false)
		if err != nil {
			yield(*new(T), err)
		}
		for _, partition := range partitions {
			for record, err := range partition {
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}

// Materialize computes the records as Rows does, and returns an iterator for each partition. They can be read at once,
// and again, until ctx ends, which frees them.
func (r *RDD[T]) Materialize(ctx context.Context) ([]iter.Seq2[T, error], error) {
	return r.materialize(ctx, "Materialize", true)
}

func (r *RDD[T]) materialize(ctx context.Context, name string, final bool) (partitions []iter.Seq2[T, error], _ error) {
	p := r.context.process
	var kept *dag.Result
	err := r.act(ctx, name, func(job context.Context) (err error) {
		kept, err = r.keep(job, name, r.all())
		if err != nil {
			return err
		}
		kept.Final = final && !p.hasCluster()
		context.AfterFunc(ctx, kept.Stage.Release)
		return nil
	})
	for task := 0; err == nil && task < r.partitions; task++ {
		partitions = append(partitions, func(yield func(T, error) bool) {
			err := p.hold(ctx, func(ctx context.Context) error {
				return r.readKept(ctx, kept, task, func(record T) error { return stopUnless(yield(record, nil)) })
			})
			if err = withoutStop(err); err != nil {
				yield(*new(T), err)
			}
		})
	}
	return partitions, err
}

// keep runs a job whose outputs are some partitions as they are, until its stage is released.
func (n *node) keep(ctx context.Context, name string, over span) (*dag.Result, error) {
	return n.writer(over, n.context.host.Settings()).runStage(ctx, name, false)
}

// kept returns the writing that keeps what is wanted of a partition.
func (r *RDD[T]) kept(wanted span) writing {
	if wanted.counted {
		return func(t *attempt, partition int) (*dag.Output, error) {
			var count int64
			err := r.each(t, partition, func(T) error { count++; return nil })
			return &dag.Output{Rows: []int64{count}}, err
		}
	}
	return writingOf(r.codec, 1, func(t *attempt, partition int, out func(int, T) error) error {
		given := 0
		return withoutStop(r.each(t, partition, func(record T) error {
			given++
			return cmp.Or(out(0, record), stopUnless(given != wanted.most))
		}))
	})
}

// readKept passes on what a task kept, and goes on where it was if that has to be computed again.
func (r *RDD[T]) readKept(ctx context.Context, from *dag.Result, task int, out sink[T]) error {
	kept := r.context.executor.ReadResult(ctx, from, task, core.Partition(0))
	return readFrames(&attempt{}, r.codec(), kept, out)
}
