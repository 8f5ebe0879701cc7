package exec

import (
	"cmp"
	"slices"

	"github.com/flint/flint/internal/builtin"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

const (
	// treeFanOut is how many states of one level make a state of the next.
	treeFanOut = 16
	// Frames are summed row by row, which rounds as Spark does, unless they are wider than this on average.
	maxDirectWidth = 64
)

// frameAggregate computes an aggregate over the frame of each row.
type frameAggregate struct {
	*windowCall
	states builtin.Accumulator
	// levels[k] has a state for each treeFanOut^(k+1) rows.
	levels []*vector.Vector
	// sources are rows, or states of a level, that are waiting to be added to groups.
	sources, groups []int32
	gathered        []*vector.Vector
	state, final    *vector.Vector
	spread          *vector.Vector
}

func newFrameAggregate(w *windowCall) *frameAggregate {
	t := w.task
	a := &frameAggregate{
		windowCall: w, states: t.accumulator(w.AggregateCall, w.result.Type, w.arena),
		gathered: vector.NewBatch(t.scratch, typesOf(w.Args)).Columns,
		final:    vector.NewIn(w.arena, w.result.Type), spread: vector.NewIn(w.arena, w.result.Type),
	}
	if t.err == nil {
		a.state = vector.NewIn(t.scratch, a.states.StateType())
	}
	return a
}

func (a *frameAggregate) compute() error {
	a.findFrames()
	if a.Frame.Start.Kind == logical.Unbounded {
		return a.growing()
	}
	return a.sliding()
}

func (a *frameAggregate) restart(groups int) {
	a.states.Resize(0)
	a.states.Resize(groups)
}

// add queues the rows, or at a higher level the states, from from up to to.
func (a *frameAggregate) add(level int, group, from, to int32) error {
	for source := from; source < to; source++ {
		if level == 0 && a.filter != nil && (a.filter.IsNull(int(source)) || !a.filter.Bool(int(source))) {
			continue
		}
		if a.sources, a.groups = append(a.sources, source), append(a.groups, group); len(a.sources) == a.task.batchRows {
			if err := a.flush(level); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *frameAggregate) flush(level int) (err error) {
	sources, groups := a.sources, a.groups
	if a.sources, a.groups = sources[:0], groups[:0]; len(sources) == 0 {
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
	return cmp.Or(err, a.task.cancelled())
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
			for p.added = end; p.next < p.end && a.ends[p.next] == end; p.next++ {
				rows, groups = append(rows, p.next), append(groups, p.group)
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

// sliding makes a group of each frame. Wide ones are put together from a tree of states.
func (a *frameAggregate) sliding() error {
	var width int64
	for row, start := range a.starts {
		width += int64(a.ends[row] - start)
	}
	const smallWork = 1 << 20
	height := 0
	if width > max(maxDirectWidth*a.rows.Rows(), smallWork) {
		for count := a.rows.Len / treeFanOut; count > 0; count /= treeFanOut {
			if err := a.buildLevel(height, count); err != nil {
				return err
			}
			height++
		}
	}
	a.result.Reset(0)
	for from := 0; from < a.rows.Len; from += a.task.batchRows {
		to := min(from+a.task.batchRows, a.rows.Len)
		a.restart(to - from)
		if err := a.cover(0, height, a.starts[from:to], a.ends[from:to]); err != nil {
			return err
		}
		if err := a.states.Final(0, to-from, a.final); err != nil {
			return err
		}
		a.result.AppendRange(a.final, 0, to-from)
	}
	return nil
}

func (a *frameAggregate) buildLevel(below, count int) error {
	if below == len(a.levels) {
		a.levels = append(a.levels, vector.NewIn(a.arena, a.state.Type))
	}
	a.restart(count)
	for group := range int32(count) {
		if err := a.add(below, group, group*treeFanOut, (group+1)*treeFanOut); err != nil {
			return err
		}
	}
	if err := a.flush(below); err != nil {
		return err
	}
	states := vector.New(a.state.Type)
	err := a.states.State(0, count, states)
	a.levels[below].Reset(0)
	a.levels[below].AppendRange(states, 0, states.Len())
	return err
}

// cover adds a range of one level to each group, from left to right, going up a level for the middle of it.
func (a *frameAggregate) cover(level, height int, starts, ends []int32) error {
	if level == height {
		return a.addRanges(level, starts, ends)
	}
	n := len(starts)
	leftEnds, rightStarts, upperStarts, upperEnds := slices.Clone(ends), slices.Clone(ends), make([]int32, n), make([]int32, n)
	for i, start := range starts {
		if first, end := (start+treeFanOut-1)/treeFanOut, ends[i]/treeFanOut; first < end {
			leftEnds[i], rightStarts[i], upperStarts[i], upperEnds[i] = first*treeFanOut, end*treeFanOut, first, end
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
