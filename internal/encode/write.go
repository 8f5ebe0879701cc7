package encode

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// A writer appends Go values to a flat vector. It keeps no state, so goroutines may share one.
type writer func(out *vector.Vector, values pointers, offset uintptr) error

// writerFor returns the SQL type of a Go type, and its writer. Inside lists the types that t is a part of.
func writerFor(t reflect.Type, hint string, inside []reflect.Type) (types.Type, writer, error) {
	if slices.Contains(inside, t) {
		return types.Null, nil, errUnsupported.Errorf("%s contains itself, which no SQL type can", t)
	}
	inside = append(slices.Clip(inside), t)
	switch {
	case t == timeType:
		return timeWriter(hint)
	case t == decimalType:
		return decimalWriter(hint)
	case t == variantType:
		return types.Variant, writeVariants, nil
	case t.Kind() == reflect.Pointer || isNullable(t):
		return nullableWriter(t, hint, inside)
	case usesValuer(t):
		return valuerWriter(t, hint, inside)
	case isBytes(t):
		return types.Binary, writeBytes, nil
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return listWriter(t, hint, inside)
	case t.Kind() == reflect.Map:
		return mapWriter(t, hint, inside)
	case t == durationType && hint == "time":
		return types.Time(types.MaxTimePrecision), writeTimesOfDay, nil
	case hint != "":
		return types.Null, nil, errUnsupported.Errorf("the tag option %q does not suit %s", hint, t)
	case t == durationType:
		return types.Interval(types.Day, types.Second), fixedWriter(time.Duration.Microseconds), nil
	case t.Kind() == reflect.Struct:
		return structWriter(t, inside)
	}
	if plain, ok := plainWriters[t.Kind()]; ok {
		return plain.typ, plain.write, nil
	}
	return types.Null, nil, errUnsupported.Errorf("the Go type %s has no SQL type", t)
}

var plainWriters = map[reflect.Kind]struct {
	typ   types.Type
	write writer
}{
	reflect.Bool: {types.Boolean, copyValues[bool]}, reflect.String: {types.String, writeStrings},
	reflect.Int8: {types.TinyInt, copyValues[int8]}, reflect.Int16: {types.SmallInt, copyValues[int16]},
	reflect.Int32: {types.Int, copyValues[int32]}, reflect.Int64: {types.BigInt, copyValues[int64]},
	reflect.Float32: {types.Float, copyValues[float32]}, reflect.Float64: {types.Double, copyValues[float64]},
	reflect.Int:    {types.BigInt, fixedWriter(func(v int) int64 { return int64(v) })},
	reflect.Uint8:  {types.SmallInt, fixedWriter(func(v uint8) int16 { return int16(v) })},
	reflect.Uint16: {types.Int, fixedWriter(func(v uint16) int32 { return int32(v) })},
	reflect.Uint32: {types.BigInt, fixedWriter(func(v uint32) int64 { return int64(v) })},
	reflect.Uint64: {types.Decimal(20, 0), fixedWriter(func(v uint64) decimal.Int128 { return decimal.Int128{Lo: v} })},
	reflect.Uint:   {types.Decimal(20, 0), fixedWriter(func(v uint) decimal.Int128 { return decimal.Int128{Lo: uint64(v)} })},
}

func copyValues[T vector.Element](out *vector.Vector, values pointers, offset uintptr) error {
	first := out.Grow(len(values))
	stored := vector.Values[T](out)[first:]
	for i, p := range values {
		if p == nil {
			out.SetNull(first + i)
		} else {
			stored[i] = *at[T](p, offset)
		}
	}
	return nil
}

// eachValue adds a row for each value, and has set fill those that are not NULL.
func eachValue[G any](set func(out *vector.Vector, row int, value G) error) writer {
	return func(out *vector.Vector, values pointers, offset uintptr) error {
		first := out.Grow(len(values))
		for i, p := range values {
			if p == nil {
				out.SetNull(first + i)
			} else if err := set(out, first+i, *at[G](p, offset)); err != nil {
				return err
			}
		}
		return nil
	}
}

func fixedWriter[G any, T vector.Element](convert func(G) T) writer {
	return eachValue(func(out *vector.Vector, row int, value G) error {
		vector.Values[T](out)[row] = convert(value)
		return nil
	})
}

var writeStrings = eachValue(func(out *vector.Vector, row int, value string) error {
	out.SetString(row, value)
	return nil
})

var writeBytes = eachValue(func(out *vector.Vector, row int, value []byte) error {
	if out.SetBytes(row, value); value == nil {
		out.SetNull(row)
	}
	return nil
})

var writeTimesOfDay = eachValue(func(out *vector.Vector, row int, sinceMidnight time.Duration) error {
	if sinceMidnight < 0 || sinceMidnight >= secondsPerDay*time.Second {
		return errOverflow.Errorf("%s does not fit %s", sinceMidnight, out.Type)
	}
	vector.Values[int64](out)[row] = sinceMidnight.Microseconds()
	return nil
})

const secondsPerDay = 24 * 60 * 60

// wallClock returns the time in UTC that reads as t does in its own zone.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// timeValues refuses a time whose microseconds would wrap around.
func timeValues[T int32 | int64](convert func(time.Time) T) writer {
	const limit = math.MaxInt64/1_000_000 - secondsPerDay
	return eachValue(func(out *vector.Vector, row int, value time.Time) error {
		if seconds := value.Unix(); seconds < -limit || seconds > limit {
			return errOverflow.Errorf("%s does not fit %s", value, out.Type)
		}
		vector.Values[T](out)[row] = convert(value)
		return nil
	})
}

func timeWriter(hint string) (types.Type, writer, error) {
	switch hint {
	case "":
		return types.Timestamp, timeValues(time.Time.UnixMicro), nil
	case "timestamp_ntz":
		return types.TimestampNTZ, timeValues(func(t time.Time) int64 { return wallClock(t).UnixMicro() }), nil
	case "date":
		return types.Date, timeValues(func(t time.Time) int32 {
			return int32(wallClock(t).Truncate(secondsPerDay*time.Second).Unix() / secondsPerDay)
		}), nil
	}
	return types.Null, nil, errUnsupported.Errorf("a time takes the tag option date or timestamp_ntz, not %q", hint)
}

func decimalWriter(hint string) (types.Type, writer, error) {
	var precision, scale int
	_, err := fmt.Sscanf(cmp.Or(hint, "decimal(38,18)"), "decimal(%d,%d)", &precision, &scale)
	if err != nil || precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		return types.Null, nil, errUnsupported.Errorf("a decimal takes a tag option such as decimal(10,2), not %q", hint)
	}
	return types.Decimal(precision, scale), eachValue(func(out *vector.Vector, row int, value types.BigDecimal) error {
		high, low, own := value.Parts()
		digits, fits := decimal.Rescale(decimal.Int128{Hi: high, Lo: low}, scale-own, decimal.HalfUp)
		switch {
		case !fits || !digits.Fits(precision):
			return errOverflow.Errorf("%s does not fit %s", value, out.Type)
		case out.Layout() == vector.Int128:
			vector.Values[decimal.Int128](out)[row] = digits
		default:
			vector.Values[int64](out)[row] = int64(digits.Lo)
		}
		return nil
	}), nil
}
