package statistics

import (
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const (
	measure   = "NUMERIC|YEAR_MONTH_INTERVAL|DAY_TIME_INTERVAL"
	anyPoint  = measure + "|DATE|TIMESTAMP|TIMESTAMP_NTZ"
	fractions = "CONSTANT DOUBLE|ARRAY<DOUBLE>"
)

func init() {
	declare.Register(declare.Function{
		Sig: "median(x " + measure + ") DOUBLE or an interval", Traits: declare.Total,
		Doc: "Returns the middle value, or the mean of the two.", Examples: declare.Over("median(x)", "1, 2, 4, 9", "3.0"),
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			return interpolatedType(params[0]), nil
		},
		NewAccumulator: percentiles{value: 0, fraction: 1, read: interpolate}.start,
	}, declare.Function{
		Sig:      "percentile(x " + measure + ", p " + fractions + "[, frequency INTEGRAL]) DOUBLE or an interval, or an array",
		Doc:      "Returns the value at a fraction p of the way through the sorted values, interpolating between two.",
		Examples: declare.Over("percentile(x, array(0.25, 1))", "0, 10", "[2.5, 10.0]"),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			return oneOrMany(call, params, 1, interpolatedType(params[0]))
		},
		NewAccumulator: percentiles{value: 0, fraction: 1, weighted: true, read: interpolate}.start,
	}, declare.Function{
		Sig:     "percentile_approx(x " + anyPoint + ", p " + fractions + "[, accuracy CONSTANT INTEGRAL]) the type of x, or an array",
		Aliases: "approx_percentile", Traits: declare.Total,
		Doc:      "Returns the least value that a fraction p of the values do not exceed. It is exact at any accuracy.",
		Examples: declare.Over("percentile_approx(x, 0.5)", "1, 2, 4, 9", "2"),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if accuracy, _ := declare.Integer(call, 2); len(params) == 3 && (accuracy < 1 || accuracy > math.MaxInt32) {
				return types.Null, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "the accuracy must be a positive INT")
			}
			return oneOrMany(call, params, 1, params[0])
		},
		NewAccumulator: percentiles{value: 0, fraction: 1, read: func(s *sample, p float64, out *vector.Vector) {
			out.AppendRow(s.values, s.reaching(p))
		}}.start,
	},
		withinGroup("percentile_cont", "Is percentile, in the given order.", "7.5", interpolate),
		withinGroup("percentile_disc", "Returns the first value at or past a fraction p of the rows.", "10.0",
			func(s *sample, p float64, out *vector.Vector) { appendNumber(out, asDouble(s.values, s.reaching(p))) }),
	)
}

func withinGroup(name, doc, example string, read func(*sample, float64, *vector.Vector)) declare.Function {
	return declare.Function{
		Sig: name + "(p DOUBLE) WITHIN GROUP (ORDER BY x " + measure + ")", Traits: declare.Total, Doc: doc,
		Examples: declare.Over(name+"(0.25) WITHIN GROUP (ORDER BY x DESC)", "0, 10", example),
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			params := argumentTypes(call)
			switch {
			case len(params) != 1+keyWidth:
				return nil, types.Null, declare.WrongCount(call)
			case params[1] == types.String || params[1] == types.Null:
				params[1] = types.Double
			case !params[1].IsNumeric() && !coerce.IsInterval(params[1]):
				return nil, types.Null, declare.WrongType(call, 1, measure)
			}
			if params[0] = types.Double; call.Args[0].Type.IsNested() {
				params[0] = types.Array(types.Double)
			}
			result, err := oneOrMany(call, params, 0, interpolatedType(params[1]))
			return params, result, err
		},
		NewAccumulator: percentiles{value: 1, fraction: 0, read: read}.start,
	}
}

func interpolatedType(t types.Type) types.Type {
	//exhaustive:ignore the signature admits only numbers and intervals
	switch t.Kind() {
	case types.KindYearMonthInterval:
		return types.Interval(types.Year, types.Month)
	case types.KindDayTimeInterval:
		return types.Interval(types.Day, types.Second)
	}
	return types.Double
}

