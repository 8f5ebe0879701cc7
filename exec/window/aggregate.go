package window

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

const (
	// treeFanOut is how many states of one level make a state of the next.
	treeFanOut = 16
	// Frames are summed row by row, which rounds as Spark does, unless they are wider than this on average.
	maxDirectWidth = 64
	// Partitions of over this many rows on average are taken one at a time.
	longPartition = 256
	// So are those of a segment of over this many rows, which has at least one long one.
	longSegment = 1 << 18
)

// frameAggregate computes an aggregate over the frame of each row.
type frameAggregate struct {
	*windowCall
	states builtin.Accumulator
	// long is set if a state may be long.
	long *longStates
	// levels[k] has a state for each treeFanOut^(k+1) rows.
	levels []*vector.Vector
	// sources are rows, or states of a level, that are waiting to be added to groups.
	sources, groups []int32
	counts          []int32
	gathered        []*vector.Vector
	state, final    *vector.Vector
	spread          *vector.Vector
}

func newFrameAggregate(w *windowCall) *frameAggregate {
	t := w.task
	a := &frameAggregate{
		windowCall: w, states: t.Accumulator(w.AggregateCall, w.result.Type, w.arena),
		gathered: vector.NewBatch(t.Scratch, operator.TypesOf(w.Args)).Columns,
		final:    vector.NewIn(w.arena, w.result.Type), spread: vector.NewIn(w.arena, w.result.Type),
	}
	if t.Err != nil {
		return a
	}
	a.state = vector.NewIn(w.arena, a.states.StateType())
	if growing, grows := a.states.(builtin.GrowingAccumulator); grows {
		a.long = newLongStates(growing, w.arena)
	}
	return a
}

func (a *frameAggregate) compute() (callResults, error) {
	a.findFrames()
	if a.long != nil {
		return a.computeLong()
	}
	return computedResults{a.result}, a.computeAll()
}

func (a *frameAggregate) computeAll() error {
	if a.Frame.Start.Kind == logical.Unbounded && len(a.partitions)*longPartition > a.rows.Len && a.rows.Len <= longSegment {
		return a.growing()
	}
	a.result.Reset(0)
	if a.Frame.Start.Kind != logical.Unbounded {
		return a.sliding(a.starts, a.ends, frameGap{})
	}
	for from, to := range a.eachPartition {
		a.restart(1)
		if err := a.run(from, a.ends[from:to]); err != nil {
			return err
		}
	}
	return nil
}

func (a *frameAggregate) restart(groups int) {
	a.states.Resize(0)
	a.states.Resize(groups)
}

