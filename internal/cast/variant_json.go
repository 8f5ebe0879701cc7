package cast

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/jsonstring"
	"github.com/flint/flint/internal/variant"
)

// AppendRowJSON is AppendJSON for a row of a vector, which should have passed variant.CheckRows. If it is damaged, the
// error takes its place, as a string.
func AppendRowJSON(dst []byte, zone *calendar.Zone, row []byte) []byte {
	v, err := variant.Of(row)
	if err != nil {
		return jsonstring.Append(dst, []byte(err.Error()))
	}
	return AppendJSON(dst, zone, v)
}

// AppendJSON appends a variant as JSON, with its timestamps in a zone.
func AppendJSON(dst []byte, zone *calendar.Zone, v variant.Value) []byte {
	switch v.Kind() {
	case variant.Object, variant.Array:
		return appendJSONItems(dst, zone, v)
	case variant.String:
		return jsonstring.Append(dst, v.Bytes())
	case variant.Boolean:
		return strconv.AppendBool(dst, v.Bool())
	case variant.Integer:
		return strconv.AppendInt(dst, v.Integer(), 10)
	case variant.Decimal:
		digits, scale := v.Decimal()
		return digits.Append(dst, scale)
	case variant.Float:
		return appendJSONFloat(dst, v.Floating(), 32)
	case variant.Double:
		return appendJSONFloat(dst, v.Floating(), 64)
	case variant.Date:
		dst = calendar.AppendDate(append(dst, '"'), int32(v.Integer()))
	case variant.Timestamp:
		wall := zone.Wall(v.Integer())
		dst = appendOffset(calendar.AppendTimestamp(append(dst, '"'), wall), wall-v.Integer())
	case variant.TimestampNTZ:
		dst = calendar.AppendTimestamp(append(dst, '"'), v.Integer())
	case variant.Binary:
		dst = base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes())
	case variant.UUID:
		dst = append(append(dst, '"'), uuidText(v)...)
	case variant.Null:
		return append(dst, "null"...)
	}
	return append(dst, '"')
}

func appendJSONItems(dst []byte, zone *calendar.Zone, v variant.Value) []byte {
	brackets, items := "[]", v.Items()
	if v.Kind() == variant.Object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range items.Len {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Kind() == variant.Object {
			dst = append(jsonstring.Append(dst, items.Name(i)), ':')
		}
		dst = AppendJSON(dst, zone, items.At(i))
	}
	return append(dst, brackets[1])
}

func appendJSONFloat(dst []byte, value float64, bits int) []byte {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return append(AppendFloat(append(dst, '"'), value, bits), '"')
	}
	return AppendFloat(dst, value, bits)
}

// appendOffset appends the hours and minutes by which a zone is ahead of UTC.
func appendOffset(dst []byte, micros int64) []byte {
	sign, minutes := byte('+'), micros/calendar.Minute
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	dst = calendar.AppendPadded(append(dst, sign), minutes/60, 2)
	return calendar.AppendPadded(append(dst, ':'), minutes%60, 2)
}

func uuidText(v variant.Value) string {
	id := v.Bytes()
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
