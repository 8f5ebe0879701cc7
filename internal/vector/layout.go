package vector

import (
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/types"
)

// Layout is how a flat vector stores its values.
type Layout uint8

// The layouts, each with the Go type that Values takes for it.
const (
	Bool      Layout = iota // bool: BOOLEAN, and the NULL type, whose rows are all NULL
	Int8                    // int8: TINYINT
	Int16                   // int16: SMALLINT
	Int32                   // int32: INT; DATE, in days since 1970; year-month intervals, in months
	Int64                   // int64: BIGINT; timestamps and day-time intervals, in microseconds; short decimals
	Float32                 // float32: FLOAT
	Float64                 // float64: DOUBLE
	Int128                  // decimal.Int128: decimals of over 18 digits
	Intervals               // Interval: calendar intervals
	Views                   // View: STRING, BINARY and VARIANT
	Spans                   // Span: an array, over one child, or a map, over its keys and its values
	Fields                  // no values: a struct has one child per field, each as long as itself
)

var layoutWidths = table(map[Layout]int{
	Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8, Float32: 4, Float64: 8, Int128: 16, Intervals: 16, Views: 16,
	Spans: 8, Fields: 0,
})

var kindLayouts = table(map[types.Kind]Layout{
	types.KindNull: Bool, types.KindBoolean: Bool, types.KindTinyInt: Int8, types.KindSmallInt: Int16,
	types.KindInt: Int32, types.KindBigInt: Int64, types.KindFloat: Float32, types.KindDouble: Float64,
	types.KindDecimal: Int64, types.KindString: Views, types.KindBinary: Views, types.KindDate: Int32,
	types.KindTimestamp: Int64, types.KindTimestampNTZ: Int64, types.KindYearMonthInterval: Int32,
	types.KindDayTimeInterval: Int64, types.KindCalendarInterval: Intervals, types.KindArray: Spans,
	types.KindMap: Spans, types.KindStruct: Fields, types.KindVariant: Views, types.KindTime: Int64,
})

// table turns a map, in which the linter finds a missing key, into an array, which is faster to read.
func table[K ~uint8, V any](entries map[K]V) (array [256]V) {
	for key, value := range entries {
		array[key] = value
	}
	return array
}

// LayoutOf returns how values of t are stored.
func LayoutOf(t types.Type) Layout {
	if t.Kind() == types.KindDecimal && t.Precision() > decimal.MaxNarrowPrecision {
		return Int128
	}
	return kindLayouts[t.Kind()]
}

// Width returns the bytes that one row takes, apart from string contents and children.
func (l Layout) Width() int { return layoutWidths[l] }

// IsInteger reports whether the values are signed integers of at most 64 bits.
func (l Layout) IsInteger() bool { return l >= Int8 && l <= Int64 }

// Span locates one array or map in its vector's children. Spans may overlap, and come in any order.
type Span struct{ Offset, Len int32 }

// Interval is a value of the calendar interval type.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Integer is a stored integer.
type Integer interface{ int8 | int16 | int32 | int64 }

// Floating is a stored floating-point number.
type Floating interface{ float32 | float64 }

// Element is anything that a vector stores per row. The unsigned types move values without looking at them.
type Element interface {
	bool | Integer | Floating | decimal.Int128 | Interval | View | Span | uint8 | uint16 | uint32 | uint64 | [2]uint64
}