// oneOrMany checks the fractions at a position, and returns t, or an array of it if they are an array.
func oneOrMany(call *builtin.Call, params []types.Type, position int, t types.Type) (types.Type, error) {
	wanted := declare.Constant(call, position, params[position])
	switch {
	case call.Args[position].Constant == nil:
		return t, declare.Mismatch(call, "NON_FOLDABLE_INPUT", "the fraction must be a constant")
	case wanted == nil:
		return t, declare.Mismatch(call, "UNEXPECTED_NULL", "the fraction cannot be NULL")
	case slices.ContainsFunc(fractionsOf(wanted), func(p float64) bool { return !(p >= 0 && p <= 1) }):
		return t, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "the fraction must be from 0 to 1")
	case wanted.Type.IsNested():
		return types.Array(t), nil
	}
	return t, nil
}

// fractionsOf reads a NULL element as 0, as Spark does.
func fractionsOf(constant *vector.Vector) (all []float64) {
	if !constant.Type.IsNested() {
		return []float64{constant.Floating(0)}
	}
	for at, to := kernel.Range(constant, 0); at < to; at++ {
		if all = append(all, 0); !constant.Children[0].IsNull(at) {
			all[len(all)-1] = constant.Children[0].Floating(at)
		}
	}
	return all
}

// percentiles says where a function has its arguments, and how it appends the result for one fraction.
type percentiles struct {
	value, fraction int
	weighted        bool
	read            func(s *sample, p float64, out *vector.Vector)
}

func (p percentiles) start(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	wanted := []float64{0.5}
	if p.fraction < len(call.Args) {
		wanted = fractionsOf(call.Args[p.fraction].Constant)
	}
	descending := p.value > 0 && isTrue(call, p.value+1)
	var s sample
	b := newBag(call, arena, func(b *bag, entries []int32, out *vector.Vector) error {
		if len(entries) == 0 || len(wanted) == 0 {
			return kernel.ErrNull
		}
		if s.load(b, entries, descending); out.Type.IsNested() {
			beginArray(out, len(wanted))
			out = out.Children[0]
		}
		for _, fraction := range wanted {
			p.read(&s, fraction, out)
		}
		return nil
	}, p.value)
	if p.weighted && len(call.Args) == 3 {
		b.weight = 2
	}
	b.mayRepeat = true
	return b.tallying(), nil
}

func (s *sample) reaching(p float64) int { return s.nth(math.Ceil(p * float64(s.size))) }

func interpolate(s *sample, p float64, out *vector.Vector) {
	position := p * (float64(s.size) - 1)
	below, above := math.Floor(position), math.Ceil(position)
	low, high := asDouble(s.values, s.nth(below+1)), asDouble(s.values, s.nth(above+1))
	if low != high && below != above {
		low = float64((above-position)*low) + float64((position-below)*high)
	}
	appendNumber(out, low)
}

func asDouble(v *vector.Vector, row int) float64 {
	if v.Type.IsFloating() {
		return v.Floating(row)
	} else if v.Type.Kind() == types.KindDecimal {
		return v.Unscaled(row).Float64(v.Type.Scale())
	}
	return float64(v.Integer(row))
}

// appendNumber is the reverse of asDouble.
func appendNumber(out *vector.Vector, value float64) {
	//exhaustive:ignore the signature admits only numbers and intervals
	switch row := out.Grow(1); out.Type.Kind() {
	case types.KindDouble:
		vector.Values[float64](out)[row] = value
	case types.KindFloat:
		vector.Values[float32](out)[row] = float32(value)
	case types.KindDecimal:
		digits, _ := decimal.FromFloat(value, out.Type.Scale(), decimal.HalfUp)
		kernel.SetDecimal(out, row, digits)
	default:
		kernel.SetInteger(out, row, cast.Saturate(value))
	}
}
