package flint

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/engine/extension"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
)

// FromArrow reads all the records of a reader now, and returns a DataFrame over copies of them. Unsigned integers take
// the next wider type, and nanoseconds are rounded down to microseconds.
func FromArrow(s *Session, reader array.RecordReader) (*DataFrame, error) {
	if reader == nil {
		return nil, errArgument.Errorf("the reader is nil")
	}
	schema, err := arrowio.ImportSchema(reader.Schema())
	if err != nil {
		return nil, err
	}
	var batches []*vector.Batch
	for reader.Next() {
		batch, err := arrowio.Import(reader.RecordBatch(), schema)
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
	}
	if err := reader.Err(); err != nil {
		return nil, err
	}
	return s.frame(&unresolved.Source{Source: catalog.NewBatches("Arrow", catalog.UniqueNames(schema), batches)}).ToDF(namesOf(schema)...), nil
}

// FromArrowSource is FromSource for records, whose columns are found by name, and have the types of the schema. A record
// needs only those that are wanted; if none is, its number of rows counts. Flint has copied what it needs by the time
// that yield returns, and releases nothing.
func FromArrowSource(s *Session, schema *arrow.Schema, source Source[arrow.RecordBatch]) *DataFrame {
	if schema == nil {
		return s.failed(errArgument.Errorf("the schema is nil"))
	}
	columns, err := arrowio.ImportSchema(schema)
	if err != nil {
		return s.failed(err)
	}
	if err := checkSourceColumns(columns); err != nil {
		return s.failed(err)
	}
	records := &extension.ArrowSource{Title: fmt.Sprintf("%T", source), Columns: columns, Partitions: partitionsOf(source)}
	return s.frame(&unresolved.Source{Source: records})
}

// Arrow starts the query, and returns a reader of its rows, in the Arrow types that Spark uses. The caller must release
// the reader, which stops the query.
func (df *DataFrame) Arrow(ctx context.Context) (array.RecordReader, error) {
	cursor, err := df.Open(ctx)
	if err != nil {
		return nil, err
	}
	r := &arrowReader{cursor: cursor, schema: arrowio.ExportSchema(cursor.schema)}
	r.Retain()
	return r, nil
}

type arrowReader struct {
	cursor *Cursor
	schema *arrow.Schema
	record arrow.RecordBatch
	err    error
	users  atomic.Int64
}

func (r *arrowReader) Schema() *arrow.Schema          { return r.schema }
func (r *arrowReader) RecordBatch() arrow.RecordBatch { return r.record }
func (r *arrowReader) Record() arrow.RecordBatch      { return r.record }
func (r *arrowReader) Retain()                        { r.users.Add(1) }
func (r *arrowReader) Err() error                     { return cmp.Or(r.err, r.cursor.err) }

func (r *arrowReader) Release() {
	if r.users.Add(-1) == 0 {
		_ = r.cursor.Close() // it has no error to give
	}
}

func (r *arrowReader) Next() bool {
	if r.record = nil; r.err != nil || r.cursor.advance() != nil {
		return false
	}
	r.cursor.at = r.cursor.batch.Len
	r.record, r.err = arrowio.Export(r.cursor.batch, r.schema)
	return r.err == nil
}
