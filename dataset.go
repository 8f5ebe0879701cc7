package flint

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"slices"

	"github.com/flint/flint/engine/extension"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/rdd"
)

// Dataset is a DataFrame whose rows are taken as Go values, by the rules of Rows. Between two steps the values are
// columns again, so only their exported fields last. The functions that it is given run on many goroutines at once, and
// the optimizer cannot see into them: what a Column can say is faster said so.
type Dataset[T any] struct{ df *DataFrame }

// As takes the rows of a DataFrame as values of T.
func As[T any](df *DataFrame) Dataset[T] { return Dataset[T]{df} }

// DataFrame returns the rows as columns.
func (ds Dataset[T]) DataFrame() *DataFrame { return ds.df }

// Collect is the function Collect.
func (ds Dataset[T]) Collect(ctx context.Context) ([]T, error) { return Collect[T](ctx, ds.df) }

// Rows is the function Rows.
func (ds Dataset[T]) Rows(ctx context.Context) iter.Seq2[T, error] { return Rows[T](ctx, ds.df) }

func transform[T, U any](ds Dataset[T], name string, f func(context.Context, int, iter.Seq[T]) iter.Seq2[U, error]) Dataset[U] {
	return As[U](ds.df.transformed(&unresolved.Transform{Name: name, Bind: extension.MapPartitions(name, f), Input: ds.df.plan()}))
}

// Filter keeps the rows for whose values keep returns true. Their columns stay as they are, also those that T lacks.
func (ds Dataset[T]) Filter(keep func(T) (bool, error)) Dataset[T] {
	const name = "TypedFilter"
	return As[T](ds.df.transformed(&unresolved.Transform{Name: name, Bind: extension.Filter(name, keep), Input: ds.df.plan()}))
}

// Map gives the result of f for each value.
func Map[T, U any](ds Dataset[T], f func(T) (U, error)) Dataset[U] {
	return transform(ds, "MapElements", func(_ context.Context, _ int, values iter.Seq[T]) iter.Seq2[U, error] {
		return func(yield func(U, error) bool) { values(func(value T) bool { return yield(f(value)) }) }
	})
}

// FlatMap gives all the results of f for each value.
func FlatMap[T, U any](ds Dataset[T], f func(T) ([]U, error)) Dataset[U] {
	return transform(ds, "FlatMapElements", func(_ context.Context, _ int, values iter.Seq[T]) iter.Seq2[U, error] {
		return func(yield func(U, error) bool) {
			values(func(value T) bool {
				results, err := f(value)
				return yieldEach(yield, results, err)
			})
		}
	})
}

// yieldEach gives an error, or else some values, and reports whether more are wanted.
func yieldEach[U any](yield func(U, error) bool, values []U, err error) bool {
	if err != nil {
		return yield(*new(U), err)
	}
	return !slices.ContainsFunc(values, func(value U) bool { return !yield(value, nil) })
}

// KeyedDataset is a Dataset whose values are in groups.
type KeyedDataset[K, T any] struct{ keyed *DataFrame }

// GroupByKey groups the values whose keys are equal, as SQL compares them. All the fields of a key must be columns.
func GroupByKey[K, T any](ds Dataset[T], key func(T) (K, error)) KeyedDataset[K, T] {
	if err := encode.CheckWhole(reflect.TypeFor[K]()); err != nil {
		return KeyedDataset[K, T]{ds.df.session.failed(err)}
	}
	return KeyedDataset[K, T]{Map(ds, func(value T) (keyed extension.Keyed[K, T], err error) {
		keyed.Key, err = key(value)
		keyed.Value = value
		return keyed, err
	}).df}
}

// FlatMapGroups gives all the results of f for each group. The values can be read once, and need not fit in memory.
func FlatMapGroups[K, T, U any](groups KeyedDataset[K, T], f func(K, iter.Seq[T]) iter.Seq2[U, error]) Dataset[U] {
	const name = "MapGroups"
	df := groups.keyed
	return As[U](df.transformed(&unresolved.Transform{Name: name, Bind: extension.MapGroups(name, f), Grouped: true, Input: df.plan()}))
}

// ReduceGroups gives each key with what f makes of its values, two at a time. They are in the columns key and value.
func ReduceGroups[K comparable, T any](groups KeyedDataset[K, T], f func(a, b T) (T, error)) Dataset[rdd.Pair[K, T]] {
	return MapGroups(groups, func(key K, values iter.Seq[T]) (pair rdd.Pair[K, T], err error) {
		isFirst := true
		for value := range values {
			if isFirst {
				pair.Key, pair.Value, isFirst = key, value, false
			} else if pair.Value, err = f(pair.Value, value); err != nil {
				break
			}
		}
		return pair, err
	})
}

// MapGroups gives the result of f for each group.
func MapGroups[K, T, U any](groups KeyedDataset[K, T], f func(K, iter.Seq[T]) (U, error)) Dataset[U] {
	return FlatMapGroups(groups, func(key K, values iter.Seq[T]) iter.Seq2[U, error] {
		return func(yield func(U, error) bool) { yield(f(key, values)) }
	})
}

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
