package numeric

import (
	"math"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		rounding("round", "a half away from zero", "round(2.5) => 3\nround(1250, -2) => 1300", decimal.HalfUp),
		rounding("bround", "a half to the even neighbour", "bround(2.5) => 2", decimal.HalfEven),
		directed("ceil", "ceiling", "up", "ceil(-1.5D) => -1\nceil(3.141, 2) => 3.15", decimal.Ceiling, ceilings),
		directed("floor", "", "down", "floor(-1.5D) => -2\nfloor(3.149, 2) => 3.14", decimal.Floor, floors),
	)
}

// scaleOf returns the second argument, limited to a range beyond which nothing changes.
func scaleOf(call *builtin.Call) int {
	scale, _ := declare.Integer(call, 1)
	return int(min(max(scale, -400), 400))
}

func rounding(name, how, examples string, mode decimal.Rounding) declare.Function {
	return declare.Function{
		Sig: name + "(x NUMERIC, scale CONSTANT INT = 0) SAME", Examples: examples, Traits: declare.Strict,
		Doc: "Rounds to scale digits after the point, and " + how + ". A negative scale rounds before the point.",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if params[0].Kind() == types.KindDecimal {
				return roundedType(params[0], scaleOf(call)), nil
			}
			return params[0], nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			switch scale := scaleOf(call); {
			case declare.Constant(call, 1, types.Int) == nil:
				return kernel.AllNull, nil
			case call.Result == types.Double:
				return roundDoubles(scale, mode), nil
			case call.Result == types.Float:
				return kernel.Pure1(func(x float32) float32 { return float32(roundFloat(float64(x), scale, mode)) }), nil
			case call.Result.IsInteger():
				return roundIntegers(call, scale, mode), nil
			}
			return roundDecimals(call, mode), nil
		},
	}
}

func directed(
	name, alias, way, examples string, mode decimal.Rounding, whole func([]float64, []int64),
) declare.Function {
	return declare.Function{
		Sig:     name + "(x DOUBLE|DECIMAL|BIGINT) BIGINT or DECIMAL\n" + name + "(x DECIMAL, scale INT) DECIMAL",
		Aliases: alias, Examples: examples, Traits: declare.Strict,
		Doc: "Rounds " + way + ", to a whole number or to a constant number of digits after the point.",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if len(params) == 2 && (call.Args[1].Type != types.Int || declare.Constant(call, 1, types.Int) == nil) {
				return types.Null, types.ErrorClass("NON_FOLDABLE_ARGUMENT").Errorf("the scale of %s must be an INT constant", name)
			}
			switch t := params[0]; {
			case t.Kind() != types.KindDecimal:
				return types.BigInt, nil
			case len(params) == 1 && t.Scale() == 0:
				return t, nil
			}
			return roundedType(params[0], scaleOf(call)), nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			switch call.Args[0].Type {
			case types.BigInt:
				return kernel.Identity, nil
			case types.Double:
				return kernel.Loop(whole), nil
			}
			return roundDecimals(call, mode), nil
		},
	}
}

func ceilings(values []float64, results []int64) {
	for i, x := range values {
		results[i] = cast.Saturate(math.Ceil(x))
	}
}

func floors(values []float64, results []int64) {
	for i, x := range values {
		results[i] = cast.Saturate(math.Floor(x))
	}
}

func roundedType(t types.Type, scale int) types.Type {
	whole := max(t.Precision()-t.Scale(), -scale) + 1
	scale = min(max(scale, 0), t.Scale())
	return types.Decimal(min(whole+scale, types.MaxPrecision), scale)
}

// roundDigits rounds digits that have the scale from, and returns them with the scale to, or 0 if that is negative.
func roundDigits(digits decimal.Int128, from, to int, mode decimal.Rounding) (decimal.Int128, bool) {
	digits, _ = decimal.Rescale(digits, min(to-from, 0), mode)
	return decimal.Rescale(digits, max(-to, 0), mode)
}

func roundDecimals(call *builtin.Call, mode decimal.Rounding) kernel.Func {
	from, to := call.Args[0].Type.Scale(), scaleOf(call)
	exact := kernel.Decimals(func(args []*vector.Vector, row int) (decimal.Int128, error) {
		digits, ok := roundDigits(args[0].Unscaled(row), from, to, mode)
		if !ok {
			return digits, kernel.OutOfRange.Errorf("the result of %s has more than 38 digits", call.Function.Name)
		}
		return digits, nil
	})
	if mode != decimal.HalfUp || to < 0 || to >= from || from-to > decimal.MaxNarrowPrecision {
		return exact
	}
	var scratch []int64
	unit := decimal.NarrowPow10(from - to)
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		values, ok := kernel.Digits(args[0], &scratch)
		if !ok || len(values) < n {
			return exact(args, n, out)
		}
		results := kernel.BeginDigits(args, n, out)
		for i, value := range values[:len(results)] {
			rest := value % unit
			results[i] = value/unit + int64(vector.OneIf(2*rest >= unit)-vector.OneIf(2*rest <= -unit))
		}
		return nil
	}
}

func roundIntegers(call *builtin.Call, scale int, mode decimal.Rounding) kernel.Func {
	return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
		digits, _ := roundDigits(args[0].Unscaled(row), 0, scale, mode)
		if call.ANSI && (!digits.FitsInt64() || !kernel.FitsInteger(int64(digits.Lo), call.Result)) {
			return 0, kernel.ArithmeticOverflow.Errorf("%s does not fit the type %s", digits.Append(nil, 0), call.Result)
		}
		return int64(digits.Lo), nil
	})
}

// roundDoubles leaves to roundFloat only the values that are large or near a tie.
func roundDoubles(scale int, mode decimal.Rounding) kernel.Func {
	if scale < 0 || scale > 22 {
		return kernel.Pure1(func(x float64) float64 { return roundFloat(x, scale, mode) })
	}
	factor := math.Pow10(scale)
	return kernel.Loop(func(values, results []float64) {
		for i, x := range values {
			if nearest, ok := decimal.Nearest(x * factor); ok {
				results[i] = float64(nearest) / factor
			} else {
				results[i] = roundFloat(x, scale, mode)
			}
		}
	})
}

// roundFloat rounds the shortest decimal form of x, not its exact value. The mode is HalfUp or HalfEven.
func roundFloat(x float64, scale int, mode decimal.Rounding) float64 {
	if scale >= 0 && scale <= 22 {
		if nearest, ok := decimal.Nearest(x * math.Pow10(scale)); ok {
			return float64(nearest) / math.Pow10(scale)
		}
	}
	var buffer [64]byte
	digits, has, err := decimal.ParseExact(strconv.AppendFloat(buffer[:0], x, 'e', -1, 64))
	if err != nil || has <= scale {
		return vector.NormalizeFloat(x)
	}
	digits, _ = decimal.Rescale(digits, scale-has, mode)
	x, _ = cast.ParseFloat(strconv.AppendInt(append(digits.Append(buffer[:0], 0), 'e'), int64(-scale), 10), 64)
	return x
}
