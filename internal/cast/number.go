package cast

import (
	"encoding/binary"
	"math"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// number casts between numbers and booleans.
func (c *caster) number() kernel.Func {
	from, to := c.from, c.to
	switch {
	case to == types.Boolean:
		return kernel.Strict(func(args []*vector.Vector, row int) (bool, error) {
			if from.IsFloating() {
				return args[0].Floating(row) != 0, nil
			}
			return !args[0].Unscaled(row).IsZero(), nil
		})
	case to == types.Binary:
		width := vector.LayoutOf(from).Width()
		return kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			return binary.BigEndian.AppendUint64(dst, uint64(args[0].Integer(row))<<(64-8*width))[:width], nil
		})
	case to.Kind() == types.KindDecimal:
		return c.toDecimal()
	case from.Kind() == types.KindDecimal:
		return c.fromDecimal()
	case from.IsFloating() && to.IsInteger():
		general := kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.truncate(args[0].Floating(row), args[0], row)
		})
		if from == types.Double && to == types.Int {
			return truncating[int32](1, general)
		} else if from == types.Double && to == types.BigInt {
			return truncating[int64](1, general)
		}
		return general
	case c.checked && to.IsInteger() && !IsTotal(from, to):
		return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.narrow(args[0].Integer(row), args[0], row)
		})
	}
	//exhaustive:ignore only booleans and numbers of at most 64 bits come here
	switch vector.LayoutOf(from) {
	case vector.Bool, vector.Int8:
		return converterFrom[int8](to)
	case vector.Int16:
		return converterFrom[int16](to)
	case vector.Int32:
		return converterFrom[int32](to)
	case vector.Int64:
		return converterFrom[int64](to)
	case vector.Float32:
		return converterFrom[float32](to)
	}
	return converterFrom[float64](to)
}

type primitive interface {
	vector.Integer | vector.Floating
}

func converterFrom[A primitive](to types.Type) kernel.Func {
	switch to {
	case types.TinyInt:
		return kernel.Unary(convert[A, int8])
	case types.SmallInt:
		return kernel.Unary(convert[A, int16])
	case types.Int:
		return kernel.Unary(convert[A, int32])
	case types.BigInt:
		return kernel.Unary(convert[A, int64])
	case types.Float:
		return kernel.Unary(convert[A, float32])
	}
	return kernel.Unary(convert[A, float64])
}

func convert[A, B primitive](in, out *vector.Vector) error {
	out.Reset(in.Len())
	out.MergeNulls(in)
	values := vector.Values[A](in)
	results := vector.Values[B](out)[:len(values)]
	for i, value := range values {
		results[i] = B(value)
	}
	return nil
}

// narrow checks that a value, which comes from a row of v, fits the target.
func (c *caster) narrow(value int64, v *vector.Vector, row int) (int64, error) {
	if !kernel.FitsInteger(value, c.to) {
		return 0, c.overflow(v, row)
	}
	return value, nil
}

// truncate is narrow for a floating-point value.
func (c *caster) truncate(value float64, v *vector.Vector, row int) (int64, error) {
	whole := Saturate(value)
	switch {
	case !c.checked && vector.LayoutOf(c.to) != vector.Int64:
		return min(max(whole, math.MinInt32), math.MaxInt32), nil
	case !c.checked:
		return whole, nil
	case math.Abs(value) <= 1<<63:
		return c.narrow(whole, v, row)
	}
	return 0, c.overflow(v, row)
}

// truncating multiplies doubles by a factor and drops their fractions. It leaves to general any batch with a result
// that may not fit.
func truncating[T int32 | int64](factor float64, general kernel.Func) kernel.Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if args[0].Encoding == vector.Constant {
			return general(args, n, out)
		}
		kernel.Begin(args, n, out)
		results, limit := vector.Values[T](out), math.Ldexp(1, 8*out.Layout().Width()-1)
		for i, value := range vector.Values[float64](args[0])[:len(results)] {
			if fits := math.Abs(value*factor) < limit; !fits && !out.IsNull(i) {
				return general(args, n, out)
			}
			results[i] = T(value * factor)
		}
		return nil
	}
}

