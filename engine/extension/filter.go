package extension

import (
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Filter returns the transform that copies the rows that keep accepts. They are not encoded again from their Go values,
// which could change their types.
func Filter[T any](name string, keep func(T) (bool, error)) logical.BindTransform {
	return func(schema types.Schema, env *kernel.Env) (logical.TransformFunc, types.Schema, error) {
		decoder, err := encode.NewDecoder[T](schema, env.Zone)
		return func(_ *core.Task, input logical.Batches) logical.Batches {
			return func(yield func(*vector.Batch, error) bool) {
				out := &vector.Batch{}
				for _, f := range schema {
					out.Columns = append(out.Columns, vector.New(f.Type))
				}
				var values []T
				var rows []int32
				for batch, err := range input {
					if err == nil {
						values, err = decoder.Append(values[:0], batch.Columns, vector.Sequence(batch.Len))
					}
					if err == nil {
						rows, err = appendKept(rows[:0], name, values, keep)
					}
					if err != nil {
						yield(nil, err)
						return
					}
					out.Reset()
					if out.Append(batch, rows); out.Len > 0 && !yield(out, nil) {
						return
					}
				}
			}
		}, schema, err
	}
}

func appendKept[T any](rows []int32, name string, values []T, keep func(T) (bool, error)) ([]int32, error) {
	err := guard(name, func() error {
		for i, value := range values {
			if kept, err := keep(value); err != nil {
				return failure(name, err)
			} else if kept {
				rows = append(rows, int32(i))
			}
		}
		return nil
	})
	return rows, err
}
