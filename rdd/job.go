package rdd

import (
	"context"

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

// span is what a job wants: the partitions from one up to another.
type span struct {
	from, to int
	// most, unless it is 0, is how many records of each are of use. With counted, only their number is.
	most    int
	counted bool
}

func (n *node) all() span { return span{to: n.partitions} }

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
	var parents []*dag.Stage
	var err error
	read := r.each
	if p.host.Cluster == nil {
		parents, err = r.parentStages(settings)
	} else {
		var kept *dag.Result
		var release func()
		kept, release, err = r.keep(ctx, name, over)
		defer release()
		read = func(t *attempt, partition int, out sink[T]) error {
			return r.readKept(t.ctx, kept, partition-over.from, out)
		}
	}
	if err != nil {
		return nil, err
	}
	stage, reports := p.localStage(name, over, parents, settings, func(ctx context.Context, of *dag.Attempt) (*dag.Output, error) {
		var value R
		t, err := p.runAttempt(ctx, of, settings, func(t *attempt) (err error) {
			partition := over.from + of.Task
			value, err = f(&Task{t, partition}, func(out sink[T]) error { return withoutStop(read(t, partition, out)) })
			return err
		})
		return &dag.Output{Local: result[R]{value, t.updates}}, err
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
