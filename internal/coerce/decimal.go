package coerce

import (
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/types"
)

var decimalForms = map[types.Type]types.Type{
	types.TinyInt: types.Decimal(3, 0), types.SmallInt: types.Decimal(5, 0), types.Int: types.Decimal(10, 0),
	types.BigInt: types.Decimal(20, 0), types.Float: types.Decimal(14, 7), types.Double: types.Decimal(30, 15),
}

// AsDecimal returns the decimal type that a value of type t becomes where any decimal will do.
func AsDecimal(t types.Type) types.Type {
	if t.Kind() == types.KindDecimal {
		return t
	}
	if form, ok := decimalForms[t]; ok {
		return form
	}
	return types.Decimal(38, 18)
}

// LiteralDecimal returns the type that an integer literal of type t takes in an operator whose other side is a decimal.
func LiteralDecimal(t types.Type, value int64) types.Type {
	if t == types.TinyInt {
		return AsDecimal(t)
	}
	return types.Decimal(decimal.FromInt64(value).Digits(), 0)
}

// widerDecimal gives up digits after the point if it must, to keep those before it.
func widerDecimal(a, b types.Type) types.Type {
	whole := max(a.Precision()-a.Scale(), b.Precision()-b.Scale())
	scale := min(max(a.Scale(), b.Scale()), types.MaxPrecision-whole)
	return types.Decimal(whole+scale, scale)
}
