package delta

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// fileStats is the statistics of a file. Each field but the first is a JSON object, by the stored names of the columns.
type fileStats struct {
	// rows is -1 if it is not known. It counts deleted rows too.
	rows                  int64
	minima, maxima, nulls []byte
}

// parseStats takes text that is not JSON for none.
func parseStats(text *string) fileStats {
	s := fileStats{rows: -1}
	isSound := json.EachMember([]byte(valueOf(text)), func(name, value []byte) {
		switch string(name) {
		case "numRecords":
			s.rows = countIn(value)
		case "minValues":
			s.minima = bytes.Clone(value)
		case "maxValues":
			s.maxima = bytes.Clone(value)
		case "nullCount":
			s.nulls = bytes.Clone(value)
		}
	})
	if !isSound {
		return fileStats{rows: -1}
	}
	return s
}

// countIn returns -1 for what is not a count.
func countIn(text []byte) int64 {
	if n, ok := cast.ParseInteger(text); ok && n >= 0 {
		return n
	}
	return -1
}

// estimatedRows returns how many rows of a file count, or -1. It only glances at the statistics.
func (a *add) estimatedRows() int64 {
	_, rest, _ := strings.Cut(valueOf(a.Stats), `"numRecords":`)
	rows := countIn([]byte(rest[:max(0, strings.IndexAny(rest, ",}"))]))
	if rows < 0 || a.DeletionVector == nil {
		return rows
	}
	return max(0, rows-a.DeletionVector.Cardinality)
}

// member returns one of an object as text, or nil.
func member(object []byte, wanted string) (found []byte) {
	json.EachMember(object, func(name, value []byte) {
		if string(name) == wanted {
			found = bytes.Clone(value)
		}
	})
	return found
}

// columnStats is what the statistics of a file say of a column.
type columnStats struct {
	low, high   []byte
	rows, nulls int64
}

func (s fileStats) column(name string) columnStats {
	return columnStats{low: member(s.minima, name), high: member(s.maxima, name), rows: s.rows, nulls: countIn(member(s.nulls, name))}
}

// boundsOf returns bounds that hold for certain. Writers round, cut and leave out values, so those in the log are widened.
func boundsOf(stats []columnStats, t types.Type) *folder.FileBounds {
	b := &folder.FileBounds{NoNulls: make([]bool, len(stats)), NoValues: make([]bool, len(stats))}
	lows, highs := vector.New(types.String), vector.New(types.String)
	for i, s := range stats {
		b.NoNulls[i] = s.nulls == 0
		b.NoValues[i] = s.nulls > 0 && s.nulls == s.rows
		appendBound(lows, s.low, t, -1)
		appendBound(highs, s.high, t, 1)
	}
	b.Min = parseBounds(lows, t, -1)
	b.Max = parseBounds(highs, t, 1)
	return b
}

// exactDigits is how many a decimal keeps on its way through a double.
const exactDigits = 15

// appendBound adds a lower bound as text if outward is -1, and an upper one if it is 1. NULL is unknown.
func appendBound(bounds *vector.Vector, text []byte, t types.Type, outward float64) {
	switch {
	case text == nil:
	case t == types.String && outward > 0:
		// It may be a prefix, followed by a character that was meant to sort last.
		text = append(bytes.TrimRight(text, "\x7f\uFFFD\U0010FFFF"), 0xff)
	case t == types.String:
		text = bytes.TrimRight(text, "\uFFFD")
	case t.IsFloating() && outward > 0: // NaN, which is the greatest value, may be left out
		text = nil
	case t.IsFloating(): // a DOUBLE may have been a FLOAT
		text = widened(text, outward*1e-6)
	case t.Kind() == types.KindDecimal && t.Precision() > exactDigits:
		text = widened(text, outward*1e-14)
	case !t.IsNumeric() && t != types.Date && t != types.Timestamp && t != types.TimestampNTZ:
		text = nil
	}
	if text == nil {
		bounds.AppendNulls(1)
	} else {
		bounds.AppendBytes(text)
	}
}

// widened moves a number by a share of its size. It gives nil for one that a writer may have clipped to 64 bits.
func widened(text []byte, share float64) []byte {
	value, ok := cast.ParseFloat(text, 64)
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) || math.Abs(value) == 1<<63 {
		return nil
	}
	return strconv.AppendFloat(nil, value+share*math.Abs(value), 'e', -1, 64)
}

// parseBounds returns nil if the texts cannot be had as a type.
func parseBounds(texts *vector.Vector, t types.Type, outward int64) *vector.Vector {
	if t == types.String {
		return texts
	}
	convert, err := cast.Compile(utc(), types.String, t, cast.Try)
	values := vector.New(t)
	if err != nil || texts.Len() == 0 || convert([]*vector.Vector{texts}, texts.Len(), values) != nil {
		return nil
	}
	values = values.Flat(vector.New(t))
	if t == types.Timestamp || t == types.TimestampNTZ {
		times := vector.Values[int64](values)
		for i, micros := range times {
			times[i] = micros + outward*timeError(micros)
		}
	}
	return values
}

// timeError returns how many microseconds a time in the statistics may be off. It is cut to milliseconds, and the offset
// of its zone to minutes, which all offsets have been since 1972.
func timeError(micros int64) int64 {
	const startOf1973 = 94_694_400_000_000
	switch {
	case micros > math.MaxInt64/2 || micros < math.MinInt64/2:
		return 0
	case micros < startOf1973:
		return time.Minute.Microseconds()
	}
	return time.Millisecond.Microseconds()
}

// utc returns the environment in which the log's text is read and written.
func utc() *kernel.Env {
	env := kernel.NewEnv(conf.Settings{})
	env.Zone = time.UTC
	return env
}
