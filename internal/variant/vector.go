package variant

import (
	"bytes"
	"math"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Stored is the struct as which Parquet and Arrow hold a variant, with its fields in Spark's order.
var Stored = types.Struct(
	types.Field{Name: "value", Type: types.Binary}, types.Field{Name: "metadata", Type: types.Binary})

// Split returns a flat vector of variants as one of the type Stored, which borrows its bytes. No field is NULL.
func Split(v *vector.Vector) *vector.Vector {
	out := vector.New(Stored)
	out.Reset(v.Len())
	out.MergeNulls(v)
	out.Children[0].ShareBuffers(v)
	out.Children[1].ShareBuffers(v)
	values, metadatas := vector.Values[vector.View](out.Children[0]), vector.Values[vector.View](out.Children[1])
	for row, view := range vector.Values[vector.View](v)[:v.Len()] {
		metadata, value := Of(v.Bytes(row)).Parts()
		metadatas[row] = vector.MakeView(metadata, int(view.Buffer), int(view.Offset))
		values[row] = vector.MakeView(value, int(view.Buffer), int(view.Offset)+len(metadata))
	}
	return out
}

// Join checks the two parts of each row of out that is not NULL, and makes them the row. Out was just reset.
func Join(out, metadatas, values *vector.Vector) error {
	w := kernel.NewTextWriter(out)
	defer w.Close()
	var metadata Metadata
	return kernel.Each(out, func(row int) (err error) {
		if metadatas.IsNull(row) || values.IsNull(row) {
			return ErrMalformed.Errorf("a variant lacks its metadata or its value")
		}
		if data := metadatas.Bytes(row); metadata.names == nil || !bytes.Equal(data, metadata.names) {
			if metadata, err = CheckMetadata(data); err != nil {
				return err
			}
		}
		v, err := metadata.Check(values.Bytes(row))
		if err == nil {
			w.Set(row, append(append(w.Room(), v.names...), v.data...))
		}
		return err
	})
}

// Holds reports whether a variant can hold the values of a type that is not nested.
func Holds(t types.Type) bool {
	switch t {
	case types.Boolean, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ, types.Variant:
		return true
	}
	return t.IsNumeric() || t.Kind() == types.KindString
}

// Row adds a row of a vector whose parts a variant Holds. A struct, and a map with strings for keys, become objects.
func (b *Builder) Row(v *vector.Vector, row int) {
	v, row = v.Locate(row)
	if v.IsNull(row) {
		b.Null()
		return
	}
	//exhaustive:ignore Holds has refused the rest
	switch v.Type.Kind() {
	case types.KindBoolean:
		b.Bool(v.Bool(row))
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt:
		b.Integer(v.Integer(row))
	case types.KindFloat:
		b.primitive(typeFloat, uint64(math.Float32bits(vector.Values[float32](v)[row])))
	case types.KindDouble:
		b.Double(v.Floating(row))
	case types.KindDecimal:
		b.Decimal(v.Unscaled(row), v.Type.Scale())
	case types.KindDate:
		b.primitive(typeDate, uint64(v.Integer(row)))
	case types.KindTimestamp:
		b.primitive(typeTimestamp, uint64(v.Integer(row)))
	case types.KindTimestampNTZ:
		b.primitive(typeTimestampNTZ, uint64(v.Integer(row)))
	case types.KindString:
		b.String(v.Bytes(row))
	case types.KindBinary:
		b.primitive(typeBinary, uint64(len(v.Bytes(row))))
		b.value = append(b.value, v.Bytes(row)...)
	case types.KindVariant:
		b.Value(Of(v.Bytes(row)))
	case types.KindArray, types.KindMap, types.KindStruct:
		b.nestedRow(v, row)
	}
}

func (b *Builder) nestedRow(v *vector.Vector, row int) {
	mark := b.Begin()
	//exhaustive:ignore the type is nested
	switch v.Type.Kind() {
	case types.KindArray:
		for at, end := kernel.Range(v, row); at < end; at++ {
			b.Element()
			b.Row(v.Children[0], at)
		}
		b.EndArray(mark)
	case types.KindMap:
		for at, end := kernel.Range(v, row); at < end; at++ {
			b.Field(v.Children[0].Bytes(at))
			b.Row(v.Children[1], at)
		}
		b.EndObject(mark)
	default:
		for i, field := range v.Type.Fields() {
			b.Field([]byte(field.Name))
			b.Row(v.Children[i], row)
		}
		b.EndObject(mark)
	}
}
