package vector

import (
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/types"
)

// ConstantOf returns a constant of one row that holds a fixed-width value.
func ConstantOf[T Element](t types.Type, value T) *Vector {
	v := New(t)
	AppendValue(v, value)
	v.Encoding = Constant
	return v
}

// ConstantText returns a STRING or BINARY constant of one row.
func ConstantText(t types.Type, value string) *Vector {
	v := New(t)
	v.AppendString(value)
	v.Encoding = Constant
	return v
}

// ConstantNull returns a NULL constant of one row.
func ConstantNull(t types.Type) *Vector {
	v := New(t)
	v.RepeatNull(1)
	return v
}

// ConstantInteger returns a constant of one row, for a type that is stored as an integer of any width.
func ConstantInteger(t types.Type, value int64) *Vector {
	//exhaustive:ignore t is stored as an integer
	switch LayoutOf(t) {
	case Int8:
		return ConstantOf(t, int8(value))
	case Int16:
		return ConstantOf(t, int16(value))
	case Int32:
		return ConstantOf(t, int32(value))
	case Int128:
		return ConstantOf(t, decimal.FromInt64(value))
	}
	return ConstantOf(t, value)
}

// ConstantAt returns a constant of one row that owns a copy of a row of src.
func ConstantAt(src *Vector, row int) *Vector { return ConstantAs(src.Type, src, row) }

// ConstantAs is ConstantAt under a type that is stored alike. A query's vectors lack the collations of its columns.
func ConstantAs(t types.Type, src *Vector, row int) *Vector {
	v := New(t)
	v.AppendRow(src, row)
	v.Encoding = Constant
	return v
}

// Integer returns a row of a vector in any encoding whose layout is an integer of at most 64 bits.
func (v *Vector) Integer(row int) int64 {
	if v.Encoding == Flat && v.layout == Int64 {
		return Values[int64](v)[row]
	}
	v, row = v.Locate(row)
	switch v.width() {
	case 1:
		return int64(Values[int8](v)[row])
	case 2:
		return int64(Values[int16](v)[row])
	case 4:
		return int64(Values[int32](v)[row])
	}
	return Values[int64](v)[row]
}

// Unscaled returns the digits of a row of a decimal or integer vector in any encoding.
func (v *Vector) Unscaled(row int) decimal.Int128 {
	switch v, row = v.Locate(row); {
	case v.layout == Int64 || v.Encoding == Narrow:
		return decimal.FromInt64(Values[int64](v)[row])
	case v.layout == Int128:
		return Values[decimal.Int128](v)[row]
	}
	return decimal.FromInt64(v.Integer(row))
}

// Floating returns a row of a FLOAT or DOUBLE vector in any encoding.
func (v *Vector) Floating(row int) float64 {
	v, row = v.Locate(row)
	if v.layout == Float32 {
		return float64(Values[float32](v)[row])
	}
	return Values[float64](v)[row]
}

// Bool returns a row of a BOOLEAN vector in any encoding.
func (v *Vector) Bool(row int) bool { return v.Integer(row) != 0 }

// Integers returns the values of a flat vector with an integer layout as int64s, widening into scratch if needed.
func (v *Vector) Integers(scratch *[]int64) []int64 {
	switch v.width() {
	case 1:
		return widenIntegers(scratch, Values[int8](v))
	case 2:
		return widenIntegers(scratch, Values[int16](v))
	case 4:
		*scratch = Sized(*scratch, len(Values[int32](v)))
		simd.Widen(*scratch, Values[int32](v))
		return *scratch
	}
	return Values[int64](v)
}

func widenIntegers[T Integer](scratch *[]int64, values []T) []int64 {
	*scratch = Sized(*scratch, len(values))
	wide := (*scratch)[:len(values)]
	for i, value := range values {
		wide[i] = int64(value)
	}
	return wide
}
