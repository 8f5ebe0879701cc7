package sequential

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// File is one open file.
type File interface {
	Schema() types.Schema
	// Next returns the next rows, which may be none, as flat vectors for the columns at some positions; then io.EOF.
	Next(columns []int) (*vector.Batch, error)
	Close()
}

// OpenFunc reads the head of a file. It is a format.Opener and a format.Decoding.
type OpenFunc func(ctx context.Context, input *io.SectionReader) (File, error)

// Open takes the columns from the first file or, with mergeSchema or detect, from all.
func (open OpenFunc) Open(ctx context.Context, r format.Request) (format.Opened, error) {
	merge := r.Options.Bool("mergeSchema", r.Options.Bool("detect", false))
	schema := r.Schema
	if schema == nil {
		schema = r.Found
	}
	if schema != nil {
		return format.Opened{Decoding: open, Schema: schema}, nil
	}
	for _, file := range r.Files {
		own, err := open.schemaOf(ctx, file)
		if err := r.Skip.Filter(file, err); err != nil {
			return format.Opened{}, err
		}
		schema, err = merged(schema, own, file)
		if err != nil {
			return format.Opened{}, err
		}
		if schema != nil && !merge {
			break
		}
	}
	if schema == nil {
		return format.Opened{}, format.ErrNoSchema.Errorf("%s holds no file to take columns from", r.Place)
	}
	return format.Opened{Decoding: open, Schema: schema}, nil
}

func (open OpenFunc) schemaOf(ctx context.Context, file storage.File) (types.Schema, error) {
	r := &reader{open: open, scan: &format.Scan{}}
	defer func() { _ = r.Close() }() // nothing was written
	if err := r.Open(ctx, split{file}); err != nil {
		return nil, err
	}
	return r.file.Schema(), nil
}

// merged adds the columns of a file to those of others. Each takes the wider of its types.
func merged(schema, own types.Schema, file storage.File) (types.Schema, error) {
	for _, column := range own {
		at := schema.Index(column.Name)
		switch {
		case at < 0:
			schema = append(schema, column)
		case holds(column.Type, schema[at].Type):
			schema[at].Type = column.Type
		case !holds(schema[at].Type, column.Type):
			return nil, types.ErrorClass("CANNOT_MERGE_SCHEMAS").Errorf("the column %s is %s in %s, and %s in other files",
				column.Name, column.Type, file.Path, schema[at].Type)
		}
	}
	return schema, nil
}

// holds reports whether one type has all the values and fields of another.
func holds(wide, narrow types.Type) bool {
	switch {
	case narrow == types.Null, wide == types.Double && narrow == types.Float:
		return true
	case wide.IsInteger() && narrow.IsInteger():
		return vector.LayoutOf(wide).Width() >= vector.LayoutOf(narrow).Width()
	case wide.IsNested() && wide.Kind() == narrow.Kind():
		return !slices.ContainsFunc(narrow.Fields(), func(field types.Field) bool {
			at := position(wide.Fields(), field.Name)
			return at < 0 || !holds(wide.Fields()[at].Type, field.Type)
		})
	}
	return wide.Equal(narrow)
}

// Statistics guesses the rows from the sizes of the files.
func (OpenFunc) Statistics(_ context.Context, all []storage.File, schema types.Schema) (s format.Statistics) {
	const bytesPerValue = 6
	for _, file := range all {
		s.Rows += float64(file.Size) / float64(bytesPerValue*max(1, len(schema)))
	}
	return s
}

type split struct{ storage.File }

func (s split) Bytes() int64 { return s.Size }

// Splits returns the whole file.
func (OpenFunc) Splits(_ context.Context, file storage.File, _ *format.Scan) ([]format.Split, error) {
	return []format.Split{split{file}}, nil
}

// NewReader returns a reader that holds one batch of a file at a time, on the Go heap.
func (open OpenFunc) NewReader(scan *format.Scan, _ *memory.Arena) format.Reader {
	r := &reader{open: open, scan: scan}
	for _, column := range scan.Columns {
		r.out = append(r.out, vector.New(column.Type))
	}
	return r
}

// Failure names the file in an error. One without a class of its own is damage.
func Failure(path string, err error) error {
	if named, ok := errors.AsType[*types.Error](err); ok {
		return named.Class.Errorf("%s: %s", path, named.Message)
	}
	return storage.ReadError(path, err)
}
