package flint

import (
	"cmp"
	"context"
	"iter"
)

// Task is the work on one partition of a Dataset, as a function of yours sees it.
type Task struct {
	ctx       context.Context
	partition int
	listeners []func() error
}

// Context ends when the task is to stop. That includes a failure of its input, which then ends early: look at the
// context's error before you act on a partition as a whole.
func (t *Task) Context() context.Context { return t.ctx }

// Partition returns the index of the partition.
func (t *Task) Partition() int { return t.partition }

// OnCompletion has f called when the task ends, however it ends, the last to be registered first. Its error fails the
// query, but does not stop the others from being called.
func (t *Task) OnCompletion(f func() error) { t.listeners = append(t.listeners, f) }

// MapPartitions gives the results of f for each partition, whose values can be read once: a second loop goes on where
// the first broke off.
func MapPartitions[T, U any](ds Dataset[T], f func(*Task, iter.Seq[T]) iter.Seq2[U, error]) Dataset[U] {
	return transform(ds, "MapPartitions", func(ctx context.Context, partition int, values iter.Seq[T]) iter.Seq2[U, error] {
		return func(yield func(U, error) bool) {
			wanted := true
			err := (&Task{ctx: ctx, partition: partition}).run(func(t *Task) {
				f(t, values)(func(result U, err error) bool {
					wanted = yield(result, err)
					return wanted
				})
			})
			if err != nil && wanted {
				yield(*new(U), err)
			}
		}
	})
}

// run calls the listeners even if f, or one of them, panics.
func (t *Task) run(f func(*Task)) (err error) {
	defer func() {
		for _, listener := range t.listeners {
			defer func() { err = cmp.Or(err, listener()) }()
		}
	}()
	f(t)
	return nil
}
