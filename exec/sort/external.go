package sort

import (
	"math"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
)

// maxSortRows bounds one sort in memory, whose passes over the rows cannot be interrupted.
const maxSortRows = 1 << 21

// externalSort is a sortBuffer that spills sorted runs when it is full, and merges them at the end.
type externalSort struct {
	*sortBuffer
	counters *metrics.Operator
	// kept is how many of the columns come out, and wanted how many of the first rows.
	kept   int
	wanted int64

	spilled *spilledRuns
	// sorted is the buffer or the merge, once finish has been called. left of its rows are still to come.
	sorted operator.Source
	left   int64
	result vector.Batch
}

func newExternalSort(buffer *sortBuffer, kept int, counters *metrics.Operator) *externalSort {
	return &externalSort{sortBuffer: buffer, counters: counters, kept: kept, wanted: math.MaxInt64}
}

func (s *externalSort) reset() {
	s.left = 0
	s.rows.Reset()
	s.spilled.release()
}

func (s *externalSort) isFull() bool {
	return s.rows.Len >= maxSortRows || s.task.MustSpill(s.arena, 2*sorting.BytesPerRow*s.rows.Rows())
}

func (s *externalSort) sortWanted() {
	s.sort()
	s.order = s.order[:min(s.wanted, int64(len(s.order)))]
}

func (s *externalSort) spill() error {
	if s.spilled == nil {
		s.spilled = newSpilledRuns(s.task, s.columns, s.positions, s.orders, s.counters)
	}
	s.sortWanted()
	defer s.free()
	return s.spilled.add(s.sortBuffer)
}

// finish follows the last of the rows.
func (s *externalSort) finish() (err error) {
	s.left = s.wanted
	if s.spilled == nil || len(s.spilled.sequences) == 0 {
		s.sortWanted()
		s.arena.Settle()
		s.sorted = s.sortBuffer
		return nil
	}
	if err = s.spill(); err == nil {
		s.sorted, err = s.spilled.merged()
	}
	return err
}

// nextSorted gives no rows before finish.
func (s *externalSort) nextSorted() (*vector.Batch, error) {
	if s.left == 0 {
		return nil, nil
	}
	batch, err := s.sorted.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	s.result = vector.Batch{Columns: batch.Columns[:s.kept], Len: int(min(s.left, batch.Rows()))}
	if s.result.Len < batch.Len {
		s.result.Columns = vector.NewBatch(nil, s.columns[:s.kept]).Columns
		for i, column := range s.result.Columns {
			column.Slice(batch.Columns[i], 0, s.result.Len)
		}
	}
	s.left -= s.result.Rows()
	return &s.result, nil
}
