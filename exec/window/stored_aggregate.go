package window

import (
	"cmp"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// storedAggregate computes an aggregate over the frames of a stored partition. It copies the rows that it needs, some
// at a time, into a segment of its own.
type storedAggregate struct {
	*frameAggregate
	// operands are the positions of the arguments and the filter among the stored columns.
	operands    []int
	left, right *storedCursor
	// span is how many rows make a block. blocks has the state of each whole one from firstBlock on.
	span, firstBlock int32
	blocks, gap      *vector.Vector
	// For frames that start with the partition: the segment holds the rows from held on, and the state those before added.
	held, added int32
}

func (w *storedWindow) aggregate(call *windowCall) (storedCall, error) {
	operands := call.positions[:len(call.Args)+vector.OneIf(call.Filter != nil)]
	segment := &windowSegment{task: w.store.Task, arena: w.arena, rows: &vector.Batch{}, bytesPerCall: w.segment.bytesPerCall}
	for _, at := range operands {
		segment.rows.Columns = append(segment.rows.Columns, vector.NewIn(w.arena, w.store.Columns[at]))
	}
	own := &windowCall{
		windowSegment: segment, WindowCall: call.WindowCall, args: segment.rows.Columns[:len(call.Args)],
		result: vector.NewIn(w.arena, call.result.Type),
	}
	if call.Filter != nil {
		own.filter = segment.rows.Columns[len(call.Args)]
	}
	a := &storedAggregate{
		frameAggregate: newFrameAggregate(own), operands: operands, left: w.newCursor(), right: w.newCursor(),
		span: int32(segment.task.BatchRows),
	}
	if err := segment.task.Err; err != nil {
		return nil, err
	}
	a.blocks = vector.NewIn(w.arena, a.state.Type)
	a.gap = vector.NewIn(w.arena, a.state.Type)
	widest, err := w.widestRow(operands)
	if err != nil {
		return nil, err
	}
	if widest > shortState {
		a.span = int32(w.rowsPerCall(widest))
	}
	frames := w.frames(call)
	compute := a.growingStored
	a.restart(1)
	if call.Frame.Start.Kind != logical.Unbounded {
		compute = a.slidingStored
	}
	if a.long != nil {
		a.long.widestRow = widest
		return a.pacedStored(frames, compute), nil
	}
	return func() (callResults, error) {
		starts, ends, err := frames()
		a.result.Reset(0)
		if err != nil {
			return nil, err
		}
		return computedResults{a.result}, compute(starts, ends)
	}, nil
}

// pacedStored is the call for states that may be long.
func (a *storedAggregate) pacedStored(frames func() (starts, ends []int32, err error), compute func(starts, ends []int32) error) storedCall {
	paced := a.newPaced(compute)
	switch {
	case a.long.tally == nil:
	case a.Frame.Start.Kind == logical.Unbounded && a.Frame.End.Kind == logical.Unbounded:
		paced.compute = a.sortedStored
	default:
		paced.compute = a.movingStored(compute)
	}
	return func() (_ callResults, err error) {
		paced.starts, paced.ends, err = frames()
		return paced, err
	}
}

// load makes the segment the rows from from up to to.
func (a *storedAggregate) load(from, to int32) error {
	a.rows.Reset()
	return a.left.copyTo(a.rows, a.operands, from, to)
}

func (a *storedAggregate) growingStored(_, ends []int32) error {
	for len(ends) > 0 {
		if a.added == a.held+int32(a.rows.Len) && a.added < ends[0] {
			a.held = a.added
			if err := a.load(a.held, a.held+min(a.span, a.left.len()-a.held)); err != nil {
				return err
			}
		}
		reach := a.held + int32(a.rows.Len)
		within, _ := slices.BinarySearch(ends, reach+1)
		for i := range within {
			ends[i] -= a.held
		}
		if err := a.run(a.added-a.held, ends[:within]); err != nil {
			return err
		}
		if within > 0 {
			a.added = a.held + ends[within-1]
		}
		ends = ends[within:]
		if len(ends) > 0 {
			if err := cmp.Or(a.add(0, 0, a.added-a.held, reach-a.held), a.flush(0)); err != nil {
				return err
			}
			a.added = reach
		}
	}
	return nil
}

// slidingStored takes together the rows whose frames start near each other, and end near each other. Only the rows
// around those two places are read: the whole blocks between them, which are in every one of the frames, are one state.
func (a *storedAggregate) slidingStored(starts, ends []int32) error {
	for len(starts) > 0 {
		n := 1
		for n < len(starts) && starts[n]-starts[0] <= a.span && ends[n]-ends[0] <= a.span {
			n++
		}
		from := starts[0]
		to := ends[n-1]
		gap := frameGap{}
		firstBlock, endBlock := (starts[n-1]-1)/a.span+1, ends[0]/a.span
		var skipped int32
		var err error
		if firstBlock >= endBlock {
			err = a.load(from, to)
		} else if gap.state, err = a.stateOfBlocks(firstBlock, endBlock); err == nil {
			gap.at, skipped = firstBlock*a.span-from, (endBlock-firstBlock)*a.span
			err = cmp.Or(a.load(from, firstBlock*a.span), a.right.copyTo(a.rows, a.operands, endBlock*a.span, to))
		}
		for i := range n {
			starts[i], ends[i] = starts[i]-from, ends[i]-from-skipped
		}
		if err != nil {
			return err
		} else if err := a.sliding(starts[:n], ends[:n], gap); err != nil {
			return err
		}
		starts, ends = starts[n:], ends[n:]
	}
	return nil
}

// stateOfBlocks returns one state for the blocks from first up to end. Those that no frame has reached are read now.
func (a *storedAggregate) stateOfBlocks(first, end int32) (*vector.Vector, error) {
	a.dropBlocksBefore(first)
	for block := a.firstBlock + int32(a.blocks.Len()); block < end; block++ {
		a.restart(1)
		a.rows.Reset()
		if err := a.right.copyTo(a.rows, a.operands, block*a.span, (block+1)*a.span); err != nil {
			return nil, err
		}
		if err := cmp.Or(a.add(0, 0, 0, int32(a.rows.Len)), a.flush(0), a.states.State(0, 1, a.state)); err != nil {
			return nil, err
		}
		a.blocks.AppendRow(a.state, 0)
	}
	a.restart(1)
	a.state.Slice(a.blocks, int(first-a.firstBlock), int(end-a.firstBlock))
	if err := a.states.Merge(vector.Zeros(a.state.Len()), a.state); err != nil {
		return nil, err
	}
	err := a.states.State(0, 1, a.state)
	a.gap.Reset(0)
	a.gap.AppendRange(a.state, 0, a.state.Len())
	return a.gap, err
}

// dropBlocksBefore forgets the blocks that no frame comes back to, once they are most of those that are kept.
func (a *storedAggregate) dropBlocksBefore(first int32) {
	dropped := min(int(first-a.firstBlock), a.blocks.Len())
	if 2*dropped < a.blocks.Len() {
		return
	}
	a.gap.Reset(0)
	a.gap.AppendRange(a.blocks, dropped, a.blocks.Len())
	a.blocks, a.gap = a.gap, a.blocks
	a.firstBlock = first
}
