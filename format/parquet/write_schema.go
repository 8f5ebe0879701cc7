package parquet

import (
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// layout is the schema of a file that is written. All but the keys of maps is optional, and lists have three levels.
type layout struct {
	elements []pq.SchemaElement
	leaves   []writtenLeaf
	times    timeStorage
}

type writtenLeaf struct {
	path   []string
	stored pq.Type
	levels
}

func (l *layout) declareRoot(schema types.Schema, mapped []format.MappedField) error {
	l.elements = []pq.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(schema)))}}
	return l.declareFields(schema, mapped, nil, levels{}, false)
}

func (l *layout) declareFields(fields types.Schema, mapped []format.MappedField, path []string, at levels,
	firstIsKey bool) error {
	if len(fields) == 0 || len(path) >= maxDepth-2 {
		return format.ErrType.Errorf("Parquet cannot hold a struct with no fields, or types nested over %d levels deep", maxDepth)
	}
	for i, field := range fields {
		e, inner := pq.SchemaElement{Name: field.Name, RepetitionType: thrift.New(pq.Optional)}, at.optional()
		if firstIsKey && i == 0 {
			e.RepetitionType, inner = thrift.New(pq.Required), at
		}
		as := mappedAs(mapped, i, field.Name)
		e.FieldID = as.ID
		if err := l.declare(e, field.Type, as.Fields, append(slices.Clip(path), field.Name), inner); err != nil {
			return err
		}
	}
	return nil
}

func annotate(e *pq.SchemaElement, logical pq.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(converted)
}

func (l *layout) declare(e pq.SchemaElement, t types.Type, mapped []format.MappedField, path []string, at levels) error {
	count := thrift.New(int32(len(t.Fields())))
	//exhaustive:ignore describeLeaf has the rest
	switch t.Kind() {
	case types.KindCalendarInterval:
		return format.ErrType.Errorf("Parquet cannot hold the column %s, of type %s", path[0], t)
	case types.KindVariant:
		return l.declareVariant(e, path, at)
	case types.KindStruct:
		e.NumChildren = count
		l.elements = append(l.elements, e)
		return l.declareFields(t.Fields(), mapped, path, at, false)
	case types.KindArray, types.KindMap:
		items := pq.SchemaElement{Name: "list", RepetitionType: thrift.New(pq.Repeated), NumChildren: count}
		if annotate(&e, &pq.ListType{}, deprecated.List); t.Kind() == types.KindMap {
			items.Name = "key_value"
			annotate(&e, &pq.MapType{}, deprecated.Map)
		}
		e.NumChildren = thrift.New[int32](1)
		l.elements = append(l.elements, e, items)
		return l.declareFields(t.Fields(), mapped, append(path, items.Name), at.repeated(), t.Kind() == types.KindMap)
	}
	l.describeLeaf(&e, t)
	l.elements, l.leaves = append(l.elements, e), append(l.leaves, writtenLeaf{path, e.Type.V, at})
	return nil
}

func storedType(t types.Type) pq.Type {
	switch vector.LayoutOf(t) {
	case vector.Bool:
		return pq.Boolean
	case vector.Int8, vector.Int16, vector.Int32:
		return pq.Int32
	case vector.Int64:
		return pq.Int64
	case vector.Float32:
		return pq.Float
	case vector.Float64:
		return pq.Double
	case vector.Int128:
		return pq.FixedLenByteArray
	case vector.Views, vector.Intervals, vector.Spans, vector.Fields:
		// Of these, only views are leaves.
	}
	return pq.ByteArray
}

func (l *layout) describeLeaf(e *pq.SchemaElement, t types.Type) {
	e.Type = thrift.New(storedType(t))
	micros := pq.TimeUnit{Value: &pq.MicroSeconds{}}
	switch t.Kind() {
	case types.KindNull:
		e.Type.V, e.LogicalType.Value = pq.Int32, &pq.NullType{}
	case types.KindTinyInt:
		annotate(e, &pq.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
	case types.KindSmallInt:
		annotate(e, &pq.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
	case types.KindString:
		annotate(e, &pq.StringType{}, deprecated.UTF8)
	case types.KindDate:
		annotate(e, &pq.DateType{}, deprecated.Date)
	case types.KindTimestamp:
		l.times.describeTimestamp(e)
	case types.KindTimestampNTZ:
		annotate(e, &pq.TimestampType{Unit: micros}, deprecated.TimestampMicros)
	case types.KindTime:
		e.LogicalType.Value = &pq.TimeType{Unit: micros} // the older annotation would mean UTC
	case types.KindDecimal:
		e.Precision, e.Scale = thrift.New(int32(t.Precision())), thrift.New(int32(t.Scale()))
		annotate(e, &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
		if t.Precision() <= 9 {
			e.Type.V = pq.Int32
		} else if t.Precision() > decimal.MaxNarrowPrecision {
			e.TypeLength = thrift.New[int32](16)
		}
	case types.KindBoolean, types.KindInt, types.KindBigInt, types.KindFloat, types.KindDouble, types.KindBinary,
		types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval, types.KindArray, types.KindMap,
		types.KindStruct, types.KindVariant:
		// These need no annotation, or are no leaves.
	}
}
