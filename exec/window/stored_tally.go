package window

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/sort"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// movingStored returns the means to move a frame over a stored partition. Whenever the frame leaves the segment, twice
// as many rows as it has are loaded. If those do not fit, the rest is left to another way of computing.
func (a *storedAggregate) movingStored(otherwise func(starts, ends []int32) error) func(starts, ends []int32) error {
	var frame builtin.Frame
	var first int32
	fits := true
	return func(starts, ends []int32) error {
		for fits && len(starts) > 0 {
			if frame == nil || ends[0] > first+int32(a.rows.Len) {
				first = starts[0]
				rows := min(2*int64(ends[0]-first)+int64(a.span), int64(a.left.len()-first))
				a.long.frameArena.Release()
				fits = a.arena.Fits(2 * rows * (a.long.widestRow + bytesPerKeptRow))
				if !fits {
					a.rows.Reset()
					break
				}
				if err := a.load(first, first+int32(rows)); err != nil {
					return err
				}
				frame = a.newFrame()
			}
			within, _ := slices.BinarySearch(ends, first+int32(a.rows.Len)+1)
			if err := a.moveFrame(frame, first, starts[:within], ends[:within]); err != nil {
				return err
			}
			starts, ends = starts[within:], ends[within:]
		}
		return otherwise(starts, ends)
	}
}

// sortedStored appends the result of the frame that is the whole partition, whose values need not fit in memory.
func (a *storedAggregate) sortedStored(_, _ []int32) error {
	scope := a.task.NewScope()
	defer scope.Complete()
	_, values, counts := a.long.tally.Tally()
	sorter := sort.NewSorter(scope, "a window", []logical.Column{{Type: values.Type}, {Type: counts.Type}}, 1, a.left.store.Counters)
	var rows int64
	for from := int32(0); from < a.left.len(); from += int32(a.rows.Len) {
		a.restart(1)
		if err := a.load(from, from+min(a.span, a.left.len()-from)); err != nil {
			return err
		}
		if err := cmp.Or(a.add(0, 0, 0, int32(a.rows.Len)), a.flush(0)); err != nil {
			return err
		}
		for _, count := range vector.Values[int64](counts) {
			rows += count
		}
		if err := sorter.Add(&vector.Batch{Columns: []*vector.Vector{values, counts}, Len: counts.Len()}); err != nil {
			return err
		}
	}
	if rows == 0 {
		a.result.AppendNulls(1)
		return nil
	}
	err := sorter.Finish()
	if err != nil {
		return err
	}
	a.long.tally.FinalOfSorted(rows, func() (*vector.Vector, []int64) {
		var entries *vector.Batch
		entries, err = sorter.Next()
		if entries == nil || err != nil {
			return nil, nil
		}
		return entries.Columns[0], vector.Values[int64](entries.Columns[1])
	}, a.result)
	return err
}
