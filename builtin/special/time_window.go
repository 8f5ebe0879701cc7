package special

import (
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

func init() {
	add("window", takes(2, 4), "window(time, duration STRING[, slide STRING[, offset STRING]]) STRUCT<start, end>",
		"Gives a row, with a column called window, for each span of time that holds time. It is a key of GROUP BY, or an item.",
		"window(TIMESTAMP'2024-05-01 10:07:00', '5 minutes').start => 2024-05-01 10:05:00")
	add("session_window", takes(2, 2), "session_window(time, gap STRING) STRUCT<start, end>",
		"Groups, as a key of GROUP BY, the rows that follow each other within gap. Its column is called session_window.",
		"SELECT session_window.end FROM VALUES TIMESTAMP'2024-05-01 10:07:00' AS t(x) GROUP BY session_window(x, '1 hour')"+
			" => 2024-05-01 11:07:00")
}

// TimeWindows is time_windows(time, duration, slide, offset), the last three in microseconds: the rows that window
// generates, latest first. Only the analyzer calls it, so it is not in the registry.
var TimeWindows = &builtin.Function{
	Name: "time_windows", Kind: builtin.Generator, Sig: "time_windows(time, duration, slide, offset)",
	Compile: func(*builtin.Call) (kernel.Func, error) { return timeWindows, nil },
}

func timeWindows(args []*vector.Vector, n int, out *vector.Vector) error {
	duration, slide, offset := args[1].Integer(0), args[2].Integer(0), args[3].Integer(0)
	if err := kernel.CheckElements(int64(n) * min(duration/slide+1, math.MaxInt32)); err != nil {
		return err
	}
	out.Reset(n)
	spans, rows := vector.Values[vector.Span](out), out.Children[0]
	for row := range n {
		if args[0].IsNull(row) {
			continue
		}
		time := args[0].Integer(row)
		if time < math.MinInt64+duration || time > math.MaxInt64-duration {
			return kernel.ArithmeticOverflow.Errorf("a window reaches past the range of timestamps")
		}
		past := time - offset - calendar.FloorDiv(time-offset, slide)*slide
		count := int((duration - past + slide - 1) / slide)
		first := rows.Grow(count)
		spans[row] = vector.Span{Offset: int32(first), Len: int32(count)}
		starts, ends := vector.Values[int64](rows.Children[0].Children[0]), vector.Values[int64](rows.Children[0].Children[1])
		for i := range count {
			starts[first+i] = time - past - int64(i)*slide
			ends[first+i] = starts[first+i] + duration
		}
	}
	return nil
}
