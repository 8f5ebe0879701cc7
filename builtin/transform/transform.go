package transform

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/twmb/murmur3"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/murmur"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Kind is a transform without its parameter, by the name that Iceberg gives it.
type Kind string

// The kinds. Those of time count from 1970, in UTC, and round down.
const (
	Identity Kind = "identity"
	Bucket   Kind = "bucket"
	Truncate Kind = "truncate"
	Year     Kind = "year"
	Month    Kind = "month"
	Day      Kind = "day"
	Hour     Kind = "hour"
	// Void stands for a partition field that was dropped.
	Void Kind = "void"
)

// Transform makes a partition value of a column's value. NULL gives NULL.
type Transform struct {
	Kind Kind
	// Width is the number of buckets, or what is truncated to. It is above 0 for those kinds, and 0 for the rest.
	Width int32
}

// Field is an entry of PARTITIONED BY.
type Field struct {
	Transform
	// Column is a column's name, and then those of the struct fields that lead to the value.
	Column []string
}

// Named returns the kind that a function in PARTITIONED BY stands for, and whether there is one.
func Named(function string) (Kind, bool) {
	switch kind := Kind(strings.TrimSuffix(strings.ToLower(function), "s")); kind {
	case Identity, Bucket, Truncate, Year, Month, Day, Hour:
		return kind, true
	case "date":
		return Day, true
	case "date_hour":
		return Hour, true
	case Void:
	}
	return "", false
}

// HasWidth reports whether the kind takes a parameter.
func (k Kind) HasWidth() bool { return k == Bucket || k == Truncate }

// SQL returns the transform of a column as PARTITIONED BY spells it.
func (t Transform) SQL(column string) string {
	switch {
	case t.Kind == Identity:
		return column
	case t.Kind.HasWidth():
		return fmt.Sprintf("%s(%d, %s)", t.Kind, t.Width, column)
	}
	return fmt.Sprintf("%ss(%s)", t.Kind, column)
}

// ResultType returns the type of the partition values, and false if the transform does not take a type or is unknown.
func (t Transform) ResultType(of types.Type) (types.Type, bool) {
	isTimestamp := of == types.Timestamp || of == types.TimestampNTZ
	isDated := isTimestamp || of == types.Date
	isOrdered := of == types.Int || of == types.BigInt || of.Kind() == types.KindDecimal || of == types.String || of == types.Binary
	switch t.Kind {
	case Identity, Void:
		return of, !of.IsNested() && of != types.Variant && of != types.Null
	case Bucket:
		return types.Int, t.Width > 0 && (isOrdered || isDated || of.Kind() == types.KindTime)
	case Truncate:
		return of, t.Width > 0 && isOrdered
	case Year, Month:
		return types.Int, isDated
	case Day:
		return types.Date, isDated
	case Hour:
		return types.Int, isTimestamp
	}
	return of, false
}

// Apply resets out, which has the ResultType, to the partition values of a flat vector. It may share its storage.
func (t Transform) Apply(in, out *vector.Vector) {
	if t.Kind == Identity {
		out.Reference(in)
		return
	}
	out.Reset(in.Len())
	switch t.Kind {
	case Bucket:
		bucket(in, uint32(t.Width), vector.Values[int32](out))
	case Truncate:
		truncate(in, t.Width, out)
	case Year, Month, Day, Hour:
		t.Kind.count(in, vector.Values[int32](out))
	case Void, Identity:
		vector.Fill(out.WritableNulls(), true)
	}
	out.MergeNulls(in)
}

// count gives the units of time since 1970.
func (k Kind) count(in *vector.Vector, out []int32) {
	const epochYear, hoursPerDay, microsPerHour = 1970, 24, 3600e6
	for row := range out {
		date := in.Integer(row)
		if in.Type != types.Date {
			hour := calendar.FloorDiv(date, microsPerHour)
			out[row] = int32(hour)
			date = calendar.FloorDiv(hour, hoursPerDay)
		}
		if k == Day {
			out[row] = int32(date)
		} else if k != Hour {
			year, month, _ := calendar.Civil(int32(date))
			out[row] = int32(year - epochYear)
			if k == Month {
				out[row] = out[row]*12 + int32(month-1)
			}
		}
	}
}

func bucket(in *vector.Vector, buckets uint32, out []int32) {
	var digits []byte
	for row := range out {
		var hash uint32
		switch {
		case in.Type.Kind() == types.KindDecimal:
			digits = AppendUnscaled(digits[:0], in.Unscaled(row))
			hash = murmur3.Sum32(digits)
		case in.Layout() == vector.Views:
			hash = murmur3.Sum32(in.Bytes(row))
		default:
			hash = murmur.Long(uint64(in.Integer(row)), 0)
		}
		out[row] = int32(hash & math.MaxInt32 % buckets)
	}
}

// AppendUnscaled appends the digits of a decimal in as few bytes as hold them, with the most significant first.
func AppendUnscaled(dst []byte, digits decimal.Int128) []byte {
	var whole [16]byte
	binary.BigEndian.PutUint64(whole[:], uint64(digits.Hi))
	binary.BigEndian.PutUint64(whole[8:], digits.Lo)
	start := 0
	for start < len(whole)-1 && int8(whole[start]) == int8(whole[start+1])>>7 {
		start++
	}
	return append(dst, whole[start:]...)
}

// truncate wraps around below the least integer, as Iceberg's own writers do.
func truncate(in *vector.Vector, width int32, out *vector.Vector) {
	for row := range in.Len() {
		switch layout := in.Layout(); {
		case in.IsNull(row):
		case in.Type == types.String:
			out.SetBytes(row, FirstChars(in.Bytes(row), int(width)))
		case in.Type == types.Binary:
			value := in.Bytes(row)
			out.SetBytes(row, value[:min(len(value), int(width))])
		case layout == vector.Int128:
			vector.Values[decimal.Int128](out)[row] = floorTo(in.Unscaled(row), decimal.FromInt64(int64(width)))
		case layout == vector.Int32:
			vector.Values[int32](out)[row] = int32(in.Integer(row) - calendar.FloorMod(in.Integer(row), int64(width)))
		default:
			vector.Values[int64](out)[row] = in.Integer(row) - calendar.FloorMod(in.Integer(row), int64(width))
		}
	}
}

func floorTo(value, step decimal.Int128) decimal.Int128 {
	_, excess, _ := decimal.QuoRem(value, 0, step, 0) // the step is not 0
	if excess.Sign() < 0 {
		excess = excess.Add(step)
	}
	return value.Sub(excess)
}

// FirstChars returns the start of a string, with at most n code points.
func FirstChars(text []byte, n int) []byte {
	end := 0
	for ; n > 0 && end < len(text); n-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	return text[:end]
}
