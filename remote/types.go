package remote

import (
	"cmp"
	"strings"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/types"
)

// plainTypes pairs each type that has no parameters with its field in a message.
func plainTypes(w *wire.Type) map[types.Type]**wire.Empty {
	return map[types.Type]**wire.Empty{
		types.Null: &w.Null, types.Boolean: &w.Boolean, types.TinyInt: &w.TinyInt, types.SmallInt: &w.SmallInt, types.Int: &w.Int,
		types.BigInt: &w.BigInt, types.Float: &w.Float, types.Double: &w.Double, types.String: &w.Text, types.Binary: &w.Binary,
		types.Date: &w.Date, types.Timestamp: &w.Timestamp, types.TimestampNTZ: &w.TimestampNtz, types.CalendarInterval: &w.Interval,
		types.Variant: &w.Variant,
	}
}

func exportType(t types.Type) *wire.Type {
	w := &wire.Type{}
	switch t.Kind() {
	case types.KindDecimal:
		w.Decimal = &wire.Type_Decimal{Precision: new(int32(t.Precision())), Scale: new(int32(t.Scale()))}
	case types.KindTime:
		w.Time = &wire.Type_Time{Precision: new(int32(t.Precision()))}
	case types.KindYearMonthInterval:
		w.Months = exportUnits(t, types.Year)
	case types.KindDayTimeInterval:
		w.Micros = exportUnits(t, types.Day)
	case types.KindString:
		w.Text = exportString(t)
	case types.KindArray:
		w.Array = &wire.Type_Array{Element: exportType(t.Element()), Nullable: true}
	case types.KindMap:
		w.Map = &wire.Type_Map{Key: exportType(t.Key()), Value: exportType(t.Element()), Nullable: true}
	case types.KindStruct:
		w.Struct = &wire.Type_Struct{Fields: mapped(t.Fields(), func(f types.Field) *wire.Type_Field {
			return &wire.Type_Field{Name: f.Name, Type: exportType(f.Type), Nullable: true}
		})}
	case types.KindNull, types.KindBoolean, types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt,
		types.KindFloat, types.KindDouble, types.KindBinary, types.KindDate, types.KindTimestamp,
		types.KindTimestampNTZ, types.KindCalendarInterval, types.KindVariant:
		*plainTypes(w)[t] = &wire.Empty{}
	}
	return w
}

// exportUnits counts an interval's units from the largest of its kind.
func exportUnits(t types.Type, largest types.Unit) *wire.Type_Units {
	first, last := t.Units()
	return &wire.Type_Units{First: new(int32(first - largest)), Last: new(int32(last - largest))}
}

func importSchema(w *wire.Type) (schema types.Schema, _ error) {
	for _, f := range w.GetStruct().GetFields() {
		t, ok := importType(f.Type)
		if !ok {
			return nil, types.UnsupportedFeature.Errorf(
				"the column %s has a type that Flint lacks, such as GEOMETRY; cast it to a STRING", quoted(f.Name))
		}
		schema = append(schema, types.Field{Name: f.Name, Type: t})
	}
	return schema, nil
}

func importType(w *wire.Type) (_ types.Type, ok bool) {
	switch w = cmp.Or(w, &wire.Type{}); {
	case w.Char != nil || w.Varchar != nil:
		return types.String, true
	case w.Text != nil:
		return importString(w.Text)
	case w.UserDefined != nil:
		return importType(w.UserDefined.Stored)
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
		element, ok := importType(w.Array.Element)
		return types.Array(element), ok
	case w.Map != nil:
		key, hasKey := importType(w.Map.Key)
		value, hasValue := importType(w.Map.Value)
		return types.Map(key, value), hasKey && hasValue
	case w.Struct != nil:
		fields, err := importSchema(w)
		return types.Struct(fields...), err == nil
	}
	for t, field := range plainTypes(w) {
		if *field != nil {
			return t, true
		}
	}
	return types.Null, false
}

func importUnits(w *wire.Type_Units, largest, smallest types.Unit) (_ types.Type, ok bool) {
	first, last := w.GetFirst(), w.GetLast()
	if first < 0 || first > last || last > int32(smallest-largest) {
		return types.Null, false
	}
	return types.Interval(largest+types.Unit(first), largest+types.Unit(last)), true
}

// typeSQL is Type.String with every field's name quoted.
func typeSQL(t types.Type) string {
	//exhaustive:ignore any other type is spelled by its name
	switch t.Kind() {
	case types.KindArray:
		return "array<" + typeSQL(t.Element()) + ">"
	case types.KindMap:
		return "map<" + typeSQL(t.Key()) + ", " + typeSQL(t.Element()) + ">"
	case types.KindStruct:
		return "struct<" + columnsSQL(t.Fields()) + ">"
	}
	return t.String()
}

func columnsSQL(schema types.Schema) string {
	return strings.Join(mapped(schema, func(f types.Field) string { return quoted(f.Name) + " " + typeSQL(f.Type) }), ", ")
}

// quoted returns a name with each part in backquotes.
func quoted(parts ...string) string {
	return strings.Join(mapped(parts, func(part string) string { return "`" + strings.ReplaceAll(part, "`", "``") + "`" }), ".")
}

func mapped[A, B any](list []A, f func(A) B) []B {
	results := make([]B, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}
