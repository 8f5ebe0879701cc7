package jdbc

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// decoder appends a driver's value, which is not nil, and reports whether the vector's type holds it. Drivers give a
// value of most types either as Go's own or as text.
type decoder func(out *vector.Vector, value any) bool

// decoderOf returns one for a single goroutine.
func decoderOf(c *column) decoder {
	switch t := c.Type; {
	case t == types.Boolean:
		return decodeBool
	case t == types.SmallInt:
		return decodeInteger[int16]
	case t == types.Int:
		return decodeInteger[int32]
	case t == types.BigInt:
		return decodeInteger[int64]
	case t == types.Float:
		return decodeFloat[float32]
	case t == types.Double:
		return decodeFloat[float64]
	case t.Kind() == types.KindDecimal:
		return decodeDecimal
	case t == types.Date || t == types.Timestamp || t == types.TimestampNTZ:
		return timeDecoder(c)
	}
	return decodeText
}

func textOf(value any) []byte {
	switch v := value.(type) {
	case []byte:
		return v
	case string:
		return []byte(v)
	case time.Time:
		return v.AppendFormat(nil, time.RFC3339Nano)
	}
	return fmt.Append(nil, value)
}

func decodeText(out *vector.Vector, value any) bool {
	if text, ok := value.(string); ok {
		out.AppendString(text)
	} else {
		out.AppendBytes(textOf(value))
	}
	return true
}

func decodeBool(out *vector.Vector, value any) bool {
	truth, ok := value.(bool)
	if !ok {
		truth, ok = cast.ParseBool(textOf(value))
	}
	vector.AppendValue(out, truth)
	return ok
}

func decodeInteger[T vector.Integer](out *vector.Vector, value any) bool {
	number, ok := value.(int64)
	if !ok {
		number, ok = cast.ParseInteger(textOf(value))
	}
	vector.AppendValue(out, T(number))
	return ok && int64(T(number)) == number
}

func decodeFloat[T vector.Floating](out *vector.Vector, value any) bool {
	number, ok := value.(float64)
	if !ok {
		var err error
		number, err = strconv.ParseFloat(string(textOf(value)), 64)
		ok = err == nil
	}
	vector.AppendValue(out, T(number))
	return ok
}

func decodeDecimal(out *vector.Vector, value any) bool {
	digits, err := decimal.Parse(textOf(value), out.Type.Scale())
	if err != nil || !digits.Fits(out.Type.Precision()) {
		return false
	}
	if out.Layout() == vector.Int128 {
		vector.AppendValue(out, digits)
	} else {
		vector.AppendValue(out, int64(digits.Lo))
	}
	return true
}

// timeDecoder takes text that has no zone to be in UTC, as drivers do.
func timeDecoder(c *column) decoder {
	utc := calendar.NewZone(time.UTC)
	var zone *calendar.Zone
	if c.zone != nil {
		zone = calendar.NewZone(c.zone)
	}
	isWall := c.storedType() != types.Timestamp
	return func(out *vector.Vector, value any) bool {
		micros, ok := microsOf(value, isWall, utc)
		if !ok {
			return false
		}
		if c.Type == types.Date {
			date, timeOfDay := calendar.Split(micros)
			vector.AppendValue(out, date)
			return timeOfDay == 0
		}
		if zone != nil {
			micros = zone.Instant(micros)
		}
		vector.AppendValue(out, micros)
		return true
	}
}

// microsOf returns an instant, or the time on a wall clock.
func microsOf(value any, isWall bool, utc *calendar.Zone) (int64, bool) {
	t, isTime := value.(time.Time)
	if !isTime && isWall {
		return utc.ParseWall(textOf(value))
	}
	if !isTime {
		return utc.ParseTimestamp(textOf(value))
	}
	if isWall {
		_, offset := t.Zone()
		t = t.Add(time.Duration(offset) * time.Second)
	}
	const maxSeconds = math.MaxInt64/1_000_000 - secondsPerDay
	return t.UnixMicro(), -maxSeconds < t.Unix() && t.Unix() < maxSeconds
}