// Saturate drops a number's fraction as Java does: NaN gives 0, and a number that is out of range the nearest int64.
func Saturate(value float64) int64 {
	switch {
	case math.Abs(value) < 1<<63:
		return int64(value)
	case value > 0:
		return math.MaxInt64
	case value < 0:
		return math.MinInt64
	}
	return 0
}

func (c *caster) toDecimal() kernel.Func {
	precision, scale := c.to.Precision(), c.to.Scale()
	if c.from.IsFloating() {
		return kernel.Decimals(func(args []*vector.Vector, row int) (decimal.Int128, error) {
			value := args[0].Floating(row)
			if math.IsNaN(value) || math.IsInf(value, 0) {
				return decimal.Int128{}, kernel.ErrNull
			}
			digits, ok := decimal.FromFloat(value, scale, decimal.HalfUp)
			if !ok || !digits.Fits(precision) {
				return digits, c.overflow(args[0], row)
			}
			return digits, nil
		})
	}
	up := scale - c.from.Scale()
	exact := c.rescale(up, (*vector.Vector).Unscaled)
	room := min(precision, decimal.MaxNarrowPrecision) - up
	if up < 0 || room <= 0 {
		return exact
	}
	var scratch []int64
	factor, limit := decimal.NarrowPow10(up), uint64(decimal.NarrowPow10(room))
	alwaysFits := IsTotal(c.from, c.to) && (up == 0 || precision <= decimal.MaxNarrowPrecision)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		in := args[0]
		values, ok := kernel.Digits(in, &scratch)
		if !ok || in.Encoding == vector.Constant || !alwaysFits && kernel.Magnitude(values, in.Nulls) >= limit {
			return exact(args, n, out)
		}
		if up == 0 {
			vector.Borrow(out, values)
			if out.Nulls = in.Nulls; out.Layout() == vector.Int128 {
				out.Encoding = vector.Narrow
			}
			return nil
		}
		results := kernel.BeginDigits(args, n, out)[:len(values)]
		for i, value := range values {
			results[i] = value * factor
		}
		return nil
	}
}

// rescale returns a kernel that multiplies what read gives by 10^up, for a decimal target.
func (c *caster) rescale(up int, read func(v *vector.Vector, row int) decimal.Int128) kernel.Func {
	return kernel.Decimals(func(args []*vector.Vector, row int) (decimal.Int128, error) {
		digits, ok := decimal.Rescale(read(args[0], row), up, decimal.HalfUp)
		if !ok || !digits.Fits(c.to.Precision()) {
			return digits, c.overflow(args[0], row)
		}
		return digits, nil
	})
}

func (c *caster) fromDecimal() kernel.Func {
	scale := c.from.Scale()
	switch c.to {
	case types.Double:
		return decimalToDouble(scale)
	case types.Float:
		return kernel.Strict(func(args []*vector.Vector, row int) (float32, error) {
			return args[0].Unscaled(row).Float32(scale), nil
		})
	}
	return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
		whole, _ := decimal.Rescale(args[0].Unscaled(row), -scale, decimal.Down)
		if c.checked && (!whole.FitsInt64() || !kernel.FitsInteger(int64(whole.Lo), c.to)) {
			return 0, c.overflow(args[0], row)
		}
		return int64(whole.Lo), nil
	})
}

func decimalToDouble(scale int) kernel.Func {
	var scratch []int64
	divisor := math.Pow10(scale)
	return kernel.Unary(func(in, out *vector.Vector) error {
		out.Reset(in.Len())
		out.MergeNulls(in)
		results := vector.Values[float64](out)
		// Within these limits both operands are exact, so the division rounds only once.
		if values, ok := kernel.Digits(in, &scratch); ok && scale <= 22 && kernel.Magnitude(values, in.Nulls) <= 1<<53 {
			for i, value := range values[:len(results)] {
				results[i] = float64(value) / divisor
			}
			return nil
		}
		return kernel.Each(out, func(row int) error {
			results[row] = in.Unscaled(row).Float64(scale)
			return nil
		})
	})
}
