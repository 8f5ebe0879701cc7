package window

import (
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

// windowFunctions computes those functions that are not aggregates.
var windowFunctions = map[string]func(*windowCall){
	"row_number": rowNumber,
	"rank": func(w *windowCall) {
		byPeers(w, func(before, _, _, _ int32) int32 { return before + 1 })
	},
	"dense_rank": func(w *windowCall) {
		byPeers(w, func(_, _, _, groups int32) int32 { return groups + 1 })
	},
	"percent_rank": func(w *windowCall) {
		byPeers(w, func(before, _, all, _ int32) float64 { return float64(before) / float64(max(all-1, 1)) })
	},
	"cume_dist": func(w *windowCall) {
		byPeers(w, func(_, upTo, all, _ int32) float64 { return float64(upTo) / float64(all) })
	},
	"ntile":     ntile,
	"lag":       func(w *windowCall) { shift(w, -w.args[1].Integer(0)) },
	"lead":      func(w *windowCall) { shift(w, w.args[1].Integer(0)) },
	"nth_value": nthValue,
}

func rowNumber(w *windowCall) {
	w.result.Reset(w.rows.Len)
	out := vector.Values[int32](w.result)
	for from, to := range w.eachPartition {
		for row := from; row < to; row++ {
			out[row] = row - from + 1
		}
	}
}

// byPeers gives peers one value. It follows from how many rows of the partition are before them, are not after them,
// and are there at all, and from how many groups of peers are before them.
func byPeers[T int32 | float64](w *windowCall, value func(before, upTo, all, groups int32) T) {
	w.result.Reset(w.rows.Len)
	out := vector.Values[T](w.result)
	for from, to := range w.eachPartition {
		for row, groups := from, int32(0); row < to; groups++ {
			end := w.peersEnd(row)
			fillRows(out[row:end], value(row-from, end-from, to-from, groups))
			row = end
		}
	}
}

func ntile(w *windowCall) {
	w.result.Reset(w.rows.Len)
	out := vector.Values[int32](w.result)
	buckets := int32(w.args[0].Integer(0))
	for from, to := range w.eachPartition {
		size, larger := (to-from)/buckets, (to-from)%buckets
		for row, bucket := from, int32(0); row < to; bucket++ {
			end := row + size + int32(vector.OneIf(bucket < larger))
			fillRows(out[row:end], bucket+1)
			row = end
		}
	}
}

// countedRows returns the rows that an offset counts, and for each row and the end, how many of them are before it.
func (w *windowCall) countedRows() (counted, before []int32) {
	n, nulls := w.rows.Len, w.args[0].Nulls
	w.before = memory.Resize(w.arena, w.before[:0], n+1)
	before = w.before
	before[0] = 0
	if !w.IgnoreNulls || nulls == nil {
		for row := range before {
			before[row] = int32(row)
		}
		return before[:n], before
	}
	w.counted = memory.Resize(w.arena, w.counted[:0], n)
	counted = w.counted[:0]
	for row, null := range nulls {
		if !null {
			counted = append(counted, int32(row))
		}
		before[row+1] = int32(len(counted))
	}
	return counted, before
}

func shift(w *windowCall, offset int64) {
	counted, before := w.countedRows()
	w.starts = memory.Resize(w.arena, w.starts[:0], w.rows.Len)
	for from, to := range w.eachPartition {
		for row := from; row < to; row++ {
			at := int64(before[row]) + offset
			if offset > 0 {
				at = int64(before[row+1]) + offset - 1
			}
			w.starts[row] = -1
			if offset == 0 {
				w.starts[row] = row
			} else if at >= int64(before[from]) && at < int64(before[to]) {
				w.starts[row] = counted[at]
			}
		}
	}
	w.copyRows(w.starts, w.args[2])
}

func nthValue(w *windowCall) {
	w.findFrames()
	counted, before := w.countedRows()
	nth := w.args[1].Integer(0)
	for row, start := range w.starts {
		if at := int64(before[start]) + nth - 1; at < int64(before[w.ends[row]]) {
			w.starts[row] = counted[at]
		} else {
			w.starts[row] = -1
		}
	}
	// Many rows may have one value, so it is shared.
	for row, source := range w.starts {
		w.ends[row] = max(source, 0)
	}
	w.result.Gather(w.args[0], w.ends)
	for row, source := range w.starts {
		if source < 0 {
			w.result.SetNull(row)
		}
	}
}

// copyRows makes the result the given rows of the first argument; where one is -1, the fallback's own row.
func (w *windowCall) copyRows(sources []int32, fallback *vector.Vector) {
	w.result.Reset(0)
	w.result.Reserve(len(sources))
	for from := 0; from < len(sources); {
		isMissing := sources[from] < 0
		to := from + 1
		for to < len(sources) && sources[to] < 0 == isMissing {
			to++
		}
		if isMissing {
			w.result.AppendRange(fallback, from, to)
		} else {
			w.result.Append(w.args[0], sources[from:to])
		}
		from = to
	}
}
