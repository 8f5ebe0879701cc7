package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// layout is the schema of a file that is written. All but the keys of maps is optional, and lists have three levels.
type layout struct {
	elements []format.SchemaElement
	leaves   []writtenLeaf
	times    timeStorage
}

type writtenLeaf struct {
	path   []string
	stored format.Type
	levels
}

func (l *layout) declareRoot(schema types.Schema) error {
	l.elements = []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(schema)))}}
	return l.declareFields(schema, nil, levels{}, false)
}

func (l *layout) declareFields(fields types.Schema, path []string, at levels, firstIsKey bool) error {
	if len(fields) == 0 || len(path) >= maxDepth-2 {
		return files.ErrType.Errorf("Parquet cannot hold a struct with no fields, or types nested over %d levels deep", maxDepth)
	}
	for i, field := range fields {
		e, inner := format.SchemaElement{Name: field.Name, RepetitionType: thrift.New(format.Optional)}, at.optional()
		if firstIsKey && i == 0 {
			e.RepetitionType, inner = thrift.New(format.Required), at
		}
		if err := l.declare(e, field.Type, append(slices.Clip(path), field.Name), inner); err != nil {
			return err
		}
	}
	return nil
}

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
}

func (l *layout) declare(e format.SchemaElement, t types.Type, path []string, at levels) error {
	count := thrift.New(int32(len(t.Fields())))
	switch t.Kind() {
	case types.KindCalendarInterval:
		return files.ErrType.Errorf("Parquet cannot hold the column %s, of type %s", path[0], t)
	case types.KindStruct:
		e.NumChildren = count
		l.elements = append(l.elements, e)
		return l.declareFields(t.Fields(), path, at, false)
	case types.KindArray, types.KindMap:
		items := format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: count}
		if annotate(&e, &format.ListType{}, deprecated.List); t.Kind() == types.KindMap {
			items.Name = "key_value"
			annotate(&e, &format.MapType{}, deprecated.Map)
		}
		e.NumChildren = thrift.New[int32](1)
		l.elements = append(l.elements, e, items)
		return l.declareFields(t.Fields(), append(path, items.Name), at.repeated(), t.Kind() == types.KindMap)
	}
	l.describeLeaf(&e, t)
	l.elements, l.leaves = append(l.elements, e), append(l.leaves, writtenLeaf{path, e.Type.V, at})
	return nil
}

var storedTypes = map[vector.Layout]format.Type{
	vector.Bool: format.Boolean, vector.Int8: format.Int32, vector.Int16: format.Int32, vector.Int32: format.Int32,
	vector.Int64: format.Int64, vector.Float32: format.Float, vector.Float64: format.Double,
	vector.Int128: format.FixedLenByteArray, vector.Views: format.ByteArray,
}

func (l *layout) describeLeaf(e *format.SchemaElement, t types.Type) {
	e.Type = thrift.New(storedTypes[vector.LayoutOf(t)])
	micros := format.TimeUnit{Value: &format.MicroSeconds{}}
	switch t.Kind() {
	case types.KindNull:
		e.Type.V, e.LogicalType.Value = format.Int32, &format.NullType{}
	case types.KindTinyInt:
		annotate(e, &format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
	case types.KindSmallInt:
		annotate(e, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case types.KindString:
		annotate(e, &format.StringType{}, deprecated.UTF8)
	case types.KindDate:
		annotate(e, &format.DateType{}, deprecated.Date)
	case types.KindTimestamp:
		l.times.describeTimestamp(e)
	case types.KindTimestampNTZ:
		annotate(e, &format.TimestampType{Unit: micros}, deprecated.TimestampMicros)
	case types.KindDecimal:
		e.Precision, e.Scale = thrift.New(int32(t.Precision())), thrift.New(int32(t.Scale()))
		annotate(e, &format.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
		if t.Precision() <= 9 {
			e.Type.V = format.Int32
		} else if t.Precision() > decimal.MaxNarrowPrecision {
			e.TypeLength = thrift.New[int32](16)
		}
	}
}
