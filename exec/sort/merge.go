package sort

import (
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const (
	// maxMergeWidth is the most sequences that are merged at once, and mergeBlockBytes what is held of each.
	maxMergeWidth   = 48
	mergeBlockBytes = 128 << 10
)

// spilledRuns is sorted sequences of rows in a file.
type spilledRuns struct {
	store *operator.Spill
	// sequences are segments of the store.
	sequences []int
	positions []int
	orders    []sorting.Order
	heads     []*mergeHead
	// arena holds the rows of one merge, and counts the blocks of its heads, which are on the Go heap.
	arena *memory.Arena
}

func newSpilledRuns(t *operator.Task, columns []types.Type, positions []int, orders []sorting.Order, counters *metrics.Operator) *spilledRuns {
	s := &spilledRuns{store: t.NewSpill(columns, 1, counters), positions: positions, orders: orders}
	s.arena = t.Arena("a merge of sorted runs", counters)
	s.store.RunBytes = min(mergeBlockBytes, t.BatchBytes/16)
	return s
}

func (s *spilledRuns) release() {
	if s != nil {
		s.endMerge()
		s.store.Clear()
		s.sequences = nil
	}
}

// add writes one more sequence.
func (s *spilledRuns) add(sorted operator.Source) error {
	err := s.store.AddAll(sorted)
	s.sequences = append(s.sequences, len(s.store.Segments)-1)
	s.store.BeginSegment()
	return err
}

// merged returns all rows in order. Equal ones come in the order of their sequences.
func (s *spilledRuns) merged() (operator.Source, error) {
	for width := s.width(); len(s.sequences) > width; width = s.width() {
		sequences := s.sequences
		s.sequences = nil
		for group := range slices.Chunk(sequences, width) {
			if err := s.add(s.merge(group)); err != nil {
				return nil, err
			}
			s.endMerge()
		}
	}
	return s.merge(s.sequences), nil
}

// width returns how many sequences there is room to merge at once.
func (s *spilledRuns) width() int {
	// A block is read, and then copied to be sorted, in slabs that come in powers of two.
	perSequence := s.headBytes() + 2*s.store.LargestRun + 2*sorting.BytesPerRow*s.store.LongestRun
	width := min(maxMergeWidth, len(s.sequences))
	// Twice as much has to be free, so that the operators above have some too.
	for width > 2 && !s.arena.Fits(2*int64(width)*perSequence) {
		width = max(width*3/4, 2)
	}
	s.arena.Settle()
	return width
}

func (s *spilledRuns) headBytes() int64 {
	const batchesPerHead = 3
	return s.store.LargestRun + batchesPerHead*vector.Overhead(len(s.store.Columns))
}

func (s *spilledRuns) endMerge() {
	for _, head := range s.heads {
		head.reader.Close()
	}
	s.arena.Release()
}

// mergeHead is the rows of one sequence that are at hand.
type mergeHead struct {
	operator.Cursor
	reader *operator.BatchReader
}

// merger works in rounds. No row to come is below the least of the heads' last rows, so all rows up to that one can be
// taken together, and sorted as a batch.
type merger struct {
	*sortBuffer
	heads []*mergeHead
	bound *vector.Batch
}

func (s *spilledRuns) merge(sequences []int) *merger {
	t, columns := s.store.Task, s.store.Columns
	for len(s.heads) < len(sequences) {
		reader := t.NewReader(columns)
		reader.BatchRows = operator.MaxRunRows
		s.heads = append(s.heads, &mergeHead{operator.NewCursor(reader, columns, s.positions, s.orders), reader})
	}
	s.arena.Charge(int64(len(sequences)) * s.headBytes())
	m := &merger{heads: slices.Clone(s.heads[:len(sequences)]), bound: operator.NewBound(columns, s.positions), sortBuffer: &sortBuffer{
		task: t, positions: s.positions, orders: s.orders, sorter: sorting.Sorter{Arena: s.arena},
		rows: vector.NewBatch(s.arena, columns), out: vector.NewBatch(s.arena, columns),
	}}
	for i, head := range m.heads {
		s.store.Read(head.reader, sequences[i], 0)
		head.Reset()
	}
	return m
}

func (m *merger) Next() (*vector.Batch, error) {
	if len(m.order) == 0 {
		if err := m.round(); err != nil {
			return nil, err
		}
	}
	return m.sortBuffer.Next()
}

func (m *merger) round() error {
	var least *mergeHead
	for _, head := range m.heads {
		if more, err := head.HasRows(); err != nil {
			return err
		} else if more && (least == nil || sorting.Compare(m.orders, head.Keys, head.Batch.Len-1, least.Keys, least.Batch.Len-1) < 0) {
			least = head
		}
	}
	if least == nil {
		return nil
	}
	operator.SetBound(m.bound, least.Keys, least.Batch.Len-1)
	m.rows.Reset()
	// The sequences after the least one keep their ties with the bound for later: it may have more of its own.
	inclusive := true
	for _, head := range m.heads {
		if head.Batch != nil {
			m.rows.AppendAll(head.TakeHeld(m.bound, inclusive))
		}
		inclusive = inclusive && head != least
	}
	m.sort()
	return nil
}
