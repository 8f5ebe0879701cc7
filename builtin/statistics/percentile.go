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
		NewAccumulator: percentiles{value: 0, fraction: 1, read: func(s *ranking, p float64, out *vector.Vector) {
			out.AppendRow(s.values, s.reaching(p))
		}}.start,
	},
		withinGroup("percentile_cont", "Is percentile, in the given order.", "7.5", interpolate),
		withinGroup("percentile_disc", "Returns the first value at or past a fraction p of the rows.", "10.0",
			func(s *ranking, p float64, out *vector.Vector) { appendNumber(out, asDouble(s.values, s.reaching(p))) }),
	)
}

func withinGroup(name, doc, example string, read func(*ranking, float64, *vector.Vector)) declare.Function {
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
	read            func(s *ranking, p float64, out *vector.Vector)
}

func (p percentiles) start(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	a := &percentileBag{percentiles: p, wanted: []float64{0.5}, descending: p.value > 0 && isTrue(call, p.value+1)}
	if p.fraction < len(call.Args) {
		a.wanted = fractionsOf(call.Args[p.fraction].Constant)
	}
	var s sample
	r := ranking{find: s.find}
	a.bag = newBag(call, arena, func(b *bag, entries []int32, out *vector.Vector) error {
		s.load(b, entries)
		r.values, r.size = s.values, s.size
		a.appendResult(&r, out)
		return nil
	}, p.value).tallying()
	if p.weighted && len(call.Args) == 3 {
		a.weight = 2
	}
	a.mayRepeat = true
	a.chosen = vector.NewIn(arena, a.values().Type)
	return a, nil
}

// percentileBag is the accumulator of all percentiles.
type percentileBag struct {
	*bag
	percentiles
	wanted     []float64
	descending bool
	// chosen has the values at some places of a sorted group.
	chosen *vector.Vector
	places []int64
}

func (a *percentileBag) appendResult(r *ranking, out *vector.Vector) {
	if r.size == 0 || len(a.wanted) == 0 {
		out.AppendNulls(1)
		return
	}
	if out.Type.IsNested() {
		beginArray(out, len(a.wanted))
		out = out.Children[0]
	}
	r.descending = a.descending
	for _, fraction := range a.wanted {
		a.read(r, fraction, out)
	}
}

// FinalOfSorted keeps the values at every place that a fraction may read.
func (a *percentileBag) FinalOfSorted(rows int64, next func() (*vector.Vector, []int64), out *vector.Vector) {
	r := ranking{values: a.chosen, size: rows, descending: a.descending, find: func(place int64) int {
		at, _ := slices.BinarySearch(a.places, place)
		return at
	}}
	a.places = a.places[:0]
	for _, p := range a.wanted {
		_, below, above := r.around(p)
		a.places = append(a.places, r.place(below+1), r.place(above+1), r.place(r.rowsReaching(p)))
	}
	slices.Sort(a.places)
	a.chosen.Reset(0)
	for passed := int64(0); a.chosen.Len() < len(a.places); {
		values, counts := next()
		if len(counts) == 0 { // the caller knows why
			out.AppendNulls(1)
			return
		}
		for row, count := range counts {
			passed += count
			for a.chosen.Len() < len(a.places) && a.places[a.chosen.Len()] <= passed {
				a.chosen.AppendRow(values, row)
			}
		}
	}
	a.appendResult(&r, out)
}

// ranking is the rows of a group in order.
type ranking struct {
	values     *vector.Vector
	size       int64
	descending bool
	// find returns the position among the values of the row at a place, counted from 1 in ascending order.
	find func(place int64) int
}

// place returns where the n-th row, from 1, is in ascending order.
func (s *ranking) place(n float64) int64 {
	place := min(max(int64(n), 1), s.size)
	if s.descending {
		return s.size + 1 - place
	}
	return place
}

func (s *ranking) nth(n float64) int { return s.find(s.place(n)) }

func (s *ranking) rowsReaching(p float64) float64 { return math.Ceil(p * float64(s.size)) }

func (s *ranking) reaching(p float64) int { return s.nth(s.rowsReaching(p)) }

// around returns where a fraction lies among the rows, from 0, and the rows on either side.
func (s *ranking) around(p float64) (position, below, above float64) {
	position = p * (float64(s.size) - 1)
	return position, math.Floor(position), math.Ceil(position)
}

func interpolate(s *ranking, p float64, out *vector.Vector) {
	position, below, above := s.around(p)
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
