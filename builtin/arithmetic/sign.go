package arithmetic

import (
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

const signed = "NUMERIC|YEAR_MONTH_INTERVAL|DAY_TIME_INTERVAL"

func init() {
	declare.Register(declare.Function{
		Sig: "negative(x " + signed + "|INTERVAL) SAME", Traits: declare.Strict,
		Doc: "Returns -x.", Examples: "negative(1.5) => -1.5",
		Compile: func(call *builtin.Call) (kernel.Func, error) { return negation(call, true), nil },
	}, declare.Function{
		Sig: "positive(x " + signed + "|INTERVAL) SAME", Traits: declare.Safe | declare.TakesNarrow,
		Doc: "Returns +x.", Examples: "positive(-1) => -1", Kernel: kernel.Identity,
	}, declare.Function{
		Sig: "abs(x " + signed + ") SAME", Traits: declare.Strict,
		Doc: "Returns x without its sign.", Examples: "abs(-1.5) => 1.5",
		Compile: func(call *builtin.Call) (kernel.Func, error) { return negation(call, false), nil },
	})
}

// negation negates every value, or only the negative ones.
func negation(call *builtin.Call, always bool) kernel.Func {
	//exhaustive:ignore the signature admits only numbers and intervals
	switch vector.LayoutOf(call.Result) {
	case vector.Int8:
		return negateIntegers[int8](call, always)
	case vector.Int16:
		return negateIntegers[int16](call, always)
	case vector.Int32:
		return negateIntegers[int32](call, always)
	case vector.Int64:
		return negateIntegers[int64](call, always)
	case vector.Float32:
		return negateFloats[float32](always)
	case vector.Float64:
		return negateFloats[float64](always)
	case vector.Intervals:
		return kernel.Pure1(func(v vector.Interval) vector.Interval {
			return vector.Interval{Months: -v.Months, Days: -v.Days, Micros: -v.Micros}
		})
	}
	if always {
		return kernel.Pure1(decimal.Int128.Neg)
	}
	return kernel.Pure1(decimal.Int128.Abs)
}

func negateIntegers[T vector.Integer](call *builtin.Call, always bool) kernel.Func {
	return kernel.Strict1(func(x T) (T, error) {
		switch {
		case !always && x >= 0:
			return x, nil
		case x != 0 && x == -x && coerce.IsInterval(call.Result):
			return x, kernel.IntervalOverflow.Errorf("the least %s has no opposite", call.Result)
		case x != 0 && x == -x && call.ANSI:
			return x, kernel.ArithmeticOverflow.Errorf("the least %s has no opposite", call.Result)
		}
		return -x, nil
	})
}

func negateFloats[T vector.Floating](always bool) kernel.Func {
	if always {
		return kernel.Pure1(func(x T) T { return -x })
	}
	return kernel.Pure1(func(x T) T { return T(math.Abs(float64(x))) })
}
