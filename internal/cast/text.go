package cast

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func (c *caster) toText() kernel.Func {
	switch from, scale := c.from, c.from.Scale(); {
	case from.Kind() == types.KindDecimal && !c.checked && scale > 6: // no other can be below a millionth
		return kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			return AppendScientific(dst, args[0].Unscaled(row), scale), nil
		})
	case from == types.Int:
		return kernel.Append1(func(dst []byte, n int32) []byte { return decimal.AppendNarrow(dst, int64(n), 0) })
	case from.IsNumeric() && vector.LayoutOf(from) == vector.Int64:
		return kernel.Append1(func(dst []byte, n int64) []byte { return decimal.AppendNarrow(dst, n, scale) })
	case from == types.Date:
		return kernel.Append1(calendar.AppendDate)
	}
	return kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		return appendText(dst, c.zone, args[0], row), nil
	})
}

// AppendText appends a row of a vector in any encoding as CAST(... AS STRING) gives it. A NULL is written as null,
// and a variant as JSON, as they are inside an array.
func AppendText(dst []byte, zone *time.Location, v *vector.Vector, row int) []byte {
	return appendText(dst, calendar.NewZone(zone), v, row)
}

func appendText(dst []byte, zone *calendar.Zone, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	v, row = v.Locate(row)
	switch v.Type.Kind() {
	case types.KindBoolean:
		return strconv.AppendBool(dst, v.Bool(row))
	case types.KindFloat, types.KindDouble:
		return AppendFloat(dst, v.Floating(row), 8*v.Layout().Width())
	case types.KindDecimal:
		return v.Unscaled(row).Append(dst, v.Type.Scale())
	case types.KindString, types.KindBinary:
		return append(dst, v.Bytes(row)...)
	case types.KindDate:
		return calendar.AppendDate(dst, int32(v.Integer(row)))
	case types.KindTimestamp:
		return calendar.AppendTimestamp(dst, zone.Wall(v.Integer(row)))
	case types.KindTimestampNTZ:
		return calendar.AppendTimestamp(dst, v.Integer(row))
	case types.KindTime:
		return calendar.AppendTime(dst, v.Integer(row))
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return calendar.AppendInterval(dst, v.Integer(row), v.Type)
	case types.KindCalendarInterval:
		return calendar.Interval(vector.Values[vector.Interval](v)[row]).Append(dst)
	case types.KindVariant:
		return AppendRowJSON(dst, calendar.NewZone(time.UTC), v.Bytes(row))
	case types.KindArray:
		return append(appendEntries(append(dst, '['), zone, v, row), ']')
	case types.KindMap:
		return append(appendEntries(append(dst, '{'), zone, v, row), '}')
	case types.KindStruct:
		return append(appendChildren(append(dst, '{'), zone, v, row, ", "), '}')
	case types.KindNull, types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt:
		// Void has no values, so these are integers.
	}
	return decimal.AppendNarrow(dst, v.Integer(row), 0)
}

func appendEntries(dst []byte, zone *calendar.Zone, v *vector.Vector, row int) []byte {
	from, to := kernel.Range(v, row)
	for at := from; at < to; at++ {
		if at > from {
			dst = append(dst, ", "...)
		}
		dst = appendChildren(dst, zone, v, at, " -> ")
	}
	return dst
}

func appendChildren(dst []byte, zone *calendar.Zone, v *vector.Vector, at int, separator string) []byte {
	for i, child := range v.Children {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = appendText(dst, zone, child, at)
	}
	return dst
}

// AppendScientific appends a decimal as Java's BigDecimal does: with an exponent if it is below a millionth.
func AppendScientific(dst []byte, digits decimal.Int128, scale int) []byte {
	after := digits.Digits() - 1
	if after-scale >= -6 {
		return digits.Append(dst, scale)
	}
	return strconv.AppendInt(append(digits.Append(dst, after), 'E'), int64(after-scale), 10)
}

// AppendFloat appends a number of 32 or 64 bits as Java 17 does: 1.0, 0.001, 1.0E7, NaN, Infinity.
func AppendFloat(dst []byte, value float64, bits int) []byte {
	start, size := len(dst), math.Abs(value)
	switch {
	case value != value:
		return append(dst, "NaN"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		// No two numbers of at most 15 digits are the same double, so one that gives this double is its shortest form.
		digits := int64(value*1e6 + math.Copysign(0.5, value))
		if bits == 64 && size != 0 && float64(digits)/1e6 == value {
			dst = decimal.AppendNarrow(dst, digits, 6)
			for dst[len(dst)-1] == '0' && dst[len(dst)-2] != '.' {
				dst = dst[:len(dst)-1]
			}
			return dst
		}
		if dst = strconv.AppendFloat(dst, value, 'f', -1, bits); bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buffer [32]byte
	text := strconv.AppendFloat(buffer[:0], value, 'e', fractionDigits(size, bits), bits)
	if bytes.IndexByte(text, '.') < 0 {
		text = strconv.AppendFloat(buffer[:0], value, 'e', 1, bits)
	}
	mantissa, exponent, _ := bytes.Cut(text, []byte("e"))
	if dst = append(dst, bytes.TrimRight(mantissa, "0")...); dst[len(dst)-1] == '.' {
		dst = append(dst, '0')
	}
	power, _ := ParseInteger(exponent)
	return strconv.AppendInt(append(dst, 'E'), power, 10)
}

// fractionDigits returns -1, for as few digits as tell the number from its neighbours, except for a large integer
// below 2^63. Of that, Java 17 drops only as many digits as a quarter of the step between neighbours has, less one.
func fractionDigits(size float64, bits int) int {
	exact := float64(1 << 53)
	if bits == 32 {
		exact = 1 << 24
	}
	if size < exact || size >= 1<<63 {
		return -1
	}
	_, exponent := math.Frexp(size / exact)
	quarterStep := int64(1) << max(exponent-2, 0)
	return decimal.FromInt64(int64(size)).Digits() - decimal.FromInt64(quarterStep).Digits()
}
