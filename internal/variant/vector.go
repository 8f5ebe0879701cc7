package variant

import (
	"bytes"
	"math"

	"github.com/flint/flint/internal/coerce"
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
		metadata, value := Parts(v.Bytes(row))
		metadatas[row] = vector.MakeView(metadata, int(view.Buffer), int(view.Offset))
		values[row] = vector.MakeView(value, int(view.Buffer), int(view.Offset)+len(metadata))
	}
	return out
}

// Join makes each row of out that is not NULL of its two parts, which are flat. Out was just reset.
func Join(out, metadatas, values *vector.Vector) error {
	metadataRows, valueRows := kernel.TextsOf(metadatas), kernel.TextsOf(values)
	var checked recentMetadata
	for row := range out.Len() {
		if out.Nulls != nil && out.Nulls[row] {
			continue
		}
		metadata, err := checked.check(metadataRows.At(row))
		if err != nil {
			return err
		}
		value := valueRows.At(row)
		if len(value) == 0 || values.Nulls != nil && values.Nulls[row] {
			return errValue
		}
		out.SetJoined(row, metadata.names, value)
	}
	return nil
}

// recentMetadata spares checking the few metadata that most rows have again and again. It has a slot for each length.
type recentMetadata [32]Metadata

func (r *recentMetadata) check(data []byte) (_ Metadata, err error) {
	slot := &r[len(data)%len(r)]
	if len(data) == 0 || !bytes.Equal(data, slot.names) {
		*slot, err = CheckMetadata(data)
	}
	return *slot, err
}

// CheckRows returns an error if a variant, at any depth, is damaged in some rows of a vector. It comes before writing
// them as text, which has no way to fail.
func CheckRows(v *vector.Vector, from, to int) error {
	if !coerce.Holds(v.Type, types.KindVariant) {
		return nil
	}
	for row := from; row < to; row++ {
		if err := checkRow(v.Locate(row)); err != nil {
			return err
		}
	}
	return nil
}

func checkRow(v *vector.Vector, row int) error {
	from, to := row, row+1
	switch {
	case v.IsNull(row):
		return nil
	case v.Type == types.Variant:
		_, err := Of(v.Bytes(row))
		return err
	case v.Layout() == vector.Spans:
		from, to = kernel.Range(v, row)
	}
	for _, child := range v.Children {
		if err := CheckRows(child, from, to); err != nil {
			return err
		}
	}
	return nil
}

// CheckBatch is CheckRows for all of a batch.
func CheckBatch(batch *vector.Batch) error {
	for _, column := range batch.Columns {
		if err := CheckRows(column, 0, batch.Len); err != nil {
			return err
		}
	}
	return nil
}

// Checking returns a kernel that passes its arguments through CheckRows before it runs another.
func Checking(inner kernel.Func) kernel.Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if err := CheckBatch(&vector.Batch{Columns: args, Len: n}); err != nil {
			return err
		}
		return inner(args, n, out)
	}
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
		if value, err := Of(v.Bytes(row)); err != nil {
			b.fail(err)
		} else {
			b.Value(value)
		}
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
