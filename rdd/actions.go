package rdd

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

const (
	errResultSize types.ErrorClass = "RESULT_TOO_LARGE"
	errEmpty      types.ErrorClass = "EMPTY_COLLECTION"
)

// Collect returns all records, in order. It refuses more than spark.driver.maxResultSize.
func (r *RDD[T]) Collect(ctx context.Context) ([]T, error) {
	var total atomic.Int64
	most := conf.MaxResultSize.Get(r.context.host.Settings())
	parts, err := runAction(ctx, r, "Collect", func(_ *Task, input feed[T]) (records []T, err error) {
		sizer := codec.NewSizer[T]()
		size := int64(0)
		counted := int64(0)
		count := func() error {
			sum := total.Add(size - counted)
			counted = size
			if most > 0 && sum > most {
				return errResultSize.Errorf("the result is over %s; raise %s, or use Rows", memory.FormatBytes(most), conf.MaxResultSize.Name)
			}
			return nil
		}
		err = input(func(record T) error {
			records = append(records, record)
			size += sizer.Size(records[len(records)-1:])
			if size-counted < chargeStep {
				return nil
			}
			return count()
		})
		if err != nil {
			total.Add(-counted)
			return nil, err
		}
		return records, count()
	})
	return slices.Concat(parts...), err
}

// Count returns the number of records.
func (r *RDD[T]) Count(ctx context.Context) (total int64, err error) {
	err = r.act(ctx, "Count", func(ctx context.Context) error {
		counted, err := r.keep(ctx, "Count", span{to: r.partitions, counted: true})
		if err != nil {
			return err
		}
		defer counted.Stage.Release()
		for _, output := range counted.Outputs() {
			total += output.Rows[0]
		}
		return nil
	})
	return total, err
}

// Reduce merges all records, in order, by an f that is associative. It is an error if there are none.
func (r *RDD[T]) Reduce(ctx context.Context, f func(a, b T) (T, error)) (result T, err error) {
	reduce := func(_ *Task, input feed[T]) (state []T, err error) {
		err = input(func(record T) (err error) {
			if state == nil {
				state = []T{record}
			} else {
				state[0], err = f(state[0], record)
			}
			return err
		})
		return state, err
	}
	parts, err := runAction(ctx, r, "Reduce", reduce)
	if err != nil {
		return result, err
	}
	err = protect(func() error {
		all, err := reduce(nil, func(out sink[T]) error { return each(&attempt{}, slices.Concat(parts...), out) })
		if all == nil {
			return errEmpty.Errorf("Reduce needs at least one record")
		}
		result = all[0]
		return err
	})
	return result, err
}

// Take returns the first n records. It computes one partition, and then up to four times as many as it has so far.
func (r *RDD[T]) Take(ctx context.Context, n int) (taken []T, err error) {
	err = r.act(ctx, "Take", func(ctx context.Context) error {
		for from, to := 0, min(1, r.partitions); len(taken) < n && from < to; from, to = to, min(5*to, r.partitions) {
			wanted := n - len(taken)
			parts, err := runJob(ctx, r, "Take", span{from: from, to: to, most: wanted}, func(_ *Task, input feed[T]) (records []T, err error) {
				err = input(func(record T) error {
					records = append(records, record)
					return stopUnless(len(records) < wanted)
				})
				return records, err
			})
			if err != nil {
				return err
			}
			more := slices.Concat(parts...)
			taken = append(taken, more[:min(wanted, len(more))]...)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// TakeOrdered returns the n least records, in order.
func (r *RDD[T]) TakeOrdered(ctx context.Context, n int, compare func(a, b T) int) (least []T, err error) {
	cut := func(records []T) []T {
		slices.SortStableFunc(records, compare)
		return records[:max(min(n, len(records)), 0)]
	}
	parts, err := runAction(ctx, r, "TakeOrdered", func(_ *Task, input feed[T]) (records []T, err error) {
		full := false
		err = input(func(record T) error {
			if n > 0 && (!full || compare(record, records[n-1]) < 0) {
				records = append(records, record)
				if len(records)/2 > n {
					records, full = cut(records), true
				}
			}
			return nil
		})
		return cut(records), err
	})
	if err == nil {
		err = protect(func() error { least = cut(slices.Concat(parts...)); return nil })
	}
	return least, err
}

// Foreach calls f for each record, on many goroutines. If a task is tried again, f sees some records again.
func (r *RDD[T]) Foreach(ctx context.Context, f func(T) error) error {
	_, err := runAction(ctx, r, "Foreach", func(_ *Task, input feed[T]) (struct{}, error) { return struct{}{}, input(f) })
	return err
}

// ForeachPartition calls f for each partition.
func (r *RDD[T]) ForeachPartition(ctx context.Context, f func(*Task, iter.Seq[T]) error) error {
	_, err := runAction(ctx, r, "ForeachPartition", func(task *Task, input feed[T]) (struct{}, error) {
		return struct{}{}, f(task, sequence(task.attempt, input))
	})
	return err
}
