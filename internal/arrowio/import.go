package arrowio

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const errInvalid types.ErrorClass = "INVALID_ARROW_DATA"

// Import returns a record as a flat batch on the Go heap. The schema is from ImportSchema, or one that differs from
// that only in the units of intervals and the precision of times.
func Import(record arrow.RecordBatch, schema types.Schema) (batch *vector.Batch, err error) {
	defer func() {
		// Arrow checks no offset before it follows it.
		if cause := recover(); cause != nil {
			err = errInvalid.Errorf("a record is malformed, or lacks its schema's types: %v", cause)
		}
	}()
	batch = &vector.Batch{Len: int(record.NumRows())}
	for i, f := range schema {
		column, err := importColumn(record.Column(i), f.Type)
		if err != nil {
			return nil, errInvalid.Errorf("the column %s: %w", f.Name, err)
		}
		batch.Columns = append(batch.Columns, column)
	}
	return batch, nil
}

func importColumn(from arrow.Array, t types.Type) (_ *vector.Vector, err error) {
	v := vector.New(t)
	switch a := from.(type) {
	case array.ExtensionArray:
		return importColumn(a.Storage(), t)
	case *array.Null:
		v.AppendNulls(a.Len())
		return v, nil
	case *array.Dictionary:
		return importCoded(a, t)
	}
	if t == types.Variant {
		return importVariants(from.(*array.Struct))
	}
	switch v.Reset(from.Len()); a := from.(type) {
	case *array.Struct:
		for i := 0; i < a.NumField() && err == nil; i++ {
			v.Children[i], err = importColumn(a.Field(i), t.Fields()[i].Type)
		}
	case array.ListLike:
		err = importElements(v, a)
	case interface{ Value(int) string }:
		eachValid(from, func(row int) { v.SetString(row, a.Value(row)) })
	case interface{ Value(int) []byte }:
		eachValid(from, func(row int) { v.SetBytes(row, a.Value(row)) })
	default:
		err = importValues(v, from)
	}
	for row := 0; from.NullN() > 0 && row < from.Len(); row++ {
		if from.IsNull(row) {
			v.SetNull(row)
		}
	}
	return v, err
}

func eachValid(a arrow.Array, f func(row int)) {
	for row := range a.Len() {
		if a.IsValid(row) {
			f(row)
		}
	}
}

func importCoded(a *array.Dictionary, t types.Type) (*vector.Vector, error) {
	entries, err := importColumn(a.Dictionary(), t)
	if err != nil {
		return nil, err
	}
	codes, v := slices.Repeat([]int32{-1}, a.Len()), vector.New(t)
	eachValid(a, func(row int) { codes[row] = int32(a.GetValueIndex(row)) })
	v.GatherOrNull(entries, codes)
	return v, nil
}

// importElements reads only the elements that the rows use, since a sliced array keeps them all.
func importElements(v *vector.Vector, a array.ListLike) (err error) {
	first, last := int64(a.ListValues().Len()), int64(0)
	eachValid(a, func(row int) {
		start, end := a.ValueOffsets(row)
		first, last = min(first, start), max(last, end)
	})
	elements := array.NewSlice(a.ListValues(), min(first, last), last)
	defer elements.Release()
	eachValid(a, func(row int) {
		start, end := a.ValueOffsets(row)
		vector.Values[vector.Span](v)[row] = vector.Span{Offset: int32(start - first), Len: int32(end - start)}
	})
	if v.Type.Kind() == types.KindArray {
		v.Children[0], err = importColumn(elements, v.Type.Element())
		return err
	}
	entries, err := importColumn(elements, types.Struct(v.Type.Fields()...))
	copy(v.Children, entries.Children)
	return err
}

func fill[T vector.Element](v *vector.Vector, a arrow.Array, value func(row int) T) {
	values := vector.Values[T](v)
	eachValid(a, func(row int) { values[row] = value(row) })
}

