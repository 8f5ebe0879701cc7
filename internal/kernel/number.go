package kernel

import (
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Int returns a row of a flat or constant INT. Unlike Vector.Integer, it is inlined.
func Int(v *vector.Vector, row int) int { return int(vector.Values[int32](v)[row&v.Mask()]) }

// SetInteger writes a row of a flat vector with any integer layout, dropping the bits that do not fit.
func SetInteger(v *vector.Vector, row int, value int64) {
	//exhaustive:ignore the vector holds integers
	switch v.Layout() {
	case vector.Int8, vector.Bool:
		vector.Values[int8](v)[row] = int8(value)
	case vector.Int16:
		vector.Values[int16](v)[row] = int16(value)
	case vector.Int32:
		vector.Values[int32](v)[row] = int32(value)
	default:
		vector.Values[int64](v)[row] = value
	}
}

// SetDecimal writes a row of a flat decimal vector.
func SetDecimal(v *vector.Vector, row int, value decimal.Int128) {
	if v.Layout() == vector.Int128 {
		vector.Values[decimal.Int128](v)[row] = value
	} else {
		vector.Values[int64](v)[row] = int64(value.Lo)
	}
}

// FitsInteger reports whether a value is in the range of a type with an integer layout.
func FitsInteger(value int64, t types.Type) bool {
	spare := 64 - 8*vector.LayoutOf(t).Width()
	return value<<spare>>spare == value
}

// Integers is Strict for a result with any integer layout.
func Integers(body func(args []*vector.Vector, row int) (int64, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		return Each(out, func(row int) error {
			value, err := body(args, row)
			SetInteger(out, row, value)
			return err
		})
	}
}

// Decimals is Strict for a result of any decimal type. The body checks that its result fits.
func Decimals(body func(args []*vector.Vector, row int) (decimal.Int128, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		return Each(out, func(row int) error {
			value, err := body(args, row)
			SetDecimal(out, row, value)
			return err
		})
	}
}

// BeginDigits is Begin for a decimal result that is written as int64 values, which it returns.
func BeginDigits(args []*vector.Vector, n int, out *vector.Vector) []int64 {
	if out.Layout() == vector.Int128 {
		out.ResetNarrow(n)
	} else {
		out.Reset(n)
	}
	for _, arg := range args {
		out.MergeNulls(arg)
	}
	return vector.Values[int64](out)
}

// Digits returns the stored values of a decimal or integer vector as int64s, if they all fit. It may use scratch.
func Digits(v *vector.Vector, scratch *[]int64) ([]int64, bool) {
	if v.Layout() != vector.Int128 || v.Encoding == vector.Narrow {
		return v.Integers(scratch), true
	}
	values := vector.Values[decimal.Int128](v)
	*scratch = vector.Sized(*scratch, len(values))
	digits, excess := (*scratch)[:len(values)], int64(0)
	for i, value := range values {
		digits[i] = int64(value.Lo)
		if v.Nulls == nil || !v.Nulls[i] {
			excess |= value.Hi ^ int64(value.Lo)>>63
		}
	}
	return digits, excess == 0
}

// Magnitude returns a bound on the absolute values that are not NULL. It is at most twice the largest, or 1.
func Magnitude(values []int64, nulls []bool) uint64 {
	var bits int64
	if nulls == nil {
		for _, value := range values {
			bits |= value ^ value>>63
		}
	} else {
		for i, null := range nulls[:len(values)] {
			bits |= (values[i] ^ values[i]>>63) & int64(vector.OneIf(null)-1)
		}
	}
	return uint64(bits) + 1
}

// Stored returns a row of integers as the number that Spark stores, which for a TIME counts nanoseconds.
func Stored(v *vector.Vector, row int) int64 {
	if v.Type.Kind() == types.KindTime {
		return v.Integer(row) * calendar.NanosPerMicro
	}
	return v.Integer(row)
}

// Step returns a row of any kind of interval as what is added to a date or timestamp.
func Step(v *vector.Vector, row int) calendar.Interval {
	//exhaustive:ignore the vector holds intervals
	switch v.Layout() {
	case vector.Int32:
		return calendar.Interval{Months: int32(v.Integer(row))}
	case vector.Int64:
		return calendar.DayTime(v.Integer(row))
	}
	return calendar.Interval(vector.Values[vector.Interval](v)[row&v.Mask()])
}
