package numeric

import (
	"fmt"
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(
		ofReal("sqrt", "Returns the square root.", "sqrt(2.25) => 1.5", math.Sqrt),
		ofReal("cbrt", "Returns the cube root.", "cbrt(27) => 3.0", math.Cbrt),
		ofReal("exp", "Returns e to the power x.", "exp(0) => 1.0", math.Exp),
		ofReal("expm1", "Returns exp(x) - 1, accurately for a small x.", "expm1(0) => 0.0", math.Expm1),
		ofReal("sin", "Returns the sine of an angle in radians.", "sin(0) => 0.0", math.Sin),
		ofReal("cos", "Returns the cosine of an angle in radians.", "cos(0) => 1.0", math.Cos),
		ofReal("tan", "Returns the tangent of an angle in radians.", "tan(0) => 0.0", math.Tan),
		ofReal("cot", "Returns 1 / tan(x).", "cot(0) => Infinity", func(x float64) float64 { return 1 / math.Tan(x) }),
		ofReal("sec", "Returns 1 / cos(x).", "sec(0) => 1.0", func(x float64) float64 { return 1 / math.Cos(x) }),
		ofReal("csc", "Returns 1 / sin(x).", "csc(0) => Infinity", func(x float64) float64 { return 1 / math.Sin(x) }),
		ofReal("asin", "Returns the angle whose sine is x.", "asin(2) => NaN", math.Asin),
		ofReal("acos", "Returns the angle whose cosine is x.", "acos(1) => 0.0", math.Acos),
		ofReal("atan", "Returns the angle whose tangent is x.", "atan(1) => 0.7853981633974483", math.Atan),
		ofReal("sinh", "Returns the hyperbolic sine.", "sinh(0) => 0.0", math.Sinh),
		ofReal("cosh", "Returns the hyperbolic cosine.", "cosh(0) => 1.0", math.Cosh),
		ofReal("tanh", "Returns the hyperbolic tangent.", "tanh(0) => 0.0", math.Tanh),
		ofReal("asinh", "Returns the inverse of sinh.", "asinh(0) => 0.0", math.Asinh),
		ofReal("acosh", "Returns the inverse of cosh.", "acosh(1) => 0.0", math.Acosh),
		ofReal("atanh", "Returns the inverse of tanh.", "atanh(1) => Infinity", math.Atanh),
		ofReal("degrees", "Converts radians to degrees.", "degrees(pi()) => 180.0",
			func(x float64) float64 { return x * (180 / math.Pi) }),
		ofReal("radians", "Converts degrees to radians.", "radians(180) => 3.141592653589793",
			func(x float64) float64 { return x * (math.Pi / 180) }),
		ofReal("rint", "Rounds to a whole number, and a half to the even one.", "rint(2.5) => 2.0", math.RoundToEven),
		logarithm("ln", "the natural logarithm", "ln(1) => 0.0", 0, math.Log),
		logarithm("log10", "the logarithm to the base 10", "log10(1000) => 3.0", 0, log10),
		logarithm("log2", "the logarithm to the base 2", "log2(8) => 3.0", 0,
			func(x float64) float64 { return math.Log(x) / math.Ln2 }),
		logarithm("log1p", "ln(1 + x), accurately for a small x", "log1p(0) => 0.0", -1, math.Log1p),
	)
	declare.Register(declare.Function{
		Sig: "log(x DOUBLE) DOUBLE\nlog(base DOUBLE, x DOUBLE) DOUBLE", Traits: declare.Safe,
		Doc:      "Returns a logarithm, by default the natural one, or NULL unless the arguments are positive.",
		Examples: "log(2, 8) => 3.0",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if len(call.Args) == 1 {
				return above(0, math.Log), nil
			}
			return kernel.Strict2(func(base, x float64) (float64, error) {
				return math.Log(x) / math.Log(base), kernel.NullUnless(!(base <= 0) && !(x <= 0))
			}), nil
		},
	}, declare.Function{
		Sig: "power(x DOUBLE, y DOUBLE) DOUBLE", Aliases: "pow", Traits: declare.Safe,
		Doc: "Returns x to the power y.", Examples: "power(2, 10) => 1024.0", Kernel: kernel.Pure2(power),
	}, declare.Function{
		Sig: "atan2(y DOUBLE, x DOUBLE) DOUBLE", Traits: declare.Safe,
		Doc: "Returns the angle between the x axis and the point (x, y).", Examples: "atan2(0, -1) => 3.141592653589793",
		Kernel: kernel.Pure2(func(y, x float64) float64 {
			return math.Atan2(vector.NormalizeFloat(y), vector.NormalizeFloat(x))
		}),
	}, declare.Function{
		Sig: "hypot(x DOUBLE, y DOUBLE) DOUBLE", Traits: declare.Safe,
		Doc: "Returns sqrt(x * x + y * y), without overflow on the way.", Examples: "hypot(3, 4) => 5.0",
		Kernel: kernel.Pure2(math.Hypot),
	}, declare.Function{
		Sig: "pi() DOUBLE", Traits: declare.Total, Doc: "Returns π.", Examples: "pi() => 3.141592653589793",
		Kernel: kernel.Always(vector.ConstantOf(types.Double, math.Pi)),
	}, declare.Function{
		Sig: "e() DOUBLE", Traits: declare.Total, Doc: "Returns Euler's number.", Examples: "e() => 2.718281828459045",
		Kernel: kernel.Always(vector.ConstantOf(types.Double, math.E)),
	}, declare.Function{
		Sig: "sign(x DOUBLE|YEAR_MONTH_INTERVAL|DAY_TIME_INTERVAL) DOUBLE", Aliases: "signum", Traits: declare.Safe,
		Doc: "Returns -1, 0 or 1 as x is negative, zero or positive.", Examples: "sign(-40) => -1.0",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			switch vector.LayoutOf(call.Args[0].Type) { //nolint:exhaustive // the third is DOUBLE's
			case vector.Int32:
				return kernel.Loop(signs[int32]), nil
			case vector.Int64:
				return kernel.Loop(signs[int64]), nil
			}
			return kernel.Loop(signs[float64]), nil
		},
	}, declare.Function{
		Sig: "isnan(x DOUBLE|FLOAT) BOOLEAN", Traits: declare.Total,
		Doc: "Tells whether x is NaN. NULL gives false.", Examples: "isnan(double('NaN')) => true",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Args[0].Type == types.Float {
				return kernel.Unary(markNaNs[float32]), nil
			}
			return kernel.Unary(markNaNs[float64]), nil
		},
	}, declare.Function{
		Sig: "nanvl(x DOUBLE|FLOAT, other DOUBLE|FLOAT) SAME", Traits: declare.Total,
		Doc: "Returns x, or other if x is NaN.", Examples: "nanvl(double('NaN'), 0) => 0.0",
		Result: declare.Unite,
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			out.Reset(0)
			for row := range n {
				out.AppendRow(args[vector.OneIf(isNaN(args[0], row))], row)
			}
			return nil
		},
	}, declare.Function{
		Sig: "factorial(n INT) BIGINT", Traits: declare.Safe,
		Doc: "Returns n!, or NULL unless n is from 0 to 20.", Examples: "factorial(5) => 120",
		Kernel: kernel.Strict1(func(n int32) (int64, error) {
			product := int64(1)
			for factor := range int64(min(n, 20)) {
				product *= factor + 1
			}
			return product, kernel.NullUnless(n >= 0 && n <= 20)
		}),
	}, declare.Function{
		Sig: "width_bucket(x DOUBLE, from DOUBLE, to DOUBLE, buckets BIGINT) BIGINT\n" +
			"width_bucket(x YEAR_MONTH_INTERVAL, from YEAR_MONTH_INTERVAL, to YEAR_MONTH_INTERVAL, buckets BIGINT) BIGINT\n" +
			"width_bucket(x DAY_TIME_INTERVAL, from DAY_TIME_INTERVAL, to DAY_TIME_INTERVAL, buckets BIGINT) BIGINT",
		Doc:      "Returns the bucket of x, from 1, when a range is cut into equal ones; 0 before it, and buckets + 1 after.",
		Examples: "width_bucket(5.3, 0, 10, 5) => 3", Traits: declare.Safe, Kernel: kernel.Strict(widthBucket),
	})
}

