package sort

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// Sorter is the external sort, for an operator that spills in order. Equal rows keep their order.
type Sorter struct{ sort *externalSort }

// NewSorter returns an empty sorter of rows by their first keyCount columns, ascending.
func NewSorter(t *operator.Task, owner string, columns []logical.Column, keyCount int, counters *metrics.Operator) *Sorter {
	positions := make([]int, keyCount)
	for i := range positions {
		positions[i] = i
	}
	buffer := newSortBuffer(t, owner, columns, positions, sorting.Ascending(keyCount), counters)
	return &Sorter{newExternalSort(buffer, len(columns), counters)}
}

// Add copies a batch, which must be bounded in bytes.
func (s *Sorter) Add(batch *vector.Batch) error {
	s.sort.rows.AppendAll(batch)
	if s.sort.isFull() {
		return s.sort.spill()
	}
	return nil
}

// Spill moves the rows that are in memory to disk.
func (s *Sorter) Spill() error {
	if s.sort.rows.Len == 0 {
		return nil
	}
	return s.sort.spill()
}

// Finish follows the last of the rows.
func (s *Sorter) Finish() error { return s.sort.finish() }

// Next implements operator.Source, after Finish.
func (s *Sorter) Next() (*vector.Batch, error) { return s.sort.nextSorted() }

// Clear drops all rows, and frees their memory and files.
func (s *Sorter) Clear() {
	s.sort.reset()
	s.sort.free()
}
