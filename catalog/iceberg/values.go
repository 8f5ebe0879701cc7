package iceberg

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/flint/flint/builtin/transform"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// encoded is a value in the bytes that Iceberg gives a bound: little-endian numbers, and big-endian decimals. Nil is NULL.
type encoded []byte

// encodePartitionValue takes what the library has read. Numbers get eight bytes, so that a widened type changes no key.
func encodePartitionValue(value any) (encoded, error) {
	switch v := value.(type) {
	case nil:
		return nil, nil
	case string:
		return append(encoded{}, v...), nil
	case []byte:
		return append(encoded{}, v...), nil
	case uuid.UUID:
		return v[:], nil
	case bool:
		return encoded{byte(vector.OneIf(v))}, nil
	case ice.DecimalLiteral:
		return transform.AppendUnscaled(nil, decimal.Int128{Hi: v.Val.HighBits(), Lo: v.Val.LowBits()}), nil
	}
	number := reflect.ValueOf(value)
	switch {
	case number.CanInt():
		return binary.LittleEndian.AppendUint64(nil, uint64(number.Int())), nil
	case number.CanFloat():
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(vector.NormalizeFloat(number.Float()))), nil
	}
	return nil, fmt.Errorf("a partition has a value of the type %T", value)
}

// appendTo adds the value to a vector. It adds NULL if the bytes do not suit the type, as after some widenings.
func (e encoded) appendTo(out *vector.Vector) {
	layout := out.Layout()
	integer, isInteger := e.integer()
	switch {
	case e == nil || out.Type == types.Variant:
		out.AppendNulls(1)
	case layout == vector.Views:
		out.AppendBytes(e)
	case out.Type.Kind() == types.KindDecimal && len(e) >= 1 && len(e) <= 16:
		e.appendDecimal(out)
	case out.Type == types.Boolean && len(e) == 1:
		vector.AppendValue(out, e[0] != 0)
	case !isInteger:
		out.AppendNulls(1)
	case layout == vector.Int32 && integer == int64(int32(integer)):
		vector.AppendValue(out, int32(integer))
	case layout == vector.Int64 && (len(e) == 8 || out.Type == types.BigInt):
		vector.AppendValue(out, integer)
	case layout == vector.Float32:
		vector.AppendValue(out, float32(e.floating()))
	case layout == vector.Float64:
		vector.AppendValue(out, e.floating())
	default:
		out.AppendNulls(1)
	}
}

func (e encoded) integer() (int64, bool) {
	switch len(e) {
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(e))), true
	case 8:
		return int64(binary.LittleEndian.Uint64(e)), true
	}
	return 0, false
}

// floating is for four or eight bytes.
func (e encoded) floating() float64 {
	if len(e) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(e)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(e))
}

func (e encoded) appendDecimal(out *vector.Vector) {
	whole := bytes.Repeat([]byte{byte(int8(e[0]) >> 7)}, 16)
	copy(whole[16-len(e):], e)
	digits := decimal.Int128{Hi: int64(binary.BigEndian.Uint64(whole)), Lo: binary.BigEndian.Uint64(whole[8:])}
	switch {
	case out.Layout() == vector.Int128:
		vector.AppendValue(out, digits)
	case digits.FitsInt64():
		vector.AppendValue(out, int64(digits.Lo))
	default:
		out.AppendNulls(1)
	}
}

// appendAs is appendTo for the value of a field, which may be a UUID.
func (e encoded) appendAs(f *field, out *vector.Vector) {
	if !f.isUUID() || out.Type != types.String {
		e.appendTo(out)
	} else if id, err := uuid.FromBytes(e); err == nil {
		out.AppendString(id.String())
	} else {
		out.AppendNulls(1)
	}
}

// appendBound is appendTo for a bound. Early writers took NaN for one.
func (e encoded) appendBound(out *vector.Vector) {
	if _, isNumber := e.integer(); isNumber && out.Type.IsFloating() && math.IsNaN(e.floating()) {
		e = nil
	}
	e.appendTo(out)
}

// encodeBound is the reverse of appendTo, for a constant that is not NULL.
func encodeBound(value *vector.Vector) encoded {
	switch layout := value.Layout(); {
	case value.Type.Kind() == types.KindDecimal:
		return transform.AppendUnscaled(nil, value.Unscaled(0))
	case layout == vector.Bool:
		return encoded{byte(vector.OneIf(value.Bool(0)))}
	case layout == vector.Int32:
		return binary.LittleEndian.AppendUint32(nil, uint32(value.Integer(0)))
	case layout == vector.Int64:
		return binary.LittleEndian.AppendUint64(nil, uint64(value.Integer(0)))
	case layout == vector.Float32:
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(value.Floating(0))))
	case layout == vector.Float64:
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(value.Floating(0)))
	}
	return append(encoded{}, value.Bytes(0)...)
}

// libraryValue returns a partition value as the library's writer takes it.
func libraryValue(values *vector.Vector, row int) any {
	switch t := values.Type; {
	case values.IsNull(row):
		return nil
	case t.Kind() == types.KindDecimal:
		digits := values.Unscaled(row)
		return ice.DecimalLiteral{Val: decimal128.New(digits.Hi, digits.Lo), Scale: t.Scale()}
	case t == types.Boolean:
		return values.Bool(row)
	case t == types.String:
		return string(values.Bytes(row))
	case t == types.Binary:
		return append([]byte{}, values.Bytes(row)...)
	case t == types.Float:
		return float32(values.Floating(row))
	case t == types.Double:
		return values.Floating(row)
	case t == types.Date:
		return ice.Date(values.Integer(row))
	case t == types.Int:
		return int32(values.Integer(row))
	case t == types.BigInt:
		return values.Integer(row)
	case t.Kind() == types.KindTime:
		return ice.Time(values.Integer(row))
	}
	return ice.Timestamp(values.Integer(row))
}

// textOf returns a string that casts back to a value, in any zone.
func textOf(values *vector.Vector, row int) string {
	if values.Type == types.Binary {
		return string(values.Bytes(row))
	}
	text := string(cast.AppendText(nil, time.UTC, values, row))
	if values.Type == types.Timestamp {
		text += "Z"
	}
	return text
}
