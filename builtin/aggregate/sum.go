package aggregate

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Sum and Avg are sum and avg.
var (
	Sum = adding("sum", false, false, "Adds the values that are not NULL; NULL if there are none.",
		over("sum(x)", "1, NULL, 2", "3"))
	Avg = adding("avg", true, false, "Returns the mean of the values that are not NULL; NULL if there are none.",
		over("avg(x)", "1, NULL, 2", "1.5"), "mean")
)

var (
	trySum = adding("try_sum", false, true, "Is sum, with NULL in place of an overflow.",
		over("try_sum(x)", "9223372036854775807L, 1L", "NULL"))
	tryAvg = adding("try_avg", true, true, "Is avg, with NULL in place of an overflow.",
		over("try_avg(x)", "1, 2", "1.5"))
)

const (
	sumExtraDigits  = 10
	meanExtraDigits = 4
)

func adding(name string, mean, try bool, doc string, example builtin.Example, aliases ...string) *builtin.Function {
	return &builtin.Function{
		Name: name, Aliases: aliases, Kind: builtin.Aggregate, Sig: name + "(x NUMERIC | INTERVAL)", Doc: doc,
		Examples: []builtin.Example{example}, TakesNarrow: true,
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			if err := checkCount(call, 1, 1); err != nil {
				return nil, types.Null, err
			}
			param, result, ok := addingTypes(call.Args[0].Type, mean)
			if !ok {
				return nil, result, errArgumentType.Errorf("%s takes a number or an interval, not %s", name, param)
			}
			return []types.Type{param}, result, nil
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			if call.Result == types.Double {
				return &floatSum{arena: arena, mean: mean}, nil
			}
			return &exactSum{arena: arena, call: call, mean: mean, try: try, narrow: vector.NewIn(arena, wideSum)}, nil
		},
	}
}

func addingTypes(t types.Type, mean bool) (param, result types.Type, ok bool) {
	bounded := func(digits, scale int) types.Type {
		return types.Decimal(min(t.Precision()+digits, types.MaxPrecision), min(t.Scale()+scale, types.MaxPrecision))
	}
	switch kind := t.Kind(); {
	case kind == types.KindDecimal && mean:
		return t, bounded(meanExtraDigits, meanExtraDigits), true
	case kind == types.KindDecimal:
		return t, bounded(sumExtraDigits, 0), true
	case t.IsInteger() && !mean:
		return t, types.BigInt, true
	case t.IsNumeric() || kind == types.KindString || kind == types.KindNull || kind == types.KindTimestamp:
		return types.Double, types.Double, true
	case kind == types.KindYearMonthInterval && mean:
		return t, types.Interval(types.Year, types.Month), true
	case kind == types.KindDayTimeInterval && mean:
		return t, types.Interval(types.Day, types.Second), true
	}
	return t, t, t.Kind() == types.KindYearMonthInterval || t.Kind() == types.KindDayTimeInterval
}

// withCount is the state of a mean whose sum has the given type.
func withCount(sum types.Type) types.Type {
	return types.Struct(types.Field{Name: "sum", Type: sum}, types.Field{Name: "count", Type: types.BigInt})
}
