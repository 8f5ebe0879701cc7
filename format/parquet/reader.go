package parquet

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// column reads one top-level column. Runs are asked for in order, though any may be left out.
type column interface {
	open(group *rowGroup)
	// read is format.Reader.Column, for the run of n rows that starts at a row of the row group.
	read(start, n int, rows []int32, coded bool) (*vector.Vector, error)
}

// defaultBatchBytes serves a scan that sets no BatchBytes.
const defaultBatchBytes = 8 << 20

// reader reads row groups.
type reader struct {
	scan    *format.Scan
	input   input
	file    io.Closer
	footer  *footer
	split   *groupSplit
	columns []column
	// begun marks the columns that have been read, and so hold pages.
	begun []bool

	candidates      []rowRange // the rows of the row group that may match
	ranges          []rowRange // what is left of them in the split
	start, n, limit int        // the present run, and the most rows in one
}

func (r *reader) Open(ctx context.Context, s format.Split) error {
	split := s.(*groupSplit)
	r.split = split
	// A later part of the same row group is read by going on, with the dictionaries and pages that are at hand.
	if split.shared == nil || split.shared != r.input.shared || split.rows.start < r.start+r.n {
		if err := r.openGroup(ctx, split); err != nil {
			return err
		}
	}
	r.ranges = r.ranges[:0]
	for _, candidate := range r.candidates {
		if both := (rowRange{max(candidate.start, split.rows.start), min(candidate.end, split.rows.end)}); both.start < both.end {
			r.ranges = append(r.ranges, both)
		}
	}
	return nil
}

func (r *reader) openGroup(ctx context.Context, split *groupSplit) (err error) {
	if err := r.openFile(ctx, split.footer); err != nil {
		return err
	}
	group := &split.footer.RowGroups[split.group]
	r.input.share(split.shared)
	r.input.ahead = nil
	r.input.partRows = split.rows.end - split.rows.start
	r.start = 0
	r.n = 0
	for _, column := range r.columns {
		column.open(group)
		if flat, ok := column.(*flatColumn); ok && split.shared != nil {
			r.input.ahead = append(r.input.ahead, &flat.pages)
			memory.Free(r.input.arena, flat.buffer) // for a shared page to reuse
			flat.buffer = nil
		}
	}
	batchBytes := cmp.Or(r.scan.BatchBytes, defaultBatchBytes)
	bytesPerRow := 1 + (split.decoded+split.repeated*entryBytes)/int64(r.input.partRows)
	r.limit = int(max(1, min(int64(r.scan.BatchRows), batchBytes/bytesPerRow)))
	r.candidates = split.candidates
	if r.candidates == nil {
		r.candidates, err = r.footer.candidateRows(&r.input, group, r.scan.Predicates)
	}
	return r.describe(r.input.confirmed(err))
}

func (r *reader) openFile(ctx context.Context, f *footer) error {
	if r.footer == f && r.file != nil {
		return nil
	}
	if err := r.Close(); err != nil {
		return err
	}
	file, err := f.file.Open(ctx)
	if err != nil {
		return err
	}
	r.file = file
	r.input.reset(file, f.file.Size)
	previous := r.footer
	r.footer = f
	if previous != nil && sameLayout(previous.root, f.root) && len(r.columns) == len(r.scan.Columns) {
		return nil
	}
	r.input.release()
	r.columns = r.columns[:0]
	r.begun = make([]bool, len(r.scan.Columns))
	for _, field := range r.scan.Columns {
		column, err := newColumn(&r.input, r.footer, field)
		if err != nil {
			return errors.Join(r.describe(err), r.Close())
		}
		r.columns = append(r.columns, column)
	}
	return nil
}

// sameLayout reports whether the columns made for one file can read another.
func sameLayout(a, b *node) bool {
	return a.name == b.name && a.typ.Equal(b.typ) && a.levels == b.levels && a.annotation == b.annotation &&
		a.stored == b.stored && a.width == b.width && a.rebase == b.rebase && maps.Equal(a.implied, b.implied) &&
		slices.EqualFunc(a.children, b.children, sameLayout)
}

func newColumn(in *input, f *footer, field types.Field) (column, error) {
	n := f.root.child(field.Name)
	switch {
	case n == nil || n.typ == types.Null || field.Type == types.Null:
		value, err := f.root.absentValue(field)
		return absentColumn{value, vector.New(field.Type)}, err
	case len(n.children) > 0:
		return newNestedColumn(in, n, field.Type)
	}
	widen, err := widenerFor(n, field.Type)
	return newFlatColumn(in, n, field.Type, widen), err
}

func (r *reader) Next() (int, error) {
	if len(r.ranges) == 0 {
		return 0, nil
	}
	next := &r.ranges[0]
	r.start, r.n = next.start, min(r.limit, next.end-next.start)
	next.start += r.n
	if next.start == next.end {
		r.ranges = r.ranges[1:]
	}
	r.input.beginRun(r.n, r.scan.BatchBytes)
	return r.n, nil
}

// Position implements format.PlacedReader.
func (r *reader) Position() int64 { return r.split.groupPosition + int64(r.start) }

func (r *reader) Column(position int, rows []int32, coded bool) (*vector.Vector, error) {
	if len(rows) == r.n {
		rows = nil
	}
	if !r.begun[position] {
		r.begin(position)
	}
	v, err := r.columns[position].read(r.start, r.n, rows, coded)
	err = r.input.confirmed(err)
	if errors.Is(err, format.ErrRunTooLarge) {
		r.takeRunBack()
		return nil, err
	} else if err != nil {
		return nil, storage.ReadError(r.footer.file.Path+", column "+r.scan.Columns[position].Name, err)
	}
	return v, nil
}

// begin lets a column keep its pages, unless those of the columns before it take all the room.
func (r *reader) begin(position int) {
	r.begun[position] = true
	if most := r.scan.HeldBytes; most > 0 && r.input.arena.Used() > most/2 {
		r.columns[position] = newStripedColumn(r, r.scan.Columns[position], most/int64(4*len(r.columns)))
		r.columns[position].open(&r.footer.RowGroups[r.split.group])
	}
}

// takeRunBack has the present run read again, in smaller ones. Pages cannot be read backwards, so they start over.
func (r *reader) takeRunBack() {
	r.ranges = slices.Insert(r.ranges, 0, rowRange{r.start, r.start + r.n})
	r.limit = max(r.n/4, 1)
	for _, column := range r.columns {
		column.open(&r.footer.RowGroups[r.split.group])
	}
}

func (r *reader) describe(err error) error { return storage.ReadError(r.footer.file.Path, err) }

func (r *reader) Close() error {
	r.input.share(nil)
	file := r.file
	r.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}
