package window

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// findFrames sets starts and ends. Neither falls from one row to the next, and no end is before its start.
func (w *windowCall) findFrames() {
	n := w.rows.Len
	w.starts = memory.Resize(w.arena, w.starts[:0], n)
	w.ends = memory.Resize(w.arena, w.ends[:0], n)
	for from, to := range w.eachPartition {
		w.findEdges(w.starts, from, to, w.Frame.Start, w.startValue, false)
		w.findEdges(w.ends, from, to, w.Frame.End, w.endValue, true)
	}
	for row, start := range w.starts {
		w.ends[row] = max(w.ends[row], start)
	}
}

// findEdges writes, for the rows of one partition, the first row of the frame, or else the one after its last.
func (w *windowCall) findEdges(edges []int32, from, to int32, bound logical.Bound, value *vector.Vector, isEnd bool) {
	past := vector.OneIf(isEnd)
	switch {
	case bound.Kind == logical.Unbounded:
		fillRows(edges[from:to], from+int32(past)*(to-from))
	case !w.Frame.Range:
		for row := from; row < to; row++ {
			edges[row] = int32(min(max(int64(row)+bound.Rows+int64(past), int64(from)), int64(to)))
		}
	case bound.Kind == logical.CurrentRow:
		for row := from; row < to; {
			end := w.peersEnd(row)
			fillRows(edges[row:end], row+int32(past)*(end-row))
			row = end
		}
	default:
		key := operator.Pick(nil, w.rows, w.keys[w.partitionKeys:])
		values := []*vector.Vector{value}
		edge := from
		for row := from; row < to; row++ {
			for edge < to && sorting.Compare(w.orders[w.partitionKeys:], key, int(edge), values, int(row)) < past {
				edge++
			}
			edges[row] = edge
		}
	}
}

func fillRows[T int32 | float64](rows []T, value T) {
	for i := range rows {
		rows[i] = value
	}
}
