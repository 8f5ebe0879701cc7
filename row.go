package flint

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Row holds the values of a row whose columns are not known in advance: nil for NULL, and otherwise the Go type that
// suits each column best. Schema gives their names.
type Row = encode.Row

// decoding runs a query, and passes each batch to f, with the means to decode it, until f returns false or fails.
func decoding[T any](ctx context.Context, df *DataFrame, f func(*encode.Decoder[T], *vector.Batch) (bool, error)) error {
	var decoder *encode.Decoder[T]
	var failure error
	_, err := df.run(ctx, engine.Request{
		Begin: func(schema types.Schema, zone *time.Location) bool {
			if len(schema) > 0 || reflect.TypeFor[T]() == reflect.TypeFor[Row]() {
				decoder, failure = encode.NewDecoder[T](schema, zone)
			} else {
				failure = errArgument.Errorf("the result has no columns to read")
			}
			return failure == nil
		},
		Yield: func(batch *vector.Batch) (more bool) {
			more, failure = f(decoder, batch)
			return more && failure == nil
		},
	})
	return cmp.Or(failure, err)
}

// Rows runs a query, and gives its rows while they are computed. An error is the last thing given. Leaving the loop
// stops the query.
//
// The fields of a struct take the columns with their names, without regard to case, or with the name in their tag
// `flint:"name"`. A field that finds none takes the one that its db or json tag names, or whose name differs only in
// underscores. Any other T takes a single column, and Row takes any. NULL needs a pointer, a slice, a map or an sql.Null.
// A value that does not fit its field is an error, but a float64 takes the nearest to any number. A pointer to a struct
// is read as the struct is. An sql.Scanner is given the values that its type could not otherwise take.
func Rows[T any](ctx context.Context, df *DataFrame) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var values []T
		wanted := true
		err := decoding(ctx, df, func(decoder *encode.Decoder[T], batch *vector.Batch) (_ bool, err error) {
			values, err = decoder.Append(values[:0], batch.Columns, vector.Sequence(batch.Len))
			for i := 0; i < len(values) && wanted; i++ {
				wanted = yield(values[i], nil)
			}
			return wanted, err
		})
		if err != nil && wanted {
			yield(*new(T), err)
		}
	}
}

// Collect runs a query, and returns all its rows, as Rows gives them. It refuses a result that is larger than
// spark.driver.maxResultSize.
func Collect[T any](ctx context.Context, df *DataFrame) (values []T, err error) {
	var batches []*vector.Batch
	var decoder *encode.Decoder[T]
	var rows, size int64
	limit := conf.MaxResultSize.Get(df.session.local.Settings())
	err = decoding(ctx, df, func(d *encode.Decoder[T], batch *vector.Batch) (bool, error) {
		decoder, batches, rows = d, append(batches, batch), rows+batch.Rows()
		if size += max(batch.Size(), batch.Rows()*int64(reflect.TypeFor[T]().Size())); limit > 0 && size > limit {
			return false, types.ErrorClass("RESULT_TOO_LARGE").Errorf(
				"the result is over %s; read it with Rows, or raise spark.driver.maxResultSize", memory.FormatBytes(limit))
		}
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	// The values are made only now, so that they are never moved.
	values = make([]T, 0, rows)
	for i := 0; i < len(batches) && err == nil; i++ {
		values, err = decoder.Append(values, batches[i].Columns, vector.Sequence(batches[i].Len))
		batches[i] = nil
	}
	return values, err
}
