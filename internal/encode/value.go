package encode

import (
	"strconv"
	"time"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Value returns a row of a vector as the Go value that suits its type best, or nil for NULL.
func Value(in *vector.Vector, row int, zone *time.Location) any {
	if in, row = in.Locate(row); in.IsNull(row) {
		return nil
	}
	switch in.Type.Kind() {
	case types.KindBoolean:
		return in.Bool(row)
	case types.KindTinyInt:
		return int8(in.Integer(row))
	case types.KindSmallInt:
		return int16(in.Integer(row))
	case types.KindInt, types.KindYearMonthInterval:
		return int32(in.Integer(row))
	case types.KindBigInt:
		return in.Integer(row)
	case types.KindFloat:
		return float32(in.Floating(row))
	case types.KindDouble:
		return in.Floating(row)
	case types.KindDecimal:
		return decimalAt(in, row)
	case types.KindString:
		return string(in.Bytes(row))
	case types.KindBinary:
		return append([]byte{}, in.Bytes(row)...)
	case types.KindDate, types.KindTimestamp, types.KindTimestampNTZ:
		return timeAt(in, row, zone)
	case types.KindDayTimeInterval:
		if duration, fits := durationAt(in, row); fits {
			return duration
		}
	case types.KindArray, types.KindMap, types.KindStruct:
		return nestedValue(in, row, zone)
	case types.KindVariant:
		return variantAt(in, row)
	case types.KindNull, types.KindCalendarInterval, types.KindTime:
		// Go has no type for these.
	}
	return string(cast.AppendText(nil, zone, in, row))
}

func isHashable(t types.Type) bool { return !t.IsNested() && t != types.Binary && t != types.Variant }

func nestedValue(in *vector.Vector, row int, zone *time.Location) any {
	if in.Type.Kind() == types.KindStruct {
		fields := map[string]any{}
		for i, f := range in.Type.Fields() {
			fields[keyOf(fields, f.Name, i)] = Value(in.Children[i], row, zone)
		}
		return fields
	}
	span := vector.Values[vector.Span](in)[row]
	elements := make([]any, span.Len)
	for i := range elements {
		elements[i] = Value(in.Children[len(in.Children)-1], int(span.Offset)+i, zone)
	}
	if in.Type.Kind() == types.KindArray {
		return elements
	}
	entries := map[any]any{}
	for i, element := range elements {
		if at := int(span.Offset) + i; isHashable(in.Type.Key()) {
			entries[Value(in.Children[0], at, zone)] = element
		} else {
			entries[string(cast.AppendText(nil, zone, in.Children[0], at))] = element
		}
	}
	return entries
}

// keyOf returns the key of a struct's field in a map that has those before it.
func keyOf[V any](earlier map[string]V, name string, position int) string {
	if _, repeats := earlier[name]; repeats {
		return name + "#" + strconv.Itoa(position)
	}
	return name
}

func decimalAt(in *vector.Vector, row int) types.BigDecimal {
	digits := in.Unscaled(row)
	return types.NewBigDecimal(digits.Hi, digits.Lo, in.Type.Scale())
}

func durationAt(in *vector.Vector, row int) (_ time.Duration, fits bool) {
	micros := in.Integer(row)
	duration := time.Duration(micros) * time.Microsecond
	return duration, duration.Microseconds() == micros
}

// timeAt gives an instant in the zone, and a date or a timestamp that has no zone in UTC.
func timeAt(in *vector.Vector, row int, zone *time.Location) time.Time {
	switch in.Type {
	case types.Date:
		return time.Unix(in.Integer(row)*secondsPerDay, 0).UTC()
	case types.TimestampNTZ:
		zone = time.UTC
	}
	return time.UnixMicro(in.Integer(row)).In(zone)
}