// add queues the rows, or at a higher level the states, from from up to to.
func (a *frameAggregate) add(level int, group, from, to int32) error {
	for from < to {
		n := len(a.sources)
		taken := min(int(to-from), a.task.BatchRows-n)
		sources := slices.Grow(a.sources, taken)[:n+taken]
		groups := slices.Grow(a.groups, taken)[:n+taken]
		if level == 0 && a.filter != nil {
			for source := from; source < from+int32(taken); source++ {
				sources[n], groups[n] = source, group
				n += vector.OneIf(!a.filter.IsNull(int(source)) && a.filter.Bool(int(source)))
			}
		} else {
			for source := from; n < len(sources); source, n = source+1, n+1 {
				sources[n], groups[n] = source, group
			}
		}
		a.sources = sources[:n]
		a.groups = groups[:n]
		from = from + int32(taken)
		if n == a.task.BatchRows {
			if err := a.flush(level); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *frameAggregate) flush(level int) (err error) {
	sources, groups := a.sources, a.groups
	a.sources, a.groups = sources[:0], groups[:0]
	if len(sources) == 0 {
		return nil
	}
	if level > 0 {
		a.state.Gather(a.levels[level-1], sources)
		err = a.states.Merge(groups, a.state)
	} else {
		for i, arg := range a.args {
			a.gathered[i].Gather(arg, sources)
		}
		err = a.states.Update(groups, a.gathered)
	}
	return cmp.Or(err, a.task.Cancelled())
}

// run adds rows to the first group, from a row up to each of some ends in turn, and appends its result at each.
func (a *frameAggregate) run(from int32, ends []int32) error {
	running, isQuick := a.states.(builtin.RunningAccumulator)
	for len(ends) > 0 {
		// Many rows between two ends are better added as vectors.
		if n, _ := slices.BinarySearch(ends[:min(len(ends), a.task.BatchRows)], from+int32(a.task.BatchRows)+1); isQuick && a.filter == nil && n > 1 {
			if err := a.runQuickly(running, from, ends[:n]); err != nil {
				return err
			}
			from, ends = ends[n-1], ends[n:]
			continue
		}
		peers := 1
		for peers < min(len(ends), a.task.BatchRows) && ends[peers] == ends[0] {
			peers++
		}
		if err := cmp.Or(a.add(0, 0, from, ends[0]), a.flush(0), a.states.Final(0, 1, a.final)); err != nil {
			return err
		}
		a.result.Append(a.final, vector.Zeros(peers))
		from, ends = ends[0], ends[peers:]
	}
	return nil
}

func (a *frameAggregate) runQuickly(running builtin.RunningAccumulator, from int32, ends []int32) error {
	for i, arg := range a.args {
		a.gathered[i].Slice(arg, int(from), int(ends[len(ends)-1]))
	}
	a.counts = vector.Sized(a.counts, len(ends))
	for i, end := range ends {
		a.counts[i] = end - from
	}
	if err := running.Run(a.gathered, a.counts, a.final); err != nil {
		return err
	}
	a.result.AppendRange(a.final, 0, len(ends))
	return a.task.Cancelled()
}

// growing is for frames that start with their partitions. Each partition is a group, and all go forward in step, so
// that many short ones still make work for whole vectors.
func (a *frameAggregate) growing() error {
	type progress struct{ group, added, next, end int32 }
	var active []progress
	for from, to := range a.eachPartition {
		active = append(active, progress{added: from, next: from, end: to})
	}
	// With the longest first, those that are still going stay at the front.
	slices.SortFunc(active, func(x, y progress) int { return cmp.Compare(y.end-y.next, x.end-x.next) })
	for i := range active {
		active[i].group = int32(i)
	}
	a.restart(len(active))
	a.result.Reset(a.rows.Len)
	var rows, groups []int32
	for len(active) > 0 {
		rows, groups = rows[:0], groups[:0]
		count, going := int(active[len(active)-1].group)+1, active[:0]
		for _, p := range active {
			end := a.ends[p.next]
			if err := a.add(0, p.group, p.added, end); err != nil {
				return err
			}
			p.added = end
			for ; p.next < p.end && a.ends[p.next] == end; p.next++ {
				rows = append(rows, p.next)
				groups = append(groups, p.group)
			}
			if p.next < p.end {
				going = append(going, p)
			}
		}
		if err := a.flush(0); err != nil {
			return err
		}
		if err := a.states.Final(0, count, a.final); err != nil {
			return err
		}
		a.spread.Gather(a.final, groups)
		a.result.Scatter(a.spread.Flat(a.final), rows)
		active = going
	}
	return nil
}

// frameGap is the state of some rows that are in every frame, but not in the segment. They belong before the row at.
type frameGap struct {
	state *vector.Vector
	at    int32
}

// sliding makes a group of each frame, and appends its result. Wide ones are put together from a tree of states.
func (a *frameAggregate) sliding(starts, ends []int32, gap frameGap) error {
	if gap.state == nil {
		done, err := a.slideByDifferences(starts, ends)
		if done == len(starts) || err != nil {
			return err
		}
		starts, ends = starts[done:], ends[done:]
	}
	var width int64
	for row, start := range starts {
		width += int64(ends[row] - start)
	}
	height, err := a.buildTree(width, len(starts))
	if err != nil {
		return err
	}
	return a.slide(height, starts, ends, gap)
}

// buildTree returns the height of the tree that it has built, which is 0 if frames of that total width need none.
func (a *frameAggregate) buildTree(width int64, frames int) (height int, _ error) {
	const smallWork = 1 << 20
	if width <= max(maxDirectWidth*int64(frames), smallWork) || !a.treeFits() {
		return 0, nil
	}
	for count := a.rows.Len / treeFanOut; count > 0; count /= treeFanOut {
		if err := a.buildLevel(height, count); err != nil {
			return 0, err
		}
		height++
	}
	return height, nil
}

// slide is sliding with a tree that is there.
func (a *frameAggregate) slide(height int, starts, ends []int32, gap frameGap) error {
	for from := 0; from < len(starts); from += a.task.BatchRows {
		to := min(from+a.task.BatchRows, len(starts))
		a.restart(to - from)
		if err := cmp.Or(a.coverAround(gap, height, starts[from:to], ends[from:to]), a.states.Final(0, to-from, a.final)); err != nil {
			return err
		}
		a.result.AppendRange(a.final, 0, to-from)
	}
	return nil
}

func (a *frameAggregate) coverAround(gap frameGap, height int, starts, ends []int32) error {
	if gap.state == nil {
		return a.cover(0, height, starts, ends)
	}
	middle := slices.Repeat([]int32{gap.at}, len(starts))
	if err := a.cover(0, height, starts, middle); err != nil {
		return err
	}
	a.state.Gather(gap.state, vector.Zeros(len(starts)))
	return cmp.Or(a.states.Merge(vector.Sequence(len(starts)), a.state), a.cover(0, height, middle, ends))
}

func (a *frameAggregate) buildLevel(below, count int) error {
	if below == len(a.levels) {
		a.levels = append(a.levels, vector.NewIn(a.arena, a.state.Type))
	}
	level := a.levels[below]
	level.Reset(0)
	step := a.task.BatchRows
	if a.long != nil {
		step = int(min(max(a.task.BatchBytes/a.long.stateBytes(int32(a.rows.Len/count)), 1), int64(step)))
	}
	for from := 0; from < count; from += step {
		n := min(step, count-from)
		a.restart(n)
		for group := range int32(n) {
			first := (int32(from) + group) * treeFanOut
			if err := a.add(below, group, first, first+treeFanOut); err != nil {
				return err
			}
		}
		if err := cmp.Or(a.flush(below), a.states.State(0, n, a.state)); err != nil {
			return err
		}
		level.AppendRange(a.state, 0, n)
	}
	return nil
}

// cover adds a range of one level to each group, from left to right, going up a level for the middle of it.
func (a *frameAggregate) cover(level, height int, starts, ends []int32) error {
	if level == height {
		return a.addRanges(level, starts, ends)
	}
	n := len(starts)
	leftEnds := slices.Clone(ends)
	rightStarts := slices.Clone(ends)
	upperStarts := make([]int32, n)
	upperEnds := make([]int32, n)
	for i, start := range starts {
		if first, end := (start+treeFanOut-1)/treeFanOut, ends[i]/treeFanOut; first < end {
			leftEnds[i] = first * treeFanOut
			rightStarts[i] = end * treeFanOut
			upperStarts[i] = first
			upperEnds[i] = end
		}
	}
	if err := a.addRanges(level, starts, leftEnds); err != nil {
		return err
	}
	if err := a.cover(level+1, height, upperStarts, upperEnds); err != nil {
		return err
	}
	return a.addRanges(level, rightStarts, ends)
}

func (a *frameAggregate) addRanges(level int, starts, ends []int32) error {
	for group, start := range starts {
		if err := a.add(level, int32(group), start, ends[group]); err != nil {
			return err
		}
	}
	return a.flush(level)
}
