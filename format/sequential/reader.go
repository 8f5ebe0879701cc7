package sequential

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

type reader struct {
	open OpenFunc
	scan *format.Scan

	ctx   context.Context
	path  string
	input storage.Input
	file  File
	// wanted is the file's columns that are read, and sources has each scanned column's place among those, or -1.
	wanted, sources []int
	// batch has the scan's columns. The run is its rows from start to end.
	batch      vector.Batch
	start, end int
	out        []*vector.Vector
	picked     []int32
}

func (r *reader) Open(ctx context.Context, s format.Split) (err error) {
	if err := r.Close(); err != nil {
		return err
	}
	file := s.(split).File
	r.ctx = ctx
	r.path = file.Path
	r.input, err = file.Open(ctx)
	if err != nil {
		return err
	}
	opened, err := r.open(ctx, io.NewSectionReader(r.input, 0, file.Size))
	if err != nil {
		return Failure(r.path, err)
	}
	r.file = opened
	for _, column := range r.scan.Columns {
		source := -1
		if at := position(opened.Schema(), column.Name); at >= 0 {
			source = len(r.wanted)
			r.wanted = append(r.wanted, at)
		}
		r.sources = append(r.sources, source)
	}
	if err := format.CheckNames(format.Names(opened.Schema())); err != nil {
		return Failure(r.path, err)
	}
	return nil
}

// position finds a name as it is, or else in any case.
func position(fields types.Schema, name string) int {
	if at := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == name }); at >= 0 {
		return at
	}
	return fields.Index(name)
}

func (r *reader) Next() (int, error) {
	for r.end == r.batch.Len {
		if err := r.ctx.Err(); err != nil {
			return 0, err
		}
		err := r.readBatch()
		if errors.Is(err, io.EOF) {
			return 0, nil
		} else if err != nil {
			return 0, Failure(r.path, err)
		}
	}
	r.start = r.end
	r.end = min(r.batch.Len, r.start+r.scan.BatchRows)
	return r.end - r.start, nil
}

func (r *reader) readBatch() error {
	own, err := r.file.Next(r.wanted)
	if err != nil {
		return err
	}
	columns := make([]*vector.Vector, len(r.scan.Columns))
	for i, column := range r.scan.Columns {
		if r.sources[i] < 0 {
			columns[i] = nulls(column.Type, own.Len)
			continue
		}
		columns[i], err = conform(own.Columns[r.sources[i]], column)
		if err != nil {
			return err
		}
	}
	r.batch = vector.Batch{Len: own.Len, Columns: columns}
	r.end = 0
	return nil
}

func (r *reader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	if rows == nil {
		rows = vector.Sequence(r.end - r.start)
	}
	r.picked = vector.Sized(r.picked, len(rows))
	for i, row := range rows {
		r.picked[i] = int32(r.start) + row
	}
	r.out[position].Gather(r.batch.Columns[position], r.picked)
	return r.out[position], nil
}

func (r *reader) Close() error {
	input := r.input
	if r.file != nil {
		r.file.Close()
	}
	*r = reader{open: r.open, scan: r.scan, out: r.out}
	if input == nil {
		return nil
	}
	return input.Close()
}