func ofReal(name, doc, examples string, f func(float64) float64) declare.Function {
	return declare.Function{
		Sig: name + "(x DOUBLE) DOUBLE", Doc: doc, Examples: examples, Traits: declare.Safe, Kernel: kernel.Pure1(f),
	}
}

func logarithm(name, what, examples string, asymptote float64, f func(float64) float64) declare.Function {
	declared := ofReal(name, fmt.Sprintf("Returns %s, or NULL unless x is above %g.", what, asymptote), examples, f)
	declared.Kernel = above(asymptote, f)
	return declared
}

// above returns a kernel that gives NULL for any value up to an asymptote.
func above(asymptote float64, f func(float64) float64) kernel.Func {
	return kernel.Unary(func(in, out *vector.Vector) error {
		out.Reset(in.Len())
		out.MergeNulls(in)
		results := vector.Values[float64](out)
		for row, x := range vector.Values[float64](in) {
			results[row] = f(x)
			if x <= asymptote {
				out.SetNull(row)
			}
		}
		return nil
	})
}

// signs keeps NaN, and both zeros.
func signs[T int32 | int64 | float64](values []T, results []float64) {
	for i, value := range values {
		x := float64(value)
		if math.Abs(x) > 0 {
			x = math.Copysign(1, x)
		}
		results[i] = x
	}
}

