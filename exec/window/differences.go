package window

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/vector"
)

// mostRowsPerFrame bounds the rows that are summed for a batch of frames, beyond which a tree of states does better.
const mostRowsPerFrame = 8

// slideByDifferences appends the results of as many of the first frames as the function can take from running totals,
// and returns their number.
func (a *frameAggregate) slideByDifferences(starts, ends []int32) (done int, _ error) {
	sliding, ok := a.states.(builtin.SlidingAccumulator)
	if !ok || a.filter != nil {
		return 0, nil
	}
	for done < len(starts) {
		n := min(a.task.BatchRows, len(starts)-done)
		first := slices.Min(starts[done : done+n])
		last := max(first, slices.Max(ends[done:done+n]))
		if int(last-first) > mostRowsPerFrame*a.task.BatchRows {
			break
		}
		a.counts = vector.Sized(a.counts, 2*n)
		from, to := a.counts[:n], a.counts[n:]
		for i := range n {
			from[i] = min(starts[done+i], last) - first
			to[i] = max(ends[done+i]-first, from[i])
		}
		for i, arg := range a.args {
			a.gathered[i].Slice(arg, int(first), int(last))
		}
		a.restart(n)
		if !sliding.SetRanges(a.gathered, from, to) {
			break
		}
		if err := cmp.Or(a.states.Final(0, n, a.final), a.task.Cancelled()); err != nil {
			return done, err
		}
		a.result.AppendRange(a.final, 0, n)
		done += n
	}
	return done, nil
}
