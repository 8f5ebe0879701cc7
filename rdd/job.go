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

// runJob returns what f makes of each of some partitions. It runs in this process, over what a cluster has computed.
func runJob[T, R any](ctx context.Context, r *RDD[T], name string, over span, f func(*Task, feed[T]) (R, error)) ([]R, error) {
	p := r.writer(over, r.context.host.Settings())
	p.readsKept = r.context.hasCluster()
	read := r.each
	if p.readsKept {
		kept, err := r.keep(ctx, name, over)
		if err != nil {
			return nil, err
		}
		defer kept.Stage.Release()
		read = func(t *attempt, partition int, out sink[T]) error {
			return r.readKept(t.ctx, kept, partition-over.from, out)
		}
	}
	p.do = func(t *attempt, partition int) (_ *dag.Output, err error) {
		t.value, err = f(&Task{t, partition}, func(out sink[T]) error { return withoutStop(read(t, partition, out)) })
		return &dag.Output{}, err
	}
	done, err := p.runStage(ctx, name, true)
	if err != nil {
		return nil, err
	}
	defer done.Stage.Release()
	var values []R
	for _, output := range done.Outputs() {
		values = append(values, output.Local.(outcome).value.(R))
	}
	return values, nil
}

// runAction is an action of one job, over all partitions.
func runAction[T, R any](ctx context.Context, r *RDD[T], name string, f func(*Task, feed[T]) (R, error)) (values []R, err error) {
	err = r.act(ctx, name, func(ctx context.Context) (err error) {
		values, err = runJob(ctx, r, name, r.all(), f)
		return err
	})
	return values, err
}