func markNaNs[T vector.Floating](in, out *vector.Vector) error {
	out.Reset(in.Len())
	results := vector.Values[bool](out)
	for row, x := range vector.Values[T](in) {
		results[row] = math.IsNaN(float64(x)) && !in.IsNull(row)
	}
	return nil
}

// log10 is exact for powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	whole := math.RoundToEven(result)
	if math.Abs(result-whole) < 1e-9 && math.Abs(whole) <= 22 && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

// power follows Java where that differs from IEEE 754, and rounds powers of ten correctly.
func power(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case math.Abs(x) == 1 && (math.IsNaN(y) || math.IsInf(y, 0)):
		return math.NaN()
	case x == 10 && y == math.Trunc(y) && math.Abs(y) <= 22:
		return math.Pow10(int(y))
	}
	return pow(x, y)
}

// pow gives what math.Pow does. That keeps exponents apart while it multiplies, which is slow, and is needed only for a
// result near the ends of the range.
func pow(x, y float64) float64 {
	size := math.Abs(y)
	if isUsual := x > 0 && x <= math.MaxFloat64 && size < 1<<31 && size != 0.5; !isUsual {
		return math.Pow(x, y)
	}
	whole := math.Floor(size)
	if size-whole > 0.5 {
		whole++
	}
	log := math.Log(x)
	switch {
	case y*log < -760:
		return 0
	case y*log > 720:
		return math.Inf(1)
	case math.Abs(y*log) > 300:
		return math.Pow(x, y)
	}
	result := 1.0
	if size != whole {
		result = math.Exp((size - whole) * log)
	}
	for n := uint32(whole); n != 0; n >>= 1 {
		result *= [2]float64{1, x}[n&1]
		x *= x
	}
	if y < 0 {
		return 1 / result
	}
	return result
}

func isNaN(v *vector.Vector, row int) bool { return !v.IsNull(row) && math.IsNaN(v.Floating(row)) }

func asFloat(v *vector.Vector, row int) float64 {
	if v.Type.IsFloating() {
		return v.Floating(row)
	}
	return float64(v.Integer(row))
}

func widthBucket(args []*vector.Vector, row int) (int64, error) {
	x, from, to, buckets := asFloat(args[0], row), asFloat(args[1], row), asFloat(args[2], row), args[3].Integer(row)
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case buckets <= 0 || buckets == math.MaxInt64 || math.IsNaN(x) || !(from < to) || math.IsInf(max(-from, to), 0):
		return 0, kernel.ErrNull
	case x < from:
		return 0, nil
	case x >= to:
		return buckets + 1, nil
	}
	return cast.Saturate(float64(buckets)*(x-from)/(to-from)) + 1, nil
}
