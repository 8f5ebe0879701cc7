package arrow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flint/flint/format/sequential"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// records is what the library's readers of files and of streams have in common.
type records interface {
	Schema() *arrow.Schema
	Read() (arrow.RecordBatch, error)
}

type file struct {
	records records
	schema  types.Schema
	// verifyNext is called before each batch is read.
	verifyNext func() error
}

// boundedAllocator refuses the sizes that a damaged file may claim. It can only panic, which the reader recovers from.
type boundedAllocator struct{ memory.GoAllocator }

func (a *boundedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > math.MaxInt32 {
		panic("a buffer is over 2 GiB")
	}
	grown := a.GoAllocator.Allocate(size)
	copy(grown, old)
	return grown
}

// recoverDamage turns a panic of the library, which follows a file's offsets unchecked, into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it is not valid Arrow: %v", cause)
	}
}

func open(_ context.Context, input *io.SectionReader) (_ sequential.File, err error) {
	defer recoverDamage(&err)
	head := make([]byte, len(fileMagic))
	if _, err := input.ReadAt(head, 0); err != nil {
		return nil, cutShort(err)
	}
	options := []ipc.Option{
		ipc.WithAllocator(&boundedAllocator{}), ipc.WithMetadataSizeLimit(input.Size()), ipc.WithBodySizeLimit(input.Size()),
	}
	f := &file{}
	switch {
	case bytes.Equal(head, fileMagic):
		f.verifyNext, err = verifyFile(input)
		if err == nil {
			f.records, err = ipc.NewFileReader(input, options...)
		}
	case bytes.HasPrefix(head, streamMagic):
		f.verifyNext, err = verifyStream(input)
		if err == nil {
			f.records, err = ipc.NewReader(input, options...)
		}
	default:
		err = errors.New("it does not start as a file or a stream of Arrow does")
	}
	if err != nil {
		return nil, cutShort(err)
	}
	f.schema, err = arrowio.ImportSchema(f.records.Schema())
	return f, err
}

// cutShort keeps an end that comes too early from being taken for the end of the rows.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func hasVoid(column types.Field) bool {
	return column.Type == types.Null || column.Type.IsNested() && slices.ContainsFunc(column.Type.Fields(), hasVoid)
}

func (f *file) Schema() types.Schema { return f.schema }

// Close has nothing to release, as all buffers are on the Go heap.
func (f *file) Close() {}

func (f *file) Next(columns []int) (_ *vector.Batch, err error) {
	defer recoverDamage(&err)
	if err := f.verifyNext(); err != nil {
		return nil, err
	}
	record, err := f.records.Read()
	if err == io.EOF { //nolint:errorlint // one that is wrapped is from the middle of a message
		return nil, io.EOF
	} else if err != nil {
		return nil, cutShort(err)
	}
	if record.NumRows() < 0 || record.NumRows() > math.MaxInt32 {
		return nil, fmt.Errorf("a batch claims %d rows", record.NumRows())
	}
	var fields []arrow.Field
	var arrays []arrow.Array
	var schema types.Schema
	for _, at := range columns {
		// The library finds fault with the null arrays that it has read itself.
		if !hasVoid(f.schema[at]) {
			if err := array.ValidateFull(record.Column(at)); err != nil {
				return nil, err
			}
		}
		fields = append(fields, record.Schema().Field(at))
		arrays = append(arrays, record.Column(at))
		schema = append(schema, f.schema[at])
	}
	return arrowio.Import(array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, record.NumRows()), schema)
}
