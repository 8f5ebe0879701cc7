package wire

import (
	"cmp"

	"github.com/flint/flint/types"
)

// plainTypes pairs each type that has no parameters with its field in a message.
func plainTypes(w *Type) map[types.Type]**Empty {
	return map[types.Type]**Empty{
		types.Null: &w.Null, types.Boolean: &w.Boolean, types.TinyInt: &w.TinyInt, types.SmallInt: &w.SmallInt, types.Int: &w.Int,
		types.BigInt: &w.BigInt, types.Float: &w.Float, types.Double: &w.Double, types.Binary: &w.Binary,
		types.Date: &w.Date, types.Timestamp: &w.Timestamp, types.TimestampNTZ: &w.TimestampNtz, types.CalendarInterval: &w.Interval,
		types.Variant: &w.Variant,
	}
}

// ExportType returns the message of a type, in which every part may be NULL.
func ExportType(t types.Type) *Type {
	w := &Type{}
	switch t.Kind() {
	case types.KindDecimal:
		w.Decimal = &Type_Decimal{Precision: new(int32(t.Precision())), Scale: new(int32(t.Scale()))}
	case types.KindTime:
		w.Time = &Type_Time{Precision: new(int32(t.Precision()))}
	case types.KindYearMonthInterval:
		w.Months = exportUnits(t, types.Year)
	case types.KindDayTimeInterval:
		w.Micros = exportUnits(t, types.Day)
	case types.KindString:
		w.Text = &Type_Collated{}
		if t.HasCollation() {
			w.Text.Collation = t.Collation()
		}
	case types.KindArray:
		w.Array = &Type_Array{Element: ExportType(t.Element()), Nullable: true}
	case types.KindMap:
		w.Map = &Type_Map{Key: ExportType(t.Key()), Value: ExportType(t.Element()), Nullable: true}
	case types.KindStruct:
		w.Struct = &Type_Struct{}
		for _, f := range t.Fields() {
			w.Struct.Fields = append(w.Struct.Fields, &Type_Field{Name: f.Name, Type: ExportType(f.Type), Nullable: true})
		}
	case types.KindNull, types.KindBoolean, types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt,
		types.KindFloat, types.KindDouble, types.KindBinary, types.KindDate, types.KindTimestamp,
		types.KindTimestampNTZ, types.KindCalendarInterval, types.KindVariant:
		*plainTypes(w)[t] = &Empty{}
	}
	return w
}

// exportUnits counts an interval's units from the largest of its kind.
func exportUnits(t types.Type, largest types.Unit) *Type_Units {
	first, last := t.Units()
	return &Type_Units{First: new(int32(first - largest)), Last: new(int32(last - largest))}
}

// ImportSchema returns the fields of a struct.
func ImportSchema(w *Type) (schema types.Schema, _ error) {
	for _, f := range w.GetStruct().GetFields() {
		t, ok := ImportType(f.Type)
		if !ok {
			return nil, types.UnsupportedFeature.Errorf(
				"the column %s has a type that Flint lacks, such as GEOMETRY; cast it to a STRING", f.Name)
		}
		schema = append(schema, types.Field{Name: f.Name, Type: t})
	}
	return schema, nil
}

// ImportType reports false for a type that Flint lacks.
func ImportType(w *Type) (_ types.Type, ok bool) {
	switch w = cmp.Or(w, &Type{}); {
	case w.Char != nil || w.Varchar != nil:
		return types.String, true
	case w.Text != nil:
		t, err := types.Collated(cmp.Or(w.Text.Collation, "UTF8_BINARY"))
		return t, err == nil
	case w.UserDefined != nil:
		return ImportType(w.UserDefined.Stored)
	case w.Decimal != nil:
		if p, s := int(w.Decimal.GetPrecision()), int(w.Decimal.GetScale()); 0 <= s && s <= p && 0 < p && p <= types.MaxPrecision {
			return types.Decimal(p, s), true
		}
	case w.Time != nil:
		if p := *cmp.Or(w.Time.Precision, new(int32(types.MaxTimePrecision))); 0 <= p && p <= types.MaxTimePrecision {
			return types.Time(int(p)), true
		}
	case w.Months != nil:
		return importUnits(w.Months, types.Year, types.Month)
	case w.Micros != nil:
		return importUnits(w.Micros, types.Day, types.Second)
	case w.Array != nil:
		element, ok := ImportType(w.Array.Element)
		return types.Array(element), ok
	case w.Map != nil:
		key, hasKey := ImportType(w.Map.Key)
		value, hasValue := ImportType(w.Map.Value)
		return types.Map(key, value), hasKey && hasValue
	case w.Struct != nil:
		fields, err := ImportSchema(w)
		return types.Struct(fields...), err == nil
	}
	for t, field := range plainTypes(w) {
		if *field != nil {
			return t, true
		}
	}
	return types.Null, false
}

func importUnits(w *Type_Units, largest, smallest types.Unit) (_ types.Type, ok bool) {
	first, last := w.GetFirst(), w.GetLast()
	if first < 0 || first > last || last > int32(smallest-largest) {
		return types.Null, false
	}
	return types.Interval(largest+types.Unit(first), largest+types.Unit(last)), true
}
