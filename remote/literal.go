package remote

import (
	"unicode/utf8"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

func (t *translator) constant(v *vector.Vector) *wire.Expr {
	if v.Type == types.String && !v.IsNull(0) && !utf8.Valid(v.Bytes(0)) {
		// A message's strings must be UTF-8.
		return &wire.Expr{Cast: &wire.Cast{Input: &wire.Expr{Literal: &wire.Literal{Binary: v.Bytes(0)}}, Type: exportType(v.Type)}}
	}
	return &wire.Expr{Literal: t.literal(v, 0)}
}

func (t *translator) literal(v *vector.Vector, row int) *wire.Literal {
	if v, row = v.Locate(row); v.IsNull(row) {
		return &wire.Literal{Null: exportType(v.Type)}
	}
	l := &wire.Literal{}
	switch v.Type.Kind() {
	case types.KindBoolean:
		l.Boolean = new(v.Bool(row))
	case types.KindTinyInt:
		l.TinyInt = new(int32(v.Integer(row)))
	case types.KindSmallInt:
		l.SmallInt = new(int32(v.Integer(row)))
	case types.KindInt:
		l.Int = new(int32(v.Integer(row)))
	case types.KindBigInt:
		l.BigInt = new(v.Integer(row))
	case types.KindFloat:
		l.Float = new(float32(v.Floating(row)))
	case types.KindDouble:
		l.Double = new(v.Floating(row))
	case types.KindDecimal:
		l.Decimal = &wire.Literal_Decimal{Digits: digitsOf(v, row), Precision: new(int32(v.Type.Precision())), Scale: new(int32(v.Type.Scale()))}
	case types.KindString:
		if l.Text = new(string(v.Bytes(row))); !utf8.ValidString(*l.Text) {
			t.refuse("a string that is not UTF-8", "as a parameter, or inside another value, it must be a []byte")
		}
	case types.KindBinary:
		l.Binary = append([]byte{}, v.Bytes(row)...) // nil would not be sent
	case types.KindDate:
		l.Date = new(int32(v.Integer(row)))
	case types.KindTimestamp:
		l.Timestamp = new(v.Integer(row))
	case types.KindTimestampNTZ:
		l.TimestampNtz = new(v.Integer(row))
	case types.KindTime:
		l.Time = &wire.Literal_Time{Nanos: kernel.Stored(v, row), Precision: new(int32(v.Type.Precision()))}
	case types.KindYearMonthInterval:
		l.Months = new(int32(v.Integer(row)))
	case types.KindDayTimeInterval:
		l.Micros = new(v.Integer(row))
	case types.KindCalendarInterval:
		value := vector.Values[vector.Interval](v)[row]
		l.Interval = &wire.Literal_Interval{Months: value.Months, Days: value.Days, Micros: value.Micros}
	case types.KindArray:
		l.Array = &wire.Literal_List{Type: exportType(v.Type.Element()), Items: t.elements(v, 0, row)}
	case types.KindMap:
		l.Map = &wire.Literal_Map{
			KeyType: exportType(v.Type.Key()), ValueType: exportType(v.Type.Element()), Keys: t.elements(v, 0, row), Values: t.elements(v, 1, row),
		}
	case types.KindStruct:
		l.Struct = &wire.Literal_List{Type: exportType(v.Type)}
		for i := range v.Type.Fields() {
			l.Struct.Items = append(l.Struct.Items, t.literal(v.Children[i], row))
		}
	case types.KindVariant:
		t.refuse("a constant of the type variant", "Spark Connect has none; send its JSON to parse_json")
	case types.KindNull:
		// Always NULL, which went above.
	}
	return l
}

// elements returns the elements of an array, or the keys or the values of a map.
func (t *translator) elements(v *vector.Vector, child, row int) (list []*wire.Literal) {
	span := vector.Values[vector.Span](v)[row]
	for i := range span.Len {
		list = append(list, t.literal(v.Children[child], int(span.Offset+i)))
	}
	return list
}

func digitsOf(v *vector.Vector, row int) string {
	return types.NewBigDecimal(v.Unscaled(row).Hi, v.Unscaled(row).Lo, v.Type.Scale()).String()
}
