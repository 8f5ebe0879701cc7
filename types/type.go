package types

import (
	"fmt"
	"slices"
)

// Kind is a type without its parameters.
type Kind uint8

// The kinds of SQL type.
const (
	KindNull Kind = iota
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInt
	KindBigInt
	KindFloat
	KindDouble
	KindDecimal
	KindString
	KindBinary
	KindDate
	KindTimestamp
	KindTimestampNTZ
	KindYearMonthInterval
	KindDayTimeInterval
	KindCalendarInterval
	KindArray
	KindMap
	KindStruct
	KindVariant
	KindTime
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// MaxTimePrecision is the most digits of a second's fraction that a time holds.
const MaxTimePrecision = 6

// Type is an immutable SQL type. The zero Type is Null. Compare two types with Equal; == serves only when one of
// them is known not to be nested.
type Type struct {
	kind          Kind
	first, second uint8 // precision and scale, an interval's first and last unit, or a collation
	nested        *Schema
}

// The types that have no parameters.
var (
	Null             = Type{kind: KindNull}
	Boolean          = Type{kind: KindBoolean}
	TinyInt          = Type{kind: KindTinyInt}
	SmallInt         = Type{kind: KindSmallInt}
	Int              = Type{kind: KindInt}
	BigInt           = Type{kind: KindBigInt}
	Float            = Type{kind: KindFloat}
	Double           = Type{kind: KindDouble}
	String           = Type{kind: KindString}
	Binary           = Type{kind: KindBinary}
	Date             = Type{kind: KindDate}
	Timestamp        = Type{kind: KindTimestamp}
	TimestampNTZ     = Type{kind: KindTimestampNTZ}
	CalendarInterval = Type{kind: KindCalendarInterval}
	Variant          = Type{kind: KindVariant}
)

// Unit is a field of an interval type.
type Unit uint8

// The units of intervals, largest first.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

// Decimal returns DECIMAL(precision, scale). It panics unless 1 <= precision <= MaxPrecision and
// 0 <= scale <= precision.
func Decimal(precision, scale int) Type {
	if precision < 1 || precision > MaxPrecision || scale < 0 || scale > precision {
		panic(fmt.Sprintf("types: there is no decimal(%d,%d)", precision, scale))
	}
	return Type{kind: KindDecimal, first: uint8(precision), second: uint8(scale)}
}

// Time returns TIME(precision), a time of day with no zone. It panics unless 0 <= precision <= MaxTimePrecision.
func Time(precision int) Type {
	if precision < 0 || precision > MaxTimePrecision {
		panic(fmt.Sprintf("types: there is no time(%d)", precision))
	}
	return Type{kind: KindTime, first: uint8(precision)}
}

// Interval returns INTERVAL first TO last. It panics if the units are out of order, or span both Month and Day.
func Interval(first, last Unit) Type {
	if first > last || last > Second || (first <= Month) != (last <= Month) {
		panic(fmt.Sprintf("types: there is no interval from unit %d to unit %d", first, last))
	}
	kind := KindDayTimeInterval
	if last <= Month {
		kind = KindYearMonthInterval
	}
	return Type{kind: kind, first: uint8(first), second: uint8(last)}
}

// Array returns ARRAY<element>.
func Array(element Type) Type {
	return nestedType(KindArray, Schema{{Name: "element", Type: element}})
}

// Map returns MAP<key, value>.
func Map(key, value Type) Type {
	return nestedType(KindMap, Schema{{Name: "key", Type: key}, {Name: "value", Type: value}})
}

// Struct returns STRUCT<fields>.
func Struct(fields ...Field) Type {
	return nestedType(KindStruct, slices.Clone(fields))
}

// Kind returns the type without its parameters.
func (t Type) Kind() Kind { return t.kind }

// Precision returns the number of digits of a decimal type, or of the fraction of a time's second.
func (t Type) Precision() int { return int(t.first) }

// Scale returns the number of digits after the point of a decimal type.
func (t Type) Scale() int { return int(t.second) }

// Units returns the first and last unit of a year-month or day-time interval type.
func (t Type) Units() (first, last Unit) { return Unit(t.first), Unit(t.second) }

// Element returns the type of an array's elements or of a map's values.
func (t Type) Element() Type { return (*t.nested)[len(*t.nested)-1].Type }

// Key returns the type of a map's keys.
func (t Type) Key() Type { return (*t.nested)[0].Type }

// Fields returns a struct's fields, an array's element, or a map's key and value; nil for any other type.
// The caller must not change them.
func (t Type) Fields() Schema {
	if t.nested == nil {
		return nil
	}
	return *t.nested
}

// IsInteger reports whether t is TINYINT, SMALLINT, INT or BIGINT.
func (t Type) IsInteger() bool { return t.kind >= KindTinyInt && t.kind <= KindBigInt }

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloating() bool { return t.kind == KindFloat || t.kind == KindDouble }

// IsNumeric reports whether t is an integer, floating or decimal type.
func (t Type) IsNumeric() bool { return t.kind >= KindTinyInt && t.kind <= KindDecimal }

// IsNested reports whether t is an array, map or struct.
func (t Type) IsNested() bool { return t.nested != nil }

// Equal reports whether the types are the same, down to the names of their fields.
func (t Type) Equal(other Type) bool {
	if t.kind != other.kind || t.first != other.first || t.second != other.second {
		return false
	}
	return t.nested == other.nested || t.Fields().Equal(other.Fields())
}
