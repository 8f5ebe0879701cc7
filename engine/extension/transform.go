package extension

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// MapPartitions returns the transform that passes the rows of each partition through f, with a context that ends
// if the input fails, and the index of the partition.
func MapPartitions[T, U any](name string, f func(context.Context, int, iter.Seq[T]) iter.Seq2[U, error]) logical.BindTransform {
	return bind(name, encode.NewEncoder[U], func(schema types.Schema, zone *time.Location) (partitionFunc[U], error) {
		decoder, err := encode.NewDecoder[T](schema, zone)
		return func(task *core.Task, input logical.Batches, failed *error) iter.Seq2[U, error] {
			return func(yield func(U, error) bool) {
				ctx, cancel := context.WithCancelCause(task.Context)
				defer cancel(nil)
				next, stop := iter.Pull2(input)
				defer stop()
				var values []T
				at := 0
				// The position is kept outside, so that a second loop goes on where the first broke off.
				rows := func(yield func(T) bool) {
					for *failed == nil {
						for at < len(values) {
							at++
							if !yield(values[at-1]) {
								return
							}
						}
						batch, err, more := next()
						if !more {
							return
						} else if at = 0; err == nil {
							values, err = decoder.Append(values[:0], batch.Columns, vector.Sequence(batch.Len))
						}
						*failed = err
						if err != nil {
							cancel(err)
						}
					}
				}
				f(ctx, task.Partition, rows)(yield)
			}
		}, err
	})
}

// A partitionFunc gives a user's results. The values that the user reads cannot carry an error, so they end early, and
// it is put in failed.
type partitionFunc[U any] func(task *core.Task, input logical.Batches, failed *error) iter.Seq2[U, error]

func bind[U any](
	name string, newEncoder func() (*encode.Encoder[U], error), prepare func(types.Schema, *time.Location) (partitionFunc[U], error),
) logical.BindTransform {
	return func(schema types.Schema, env *kernel.Env) (logical.TransformFunc, types.Schema, error) {
		compute, err := prepare(schema, env.Zone)
		encoder, unsupported := newEncoder()
		if err = cmp.Or(err, unsupported); err != nil {
			return nil, nil, err
		}
		return func(task *core.Task, input logical.Batches) logical.Batches {
			var failed error
			results := func(yield func(U, error) bool) { compute(task, input, &failed)(yield) }
			return func(yield func(*vector.Batch, error) bool) {
				out := encoder.NewBatch()
				length := newRunLength(conf.BatchRows.Get(env.Settings))
				for run, err := range runsOf(name, results, length) {
					out.Reset()
					if cmp.Or(failed, err) == nil {
						err = encoder.Append(out, run)
					}
					length.observe(out.Size() / max(out.Rows(), 1))
					if !yield(out, cmp.Or(failed, err)) {
						return
					}
				}
				if failed != nil {
					yield(nil, failed)
				}
			}
		}, encoder.Schema, nil
	}
}
