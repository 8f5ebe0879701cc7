package window

import (
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

const (
	// bytesPerKeptRow is about what an accumulator that keeps rows, or its frame, needs beside each value.
	bytesPerKeptRow = 64
	// A state of up to shortState bytes is treated like one of fixed width.
	shortState = 128
	// A frame is moved, and not filled afresh, once each row is in over minOverlap frames on average.
	minOverlap = 8
)

// longStates is what a frameAggregate knows of states that may be long.
type longStates struct {
	keepsRows bool
	// emptyBytes is the size of an empty state, and widestRow that of the largest row of arguments.
	emptyBytes, widestRow int64
	// tally is the accumulator, if rows can leave its frames. frameArena holds one such frame.
	tally      builtin.TallyAccumulator
	frameArena *memory.Arena
	// ownStarts and ownEnds keep the frames of a segment while other calls find theirs.
	ownStarts, ownEnds []int32
}

func newLongStates(states builtin.GrowingAccumulator, arena *memory.Arena) *longStates {
	l := &longStates{keepsRows: states.KeepsRows()}
	states.Resize(1)
	l.emptyBytes = states.Size(0, 1)
	if tally, isTally := states.(builtin.TallyAccumulator); isTally {
		l.tally = tally
		l.frameArena = arena.NewChild("a window")
	}
	return l
}

// stateBytes returns the most that the state of so many rows takes.
func (l *longStates) stateBytes(rows int32) int64 {
	if l.keepsRows {
		return l.emptyBytes + int64(rows)*(l.widestRow+bytesPerKeptRow/2)
	}
	return l.emptyBytes + l.widestRow
}

// widestRow returns the most that a copy of one of n rows takes.
func widestRow(columns []*vector.Vector, n int) (widest int64) {
	rows := vector.Batch{Columns: columns}
	if !slices.ContainsFunc(columns, isLong) {
		n = min(n, 1)
	}
	for row := range n {
		widest = max(widest, rows.CopiedSize(row, row+1, math.MaxInt64))
	}
	return widest
}

func isLong(column *vector.Vector) bool { return column.Layout() >= vector.Views }

func (a *frameAggregate) newPaced(compute func(starts, ends []int32) error) *pacedResults {
	a.result.Reset(0)
	return &pacedResults{compute: compute, results: a.result, bytesFor: a.long.stateBytes, mostBytes: a.bytesPerCall}
}

// computeLong returns the results for a segment, which are computed now only if they are sure to be short.
func (a *frameAggregate) computeLong() (callResults, error) {
	l := a.long
	l.widestRow = widestRow(a.args, a.rows.Len)
	if !l.keepsRows && l.stateBytes(1) <= shortState {
		return computedResults{a.result}, a.computeAll()
	}
	var width int64
	for row, start := range a.starts {
		if row == 0 || start != a.starts[row-1] || a.ends[row] != a.ends[row-1] {
			width += int64(a.ends[row] - start)
		}
	}
	paced := a.newPaced(nil)
	l.ownStarts = memory.Resize(a.arena, l.ownStarts[:0], len(a.starts))
	l.ownEnds = memory.Resize(a.arena, l.ownEnds[:0], len(a.ends))
	copy(l.ownStarts, a.starts)
	copy(l.ownEnds, a.ends)
	paced.starts, paced.ends = l.ownStarts, l.ownEnds
	overlaps := width > minOverlap*int64(a.rows.Len)
	switch {
	case overlaps && l.tally != nil:
		frame := a.newFrame()
		paced.bytesFor = func(int32) int64 { return l.widestRow }
		paced.compute = func(starts, ends []int32) error { return a.moveFrame(frame, 0, starts, ends) }
	case overlaps && a.Frame.Start.Kind == logical.Unbounded:
		paced.compute = a.runner()
	default:
		height, err := a.buildTree(width, len(a.starts))
		if err != nil {
			return nil, err
		}
		paced.compute = func(starts, ends []int32) error { return a.slide(height, starts, ends, frameGap{}) }
	}
	return paced, nil
}

// runner returns the means to compute frames that start with their partitions, each from the one before.
func (a *frameAggregate) runner() func(starts, ends []int32) error {
	partition, added := int32(-1), int32(0)
	return func(starts, ends []int32) error {
		for i, start := range starts {
			if start != partition {
				partition, added = start, start
				a.restart(1)
			}
			if err := a.run(added, ends[i:i+1]); err != nil {
				return err
			}
			added = ends[i]
		}
		return nil
	}
}

// newFrame returns an empty frame over the segment, in place of any earlier one.
func (a *frameAggregate) newFrame() builtin.Frame {
	a.arena.Settle() // the frame needs the room that was kept for the call
	a.long.frameArena.Release()
	return a.long.tally.NewFrame(a.args, a.filter, a.rows.Len, a.long.frameArena)
}

// moveFrame appends the results of some frames, over a segment that begins at the row first.
func (a *frameAggregate) moveFrame(frame builtin.Frame, first int32, starts, ends []int32) error {
	for i, start := range starts {
		if err := frame.MoveTo(start-first, ends[i]-first, a.result); err != nil {
			return err
		}
	}
	return a.task.Cancelled()
}

// treeFits reports whether there is room for a tree of states over the segment.
func (a *frameAggregate) treeFits() bool {
	if a.long == nil {
		return true
	}
	const usualHeight = 4
	bytes := a.rows.Rows() / (treeFanOut - 1) * a.long.emptyBytes
	for _, arg := range a.args {
		if a.long.keepsRows {
			bytes += usualHeight * (arg.Size() + 8*a.rows.Rows())
		} else {
			bytes += arg.Size()
		}
	}
	return a.arena.Fits(2 * bytes)
}
