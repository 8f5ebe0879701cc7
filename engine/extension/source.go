package extension

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// unknownRows is the estimate for a source that cannot be counted: too many to broadcast before they have been.
const unknownRows = 1e7

// splitBytes stands for the size of a partition, which is not known.
const splitBytes = 1 << 20

// Source is rows that are Go values. It has Values, or else Partitions.
type Source[T any] struct {
	Title   string
	Encoder *encode.Encoder[T]
	Values  []T
	// Partitions returns the units of parallel work, for a scan.
	Partitions func(context.Context, *format.Scan) ([]iter.Seq2[T, error], error)
}

// Name implements catalog.Source.
func (s *Source[T]) Name() string { return s.Title }

// Identity implements catalog.Source.
func (s *Source[T]) Identity() string { return fmt.Sprintf("%p", s) }

// Schema implements catalog.Source.
func (s *Source[T]) Schema() types.Schema { return s.Encoder.Schema }

// PartitionColumns implements catalog.Source.
func (s *Source[T]) PartitionColumns() []string { return nil }

// Statistics implements catalog.Source.
func (s *Source[T]) Statistics() format.Statistics {
	if s.Partitions != nil {
		return format.Statistics{Rows: unknownRows}
	}
	return format.Statistics{Rows: float64(len(s.Values))}
}

// split gives runs of at most n values.
type split[T any] func(n *runLength) iter.Seq2[[]T, error]

func (split[T]) Bytes() int64 { return splitBytes }

// Splits implements catalog.Source.
func (s *Source[T]) Splits(ctx context.Context, scan *format.Scan) (splits []format.Split, err error) {
	const splitRows = 1 << 16
	for values := range slices.Chunk(s.Values, splitRows) {
		splits = append(splits, split[T](func(n *runLength) iter.Seq2[[]T, error] {
			return func(yield func([]T, error) bool) {
				for rest := values; len(rest) > 0; {
					run := rest[:min(n.rows, len(rest))]
					rest = rest[len(run):]
					if !yield(run, nil) {
						return
					}
				}
			}
		}))
	}
	if s.Partitions == nil {
		return splits, nil
	}
	err = guard(s.Title, func() error {
		partitions, err := s.Partitions(ctx, scan)
		for _, values := range partitions {
			splits = append(splits, split[T](func(n *runLength) iter.Seq2[[]T, error] { return runsOf(s.Title, values, n) }))
		}
		return failure(s.Title, err)
	})
	return splits, err
}

// runsOf gathers a user's values into runs, each a loan until the next.
func runsOf[T any](name string, values iter.Seq2[T, error], n *runLength) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var run []T
		wanted := true
		err := guard(name, func() error {
			for value, err := range values {
				if err != nil {
					return failure(name, err)
				} else if run = append(run, value); len(run) < n.rows {
					continue
				} else if wanted = yield(run, nil); !wanted {
					break
				}
				run = run[:0]
			}
			return nil
		})
		if wanted && (err != nil || len(run) > 0) {
			yield(run, err)
		}
	}
}

// NewReader implements catalog.Source.
func (s *Source[T]) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	r := &reader[T]{encoder: s.Encoder, scan: scan, length: newRunLength(scan.BatchRows), stop: func() {}}
	for _, wanted := range scan.Columns {
		at := slices.IndexFunc(s.Schema(), func(f types.Field) bool { return f.Name == wanted.Name })
		r.positions = append(r.positions, at)
		r.columns = append(r.columns, vector.NewIn(arena, s.Schema()[at].Type))
	}
	return r, nil
}

// reader encodes a field only for the rows that it is asked for.
type reader[T any] struct {
	encoder     *encode.Encoder[T]
	scan        *format.Scan
	positions   []int
	columns     []*vector.Vector
	next        func() ([]T, error, bool)
	stop        func()
	run, picked []T
	length      *runLength
}

func (r *reader[T]) Open(_ context.Context, s format.Split) error {
	r.stop()
	r.next, r.stop = iter.Pull2(s.(split[T])(r.length))
	return nil
}

func (r *reader[T]) Next() (_ int, err error) {
	if len(r.run) > 0 {
		var bytesPerRow int64
		for _, column := range r.columns {
			bytesPerRow += column.Size() / int64(max(column.Len(), 1))
		}
		r.length.observe(bytesPerRow)
	}
	r.run, err, _ = r.next()
	return len(r.run), err
}

func (r *reader[T]) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	values, out := r.run, r.columns[position]
	if rows != nil {
		r.picked = r.picked[:0]
		for _, row := range rows {
			r.picked = append(r.picked, r.run[row])
		}
		values = r.picked
	}
	out.Reset(0)
	if err := r.encoder.AppendColumn(out, r.positions[position], values); err != nil {
		return nil, err
	}
	return format.Prune(out, r.scan.Columns[position].Type), nil
}

func (r *reader[T]) Close() error {
	r.stop()
	return nil
}
