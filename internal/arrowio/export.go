package arrowio

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Export returns a batch, in any encoding, as a record with a schema from ExportSchema. The record is on the Go heap.
func Export(batch *vector.Batch, schema *arrow.Schema) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, len(batch.Columns))
	for i, column := range batch.Columns {
		data, err := exportColumn(column.Flat(vector.New(column.Type)), schema.Field(i).Type)
		if err != nil {
			return nil, err
		}
		columns[i] = array.MakeFromData(data)
	}
	return array.NewRecordBatch(schema, columns, int64(batch.Len)), nil
}

var errTooLarge = types.ErrorClass("ARITHMETIC_OVERFLOW").Errorf("a batch holds over 2 GiB of text, or an interval that Arrow cannot")

func bufferOf[T arrow.FixedWidthType | arrow.MonthDayNanoInterval](n int, value func(row int) T) *memory.Buffer {
	values := make([]T, n)
	for row := range values {
		values[row] = value(row)
	}
	return memory.NewBufferBytes(arrow.GetBytes(values))
}

func copyOf[T int8 | int16 | int32 | int64 | float32 | float64](v *vector.Vector) *memory.Buffer {
	return memory.NewBufferBytes(arrow.GetBytes(slices.Clone(vector.Values[T](v)[:v.Len()])))
}

// bitmapOf sets a bit for each flag that is as wanted.
func bitmapOf(flags []bool, wanted bool) *memory.Buffer {
	bitmap := make([]byte, bitutil.BytesForBits(int64(len(flags))))
	for i, flag := range flags {
		bitmap[i/8] |= byte(vector.OneIf(flag == wanted)) << (i % 8)
	}
	return memory.NewBufferBytes(bitmap)
}

func exportColumn(v *vector.Vector, t arrow.DataType) (_ arrow.ArrayData, err error) {
	if v.Type == types.Variant {
		v = variant.Split(v)
	}
	n, buffers := v.Len(), []*memory.Buffer{nil}
	if v.Type == types.Null {
		return array.NewData(t, n, buffers, nil, n, 0), nil
	}
	nulls := 0
	if v.Nulls != nil {
		buffers[0] = bitmapOf(v.Nulls[:n], false)
		nulls = n - bitutil.CountSetBits(buffers[0].Bytes(), 0, n)
	}
	var children []arrow.ArrayData
	switch v.Layout() {
	case vector.Fields:
		children, err = exportChildren(v.Children[:len(v.Type.Fields())], t.(*arrow.StructType))
	case vector.Spans:
		buffers, children = append(buffers, nil), []arrow.ArrayData{nil}
		buffers[1], children[0], err = exportElements(v, t.(arrow.ListLikeType).Elem())
	case vector.Views:
		var text []byte
		offsets := make([]int32, n+1)
		for row := range n {
			if !v.IsNull(row) {
				text = append(text, v.Bytes(row)...)
			}
			if offsets[row+1] = int32(len(text)); len(text) > math.MaxInt32 {
				return nil, errTooLarge
			}
		}
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(text))
	case vector.Bool, vector.Int8, vector.Int16, vector.Int32, vector.Int64, vector.Float32, vector.Float64, vector.Int128,
		vector.Intervals:
		buffers = append(buffers, nil)
		buffers[1], err = exportValues(v)
	}
	if err != nil {
		return nil, err
	}
	return array.NewData(t, n, buffers, children, nulls, 0), nil
}

func exportValues(v *vector.Vector) (_ *memory.Buffer, err error) {
	if v.Type.Kind() == types.KindDecimal {
		return bufferOf(v.Len(), func(row int) decimal128.Num { return decimal128.New(v.Unscaled(row).Hi, v.Unscaled(row).Lo) }), nil
	}
	if v.Type.Kind() == types.KindTime {
		return bufferOf(v.Len(), func(row int) int64 { return kernel.Stored(v, row) }), nil
	}
	switch v.Layout() {
	case vector.Bool:
		return bitmapOf(vector.Values[bool](v)[:v.Len()], true), nil
	case vector.Int8:
		return copyOf[int8](v), nil
	case vector.Int16:
		return copyOf[int16](v), nil
	case vector.Int32:
		return copyOf[int32](v), nil
	case vector.Int64:
		return copyOf[int64](v), nil
	case vector.Float32:
		return copyOf[float32](v), nil
	case vector.Float64:
		return copyOf[float64](v), nil
	case vector.Int128, vector.Intervals, vector.Views, vector.Spans, vector.Fields:
		// Intervals are left; the rest do not come here.
	}
	buffer := bufferOf(v.Len(), func(row int) arrow.MonthDayNanoInterval {
		value := vector.Values[vector.Interval](v)[row]
		if !v.IsNull(row) && value.Micros*1000/1000 != value.Micros {
			err = errTooLarge
		}
		return arrow.MonthDayNanoInterval{Months: value.Months, Days: value.Days, Nanoseconds: value.Micros * 1000}
	})
	return buffer, err
}

func exportChildren(vectors []*vector.Vector, t *arrow.StructType) (children []arrow.ArrayData, _ error) {
	for i, v := range vectors {
		child, err := exportColumn(v, t.Field(i).Type)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	return children, nil
}

// exportElements puts the elements of arrays or maps in order, as Arrow's offsets need them.
func exportElements(v *vector.Vector, element arrow.DataType) (*memory.Buffer, arrow.ArrayData, error) {
	var order []int32
	offsets := make([]int32, v.Len()+1)
	for row, span := range vector.Values[vector.Span](v)[:v.Len()] {
		for i := int32(0); i < span.Len && !v.IsNull(row); i++ {
			order = append(order, span.Offset+i)
		}
		offsets[row+1] = int32(len(order))
	}
	var parts []*vector.Vector
	for i, f := range v.Type.Fields() {
		parts = append(parts, vector.New(f.Type))
		parts[i].Append(v.Children[i], order)
	}
	buffer := memory.NewBufferBytes(arrow.GetBytes(offsets))
	if v.Type.Kind() == types.KindArray {
		data, err := exportColumn(parts[0], element)
		return buffer, data, err
	}
	entries, err := exportChildren(parts, element.(*arrow.StructType))
	return buffer, array.NewData(element, len(order), []*memory.Buffer{nil}, entries, 0, 0), err
}