func importValues(v *vector.Vector, from arrow.Array) error {
	switch a := from.(type) {
	case *array.Boolean:
		fill(v, a, a.Value)
	case *array.Int8:
		copy(vector.Values[int8](v), a.Int8Values())
	case *array.Int16:
		copy(vector.Values[int16](v), a.Int16Values())
	case *array.Int32:
		copy(vector.Values[int32](v), a.Int32Values())
	case *array.Int64:
		copy(vector.Values[int64](v), a.Int64Values())
	case *array.Float32:
		copy(vector.Values[float32](v), a.Float32Values())
	case *array.Float64:
		copy(vector.Values[float64](v), a.Float64Values())
	case *array.Float16:
		fill(v, a, func(row int) float32 { return widenHalf(a.Value(row)) })
	case *array.Uint8:
		fill(v, a, func(row int) int16 { return int16(a.Value(row)) })
	case *array.Uint16:
		fill(v, a, func(row int) int32 { return int32(a.Value(row)) })
	case *array.Uint32:
		fill(v, a, func(row int) int64 { return int64(a.Value(row)) })
	case *array.Uint64:
		fill(v, a, func(row int) decimal.Int128 { return decimal.Int128{Lo: a.Value(row)} })
	case *array.Decimal32:
		return importDecimals(v, a, func(row int) decimal.Int128 { return decimal.FromInt64(int64(a.Value(row))) })
	case *array.Decimal64:
		return importDecimals(v, a, func(row int) decimal.Int128 { return decimal.FromInt64(int64(a.Value(row))) })
	case *array.Decimal128:
		return importDecimals(v, a, func(row int) decimal.Int128 {
			return decimal.Int128{Hi: a.Value(row).HighBits(), Lo: a.Value(row).LowBits()}
		})
	case *array.Date32:
		fill(v, a, func(row int) int32 { return int32(a.Value(row)) })
	case *array.Date64:
		return importDates(v, a)
	case *array.MonthInterval:
		fill(v, a, func(row int) int32 { return int32(a.Value(row)) })
	case *array.MonthDayNanoInterval:
		fill(v, a, func(row int) vector.Interval {
			return vector.Interval{Months: a.Value(row).Months, Days: a.Value(row).Days, Micros: calendar.FloorDiv(a.Value(row).Nanoseconds, 1000)}
		})
	case *array.Timestamp:
		return importMicros(v, a, func(row int) int64 { return int64(a.Value(row)) })
	case *array.Time32:
		return importTimes(v, a, func(row int) int64 { return int64(a.Value(row)) })
	case *array.Time64:
		return importTimes(v, a, func(row int) int64 { return int64(a.Value(row)) })
	case *array.Duration:
		return importMicros(v, a, func(row int) int64 { return int64(a.Value(row)) })
	default:
		return fmt.Errorf("%s cannot be read as %s", from.DataType(), v.Type)
	}
	return nil
}

// widenHalf converts the subnormal numbers itself, since the library takes their bits for those of a float32's.
func widenHalf(half float16.Num) float32 {
	const exponentBits, fractionBits = 0x7C00, 0x03FF
	bits := half.Uint16()
	if bits&exponentBits != 0 {
		return half.Float32()
	}
	return float32(math.Copysign(math.Ldexp(float64(bits&fractionBits), -24), float64(int16(bits))))
}

func importDates(v *vector.Vector, a *array.Date64) (err error) {
	fill(v, a, func(row int) int32 {
		days := calendar.FloorDiv(int64(a.Value(row)), calendar.Day/calendar.Millisecond)
		if days != int64(int32(days)) {
			err = fmt.Errorf("a value is out of the range of %s", v.Type)
		}
		return int32(days)
	})
	return err
}

func importDecimals(v *vector.Vector, a arrow.Array, value func(row int) decimal.Int128) (err error) {
	checked := func(row int) decimal.Int128 {
		if !value(row).Fits(v.Type.Precision()) {
			err = fmt.Errorf("a value has more digits than %s", v.Type)
		}
		return value(row)
	}
	if v.Layout() == vector.Int128 {
		fill(v, a, checked)
	} else {
		fill(v, a, func(row int) int64 { return int64(checked(row).Lo) })
	}
	return err
}

func importTimes(v *vector.Vector, a arrow.Array, value func(row int) int64) error {
	err := importMicros(v, a, value)
	eachValid(a, func(row int) {
		if !calendar.IsTimeOfDay(v.Integer(row)) {
			err = fmt.Errorf("a value is out of the range of %s", v.Type)
		}
	})
	return err
}

func importMicros(v *vector.Vector, a arrow.Array, value func(row int) int64) (err error) {
	unit := a.DataType().(arrow.TemporalWithUnit).TimeUnit()
	factor := int64(unit.Multiplier() / time.Microsecond)
	fill(v, a, func(row int) int64 {
		if unit == arrow.Nanosecond {
			return calendar.FloorDiv(value(row), 1000)
		} else if value(row)*factor/factor != value(row) {
			err = fmt.Errorf("a value is out of the range of %s", v.Type)
		}
		return value(row) * factor
	})
	return err
}
