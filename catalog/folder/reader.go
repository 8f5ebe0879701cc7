package folder

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

var metadataType = types.Struct(
	types.Field{Name: "file_path", Type: types.String},
	types.Field{Name: "file_name", Type: types.String},
	types.Field{Name: "file_size", Type: types.BigInt},
	types.Field{Name: "file_modification_time", Type: types.Timestamp},
)

// reader adds, to the columns of a format's reader, those that are not inside a file. It leaves out masked rows.
type reader struct {
	format.Reader
	source  *Source
	columns []readerColumn
	rows    int
	// file is that of the split, and skipped is set once the rest of the split is passed over.
	file    *storage.File
	skipped bool
	mask    *Mask
	// passing is the rows of the format's run that pass the mask, or empty if all do. picked is some of them.
	passing, picked []int32
}

type readerColumn struct {
	// inner is the position in the format's scan, and partition that among the partition columns; or -1.
	inner, partition int
	// For a column that is not in the format's scan, value has the file's one value, and out repeats it.
	value, out *vector.Vector
	// position is FileColumn or RowColumn, for those.
	position string
}

// NewReader returns a reader of the source's splits.
func (s *Source) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	r := &reader{Reader: s.Decoding.NewReader(s.innerScan(scan), arena), source: s}
	inner := 0
	for _, field := range scan.Columns {
		column := readerColumn{inner: -1, partition: s.Partitions.Index(field.Name)}
		if s.isPosition(field.Name) {
			column.position = field.Name
		}
		if column.partition >= 0 || s.isMetadata(field.Name) || column.position != "" {
			column.value = vector.New(field.Type)
			column.out = vector.New(field.Type)
		} else {
			column.inner = inner
			inner++
		}
		r.columns = append(r.columns, column)
	}
	return r, nil
}

func (r *reader) Open(ctx context.Context, s format.Split) error {
	split := s.(fileSplit)
	for _, column := range r.columns {
		if column.partition >= 0 {
			column.value.Repeat(split.source.values.Columns[column.partition], int(split.source.partitionOf[split.file]), 1)
		} else if column.position == FileColumn {
			column.value.Reset(1)
			vector.Values[int32](column.value)[0] = split.source.Number(split.file)
		} else if column.inner < 0 && column.position == "" {
			describe(column.value, split.source.Files[split.file])
		}
	}
	r.file = &split.source.Files[split.file]
	r.skipped = false
	r.mask = split.mask
	return r.skipOn(r.Reader.Open(ctx, split.Split))
}

// skipOn ends the split, in place of failing, if the source may skip the error.
func (r *reader) skipOn(err error) error {
	if err == nil {
		return nil
	}
	if err := r.source.Skip.Filter(*r.file, err); err != nil {
		return err
	}
	r.skipped = true
	r.rows = 0
	return r.Close() // so that the next split starts afresh
}

// describe makes out one row of metadata, with whichever fields its type has.
func describe(out *vector.Vector, file storage.File) {
	out.Reset(1)
	for i, field := range out.Type.Fields() {
		switch child := out.Children[i]; field.Name {
		case "file_path":
			child.SetString(0, storage.URLOf(file.Path))
		case "file_name":
			child.SetString(0, (&url.URL{Path: filepath.Base(file.Path)}).EscapedPath())
		case "file_size":
			vector.Values[int64](child)[0] = file.Size
		case "file_modification_time":
			vector.Values[int64](child)[0] = modifiedAt(file)
		}
	}
}

func (r *reader) Next() (_ int, err error) {
	if r.skipped {
		return 0, nil
	}
	r.rows, err = r.nextPassing()
	if err == nil && r.rows > 0 && r.source.Skip.SkipsCorrupt() {
		err = r.decodeAll()
	}
	if errors.Is(err, format.ErrRunTooLarge) {
		return r.Next()
	}
	err = r.skipOn(err)
	return r.rows, err
}

// nextPassing moves to the next run in which some rows pass the mask, and returns their number.
func (r *reader) nextPassing() (int, error) {
	for {
		r.passing = r.passing[:0]
		n, err := r.Reader.Next()
		if r.mask == nil || n == 0 || err != nil {
			return n, err
		}
		r.passing = r.mask.appendPassing(r.passing, r.position(), n)
		if len(r.passing) > 0 {
			return len(r.passing), nil
		}
	}
}

func (r *reader) position() int64 { return r.Reader.(format.PlacedReader).Position() }

// innerRows returns some of the rows that pass the mask as the format numbers them. Nil is all rows, in either case.
func (r *reader) innerRows(rows []int32) []int32 {
	if len(r.passing) == 0 {
		return rows
	}
	if rows == nil {
		return r.passing
	}
	r.picked = vector.Sized(r.picked, len(rows))
	for i, row := range rows {
		r.picked[i] = r.passing[row]
	}
	return r.picked
}

func (r *reader) positionsOf(rows []int32, out *vector.Vector) *vector.Vector {
	if rows == nil {
		rows = vector.Sequence(r.rows)
	}
	out.Reset(len(rows))
	first := r.position()
	positions := vector.Values[int64](out)
	for i, row := range rows {
		positions[i] = first + int64(row)
	}
	return out
}

// decodeAll finds any damage in a run before it is announced, after which its rows could not be taken back.
func (r *reader) decodeAll() error {
	for _, column := range r.columns {
		if column.inner < 0 {
			continue
		}
		if _, err := r.Reader.Column(column.inner, nil, true); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) Column(position int, rows []int32, coded bool) (*vector.Vector, error) {
	column := &r.columns[position]
	if column.inner >= 0 {
		return r.Reader.Column(column.inner, r.innerRows(rows), coded)
	}
	if column.position == RowColumn {
		return r.positionsOf(r.innerRows(rows), column.out), nil
	}
	n := r.rows
	if rows != nil {
		n = len(rows)
	}
	column.out.Repeat(column.value, 0, n)
	return column.out, nil
}
