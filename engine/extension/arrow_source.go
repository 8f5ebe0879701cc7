package extension

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// ArrowSource is rows that come as Arrow records, each a loan until the next. A record needs only the columns of the scan.
type ArrowSource struct {
	Title   string
	Columns types.Schema
	// Partitions returns the units of parallel work, for a scan.
	Partitions func(context.Context, *format.Scan) ([]iter.Seq2[arrow.RecordBatch, error], error)
}

// Name implements catalog.Source.
func (s *ArrowSource) Name() string { return s.Title }

// Identity implements catalog.Source.
func (s *ArrowSource) Identity() string { return fmt.Sprintf("%p", s) }

// Schema implements catalog.Source.
func (s *ArrowSource) Schema() types.Schema { return s.Columns }

// PartitionColumns implements catalog.Source.
func (s *ArrowSource) PartitionColumns() []string { return nil }

// Statistics implements catalog.Source.
func (s *ArrowSource) Statistics() format.Statistics { return format.Statistics{Rows: unknownRows} }

type arrowSplit iter.Seq2[arrow.RecordBatch, error]

func (arrowSplit) Bytes() int64 { return splitBytes }

// Splits implements catalog.Source.
func (s *ArrowSource) Splits(ctx context.Context, scan *format.Scan) (splits []format.Split, err error) {
	err = guard(s.Title, func() error {
		partitions, err := s.Partitions(ctx, scan)
		for _, records := range partitions {
			splits = append(splits, arrowSplit(records))
		}
		return failure(s.Title, err)
	})
	return splits, err
}

// NewReader implements catalog.Source.
func (s *ArrowSource) NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error) {
	r := &arrowReader{title: s.Title, scan: scan, length: newRunLength(scan.BatchRows), stop: func() {}}
	for _, wanted := range scan.Columns {
		at := slices.IndexFunc(s.Columns, func(f types.Field) bool { return f.Name == wanted.Name })
		r.columns = append(r.columns, s.Columns[at])
		r.picked = append(r.picked, vector.NewIn(arena, wanted.Type))
	}
	return r, nil
}

// arrowReader copies a record a run at a time, however large that is.
type arrowReader struct {
	title string
	scan  *format.Scan
	// columns are those of the scan, with all their fields.
	columns types.Schema
	picked  []*vector.Vector
	length  *runLength
	next    func() (*vector.Batch, error, bool)
	stop    func()
	run     *vector.Batch
}

func (r *arrowReader) Open(_ context.Context, s format.Split) error {
	r.stop()
	r.next, r.stop = iter.Pull2(r.runsOf(s.(arrowSplit)))
	return nil
}

func (r *arrowReader) runsOf(records arrowSplit) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		wanted := true
		err := guard(r.title, func() error {
			for record, err := range records {
				if err != nil {
					return failure(r.title, err)
				}
				for from := int64(0); from < record.NumRows(); {
					to := min(from+int64(r.length.rows), record.NumRows())
					run, err := arrowio.ImportNamed(record, r.columns, from, to)
					if err != nil {
						return fmt.Errorf("%w, in %s", err, r.title)
					}
					r.length.observe(run.Size() / run.Rows())
					wanted = yield(run, nil)
					if !wanted {
						return nil
					}
					from = to
				}
			}
			return nil
		})
		if wanted && err != nil {
			yield(nil, err)
		}
	}
}

func (r *arrowReader) Next() (int, error) {
	run, err, _ := r.next()
	if run == nil {
		return 0, err
	}
	r.run = run
	return run.Len, nil
}

func (r *arrowReader) Column(position int, rows []int32, _ bool) (*vector.Vector, error) {
	column := format.Prune(r.run.Columns[position], r.scan.Columns[position].Type)
	if rows == nil {
		return column, nil
	}
	r.picked[position].Gather(column, rows)
	return r.picked[position], nil
}

func (r *arrowReader) Close() error {
	r.stop()
	return nil
}
