package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flint/flint/types"
)

// sameTypes pairs the types that need no parameters.
var sameTypes = []struct {
	sql   types.Type
	arrow arrow.DataType
}{
	{types.Null, arrow.Null}, {types.Boolean, arrow.FixedWidthTypes.Boolean},
	{types.TinyInt, arrow.PrimitiveTypes.Int8}, {types.SmallInt, arrow.PrimitiveTypes.Int16},
	{types.Int, arrow.PrimitiveTypes.Int32}, {types.BigInt, arrow.PrimitiveTypes.Int64},
	{types.Float, arrow.PrimitiveTypes.Float32}, {types.Double, arrow.PrimitiveTypes.Float64},
	{types.String, arrow.BinaryTypes.String}, {types.Binary, arrow.BinaryTypes.Binary}, {types.Date, arrow.FixedWidthTypes.Date32},
	{types.Timestamp, arrow.FixedWidthTypes.Timestamp_us}, {types.TimestampNTZ, &arrow.TimestampType{Unit: arrow.Microsecond}},
	{types.Interval(types.Year, types.Month), arrow.FixedWidthTypes.MonthInterval},
	{types.Interval(types.Day, types.Second), arrow.FixedWidthTypes.Duration_us},
	{types.Time(types.MaxTimePrecision), arrow.FixedWidthTypes.Time64ns}, // Spark takes no other unit
	{types.CalendarInterval, arrow.FixedWidthTypes.MonthDayNanoInterval},
}

// ExportSchema returns the Arrow schema of what Export gives.
func ExportSchema(schema types.Schema) *arrow.Schema {
	return arrow.NewSchema(exportFields(schema), nil)
}

func exportFields(schema types.Schema) []arrow.Field {
	fields := make([]arrow.Field, len(schema))
	for i, f := range schema {
		fields[i] = arrow.Field{Name: f.Name, Type: exportType(f.Type), Nullable: true}
	}
	return fields
}

func exportType(t types.Type) arrow.DataType {
	switch t.Kind() {
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}
	case types.KindArray:
		return arrow.ListOfField(arrow.Field{Name: "element", Type: exportType(t.Element()), Nullable: true})
	case types.KindMap:
		return arrow.MapOf(exportType(t.Key()), exportType(t.Element()))
	case types.KindStruct:
		return arrow.StructOf(exportFields(t.Fields())...)
	case types.KindVariant:
		return variantType
	case types.KindNull, types.KindBoolean, types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt,
		types.KindFloat, types.KindDouble, types.KindString, types.KindBinary, types.KindDate, types.KindTimestamp,
		types.KindTimestampNTZ, types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval,
		types.KindTime:
		// sameTypes has these.
	}
	for _, pair := range sameTypes {
		if pair.sql.Kind() == t.Kind() {
			return pair.arrow
		}
	}
	return arrow.Null
}

// ImportSchema returns the columns that hold the records of a schema.
func ImportSchema(schema *arrow.Schema) (types.Schema, error) { return importFields(schema.Fields()) }

func importFields(fields []arrow.Field) (schema types.Schema, _ error) {
	for _, f := range fields {
		t, err := importType(f.Name, markedType(f))
		if err != nil {
			return nil, err
		}
		schema = append(schema, types.Field{Name: f.Name, Type: t})
	}
	return schema, nil
}

var widerTypes = map[arrow.Type]types.Type{
	arrow.UINT8: types.SmallInt, arrow.UINT16: types.Int, arrow.UINT32: types.BigInt, arrow.UINT64: types.Decimal(20, 0),
	arrow.FLOAT16: types.Float, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String, arrow.DATE64: types.Date,
	arrow.LARGE_BINARY: types.Binary, arrow.BINARY_VIEW: types.Binary, arrow.FIXED_SIZE_BINARY: types.Binary,
	arrow.TIME32: types.Time(types.MaxTimePrecision),
}

func importType(name string, from arrow.DataType) (types.Type, error) {
	if isVariant(from) {
		return types.Variant, nil
	}
	switch t := from.(type) {
	case arrow.ExtensionType:
		return importType(name, t.StorageType())
	case *arrow.DictionaryType:
		return importType(name, t.ValueType)
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.TimestampNTZ, nil
		}
	case arrow.DecimalType:
		if p, s := int(t.GetPrecision()), int(t.GetScale()); t.ID() != arrow.DECIMAL256 && 0 <= s && s <= p && 0 < p && p <= types.MaxPrecision {
			return types.Decimal(p, s), nil
		}
	case *arrow.MapType:
		entry, err := importFields([]arrow.Field{{Name: name, Type: t.KeyType()}, {Name: name, Type: t.ItemType()}})
		if err != nil {
			return types.Null, err
		}
		return types.Map(entry[0].Type, entry[1].Type), nil
	case arrow.ListLikeType:
		element, err := importType(name, t.Elem())
		return types.Array(element), err
	case *arrow.StructType:
		fields, err := importFields(t.Fields())
		return types.Struct(fields...), err
	}
	for _, pair := range sameTypes {
		if pair.arrow.ID() == from.ID() {
			return pair.sql, nil
		}
	}
	if t, ok := widerTypes[from.ID()]; ok {
		return t, nil
	}
	return types.Null, types.ErrorClass("UNSUPPORTED_ARROWTYPE").Errorf("the column %s holds Arrow's %s, which no SQL type does", name, from)
}
