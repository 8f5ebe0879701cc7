package vectortest

import (
	"fmt"
	"math"
	"time"

	"pgregory.net/rapid"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

var leaves = []types.Type{types.Boolean, types.Int, types.BigInt, types.Double, types.String, types.Decimal(38, 0)}

// Type draws a type, which may be nested.
func Type(t *rapid.T) types.Type {
	switch choice := rapid.IntRange(0, len(leaves)+1).Draw(t, "type"); choice - len(leaves) {
	case 0:
		return types.Array(Type(t))
	case 1:
		return types.Struct(types.Field{Name: "a", Type: Type(t)}, types.Field{Name: "b", Type: types.Int})
	default:
		return leaves[choice]
	}
}

func fill[T vector.Element](t *rapid.T, v *vector.Vector, values ...T) {
	for row := range v.Len() {
		vector.Values[T](v)[row] = rapid.SampledFrom(values).Draw(t, "value")
	}
}

// Vector draws a flat vector of n rows.
func Vector(t *rapid.T, typ types.Type, n int) *vector.Vector {
	v := vector.New(typ)
	//exhaustive:ignore only the layouts that tests ask for are drawn
	switch v.Reset(n); v.Layout() {
	case vector.Bool:
		fill(t, v, false, true)
	case vector.Int32:
		fill[int32](t, v, 0, 1, -1, 70_000, math.MinInt32, math.MaxInt32)
	case vector.Int64:
		fill[int64](t, v, 0, 1, -1, 1<<40, math.MinInt64, math.MaxInt64)
	case vector.Float64:
		fill(t, v, 0, math.Copysign(0, -1), -1.5, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN())
	case vector.Int128:
		fill(t, v, decimal.FromInt64(0), decimal.FromInt64(-1), decimal.Int128{Hi: 1}, decimal.Int128{Lo: 1 << 63})
	case vector.Views:
		texts := []string{"", "\x00", "a", "a\x00", "é", "twelve bytes", "twelve bytes!", "twelve bytes, and then some"}
		for row := range n {
			v.SetString(row, rapid.SampledFrom(texts).Draw(t, "text"))
		}
	case vector.Spans:
		fill(t, v, vector.Span{}, vector.Span{Len: 1}, vector.Span{Len: 2}, vector.Span{Offset: 1, Len: 2})
		v.Children[0] = Vector(t, typ.Element(), 3)
	default:
		for i, f := range typ.Fields() {
			v.Children[i] = Vector(t, f.Type, n)
		}
	}
	for _, row := range rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 3).Draw(t, "nulls") {
		v.SetNull(row)
	}
	return v
}

// Text returns a row as text, which differs if the values do.
func Text(v *vector.Vector, row int) string {
	return fmt.Sprintf("%#v", encode.Value(v, row, time.UTC))
}
