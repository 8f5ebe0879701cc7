package packed

import (
	"context"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Frames is a stream of frames.
type Frames interface {
	// Next returns a frame with so many rows, and those of them that are to be read. It is a loan until the next call.
	// At the end, it is nil.
	Next() (frame []byte, rows, from, to int, _ error)
	Close()
}

// Split is some frames.
type Split interface {
	format.Split
	Open(ctx context.Context) Frames
}

// reader is a format.Reader of Splits.
type reader struct {
	scan   *format.Scan
	frames Frames
	// columns are those of the scan, and positions their places in a frame.
	columns   []*column
	positions []int
	// The present run has n rows of the frame, from one on. Those up to end are to be read.
	from, n, end int
}

// NewReader returns a reader of frames whose columns have a schema.
func NewReader(schema types.Schema, scan *format.Scan, arena *memory.Arena) format.Reader {
	r := &reader{scan: scan}
	positions := map[string]int{}
	for i, field := range schema {
		positions[field.Name] = i
	}
	for _, field := range scan.Columns {
		at := positions[field.Name]
		r.positions = append(r.positions, at)
		r.columns = append(r.columns, newColumn(arena, schema[at].Type, field.Type))
	}
	return r
}

func (r *reader) Open(ctx context.Context, split format.Split) error {
	err := r.Close()
	r.frames = split.(Split).Open(ctx)
	r.from = 0
	r.n = 0
	r.end = 0
	return err
}

func (r *reader) Next() (int, error) {
	r.from += r.n
	for r.from == r.end {
		frame, rows, from, to, err := r.frames.Next()
		r.n = 0
		if frame == nil || err != nil {
			return 0, err
		}
		for i, c := range r.columns {
			c.open(frame, r.positions[i], rows)
		}
		if r.mayMatch() {
			r.from = from
			r.end = to
		}
	}
	r.n = min(r.scan.BatchRows, r.end-r.from)
	return r.n, nil
}

func (r *reader) mayMatch() bool {
	return !slices.ContainsFunc(r.scan.Predicates, func(p format.Predicate) bool {
		at := slices.IndexFunc(r.scan.Columns, func(field types.Field) bool { return field.Name == p.Column })
		return at >= 0 && !p.MayHold(r.columns[at].knownBounds())
	})
}

func (r *reader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	return r.columns[position].values(r.from, r.n, rows)
}

func (r *reader) Close() error {
	if r.frames != nil {
		r.frames.Close()
		r.frames = nil
	}
	return nil
}
