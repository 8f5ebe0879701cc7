package wire

import (
	"time"
	"unicode/utf8"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// ExportLiteral returns the message of a value. It calls refuse for one that has none.
func ExportLiteral(v *vector.Vector, row int, refuse func(what, why string)) *Literal {
	if v, row = v.Locate(row); v.IsNull(row) {
		return &Literal{Null: ExportType(v.Type)}
	}
	l := &Literal{}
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
		l.Decimal = &Literal_Decimal{Digits: string(cast.AppendText(nil, time.UTC, v, row)), Precision: new(int32(v.Type.Precision())), Scale: new(int32(v.Type.Scale()))}
	case types.KindString:
		l.Text = new(string(v.Bytes(row)))
		if !utf8.ValidString(*l.Text) {
			refuse("a string that is not UTF-8", "as a parameter, or inside another value, it must be a []byte")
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
		l.Time = &Literal_Time{Nanos: kernel.Stored(v, row), Precision: new(int32(v.Type.Precision()))}
	case types.KindYearMonthInterval:
		l.Months = new(int32(v.Integer(row)))
	case types.KindDayTimeInterval:
		l.Micros = new(v.Integer(row))
	case types.KindCalendarInterval:
		value := vector.Values[vector.Interval](v)[row]
		l.Interval = &Literal_Interval{Months: value.Months, Days: value.Days, Micros: value.Micros}
	case types.KindArray:
		l.Array = &Literal_List{Type: ExportType(v.Type.Element()), Items: exportElements(v, 0, row, refuse)}
	case types.KindMap:
		l.Map = &Literal_Map{
			KeyType: ExportType(v.Type.Key()), ValueType: ExportType(v.Type.Element()), Keys: exportElements(v, 0, row, refuse), Values: exportElements(v, 1, row, refuse),
		}
	case types.KindStruct:
		l.Struct = &Literal_List{Type: ExportType(v.Type)}
		for i := range v.Type.Fields() {
			l.Struct.Items = append(l.Struct.Items, ExportLiteral(v.Children[i], row, refuse))
		}
	case types.KindVariant:
		refuse("a constant of the type variant", "Spark Connect has none; send its JSON to parse_json")
	case types.KindNull:
		// Always NULL, which went above.
	}
	return l
}

// elements returns the elements of an array, or the keys or the values of a map.
func exportElements(v *vector.Vector, child, row int, refuse func(what, why string)) (list []*Literal) {
	span := vector.Values[vector.Span](v)[row]
	for i := range span.Len {
		list = append(list, ExportLiteral(v.Children[child], int(span.Offset+i), refuse))
	}
	return list
}
