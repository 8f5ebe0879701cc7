package arithmetic

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/types"
)

func hasTimeOfDay(call *builtin.Call) bool {
	return coerce.IsTime(call.Args[0].Type) || coerce.IsTime(call.Args[1].Type)
}

// resolveTimeOfDay types a TIME that is moved by an interval, and the difference of two.
func (op operator) resolveTimeOfDay(call *builtin.Call) ([]types.Type, types.Type, error) {
	params := []types.Type{call.Args[0].Type, call.Args[1].Type}
	at := 0
	if !coerce.IsTime(params[0]) {
		at = 1
	}
	clock, other := params[at], &params[1-at]
	if op == add && *other == types.Null {
		*other = anyDayTime
	}
	switch {
	case other.Kind() == types.KindDayTimeInterval && (op == add || op == subtract && at == 0):
		if _, last := other.Units(); last == types.Second {
			clock = coerce.AnyTime
		}
		return params, clock, nil
	case op != subtract || isInterval(*other):
		return nil, types.Null, differentTypes(call)
	case *other == types.Null || other.Kind() == types.KindString && call.ANSI:
		*other = clock
	case coerce.IsDatetime(*other):
		return nil, types.Null, declare.WrongType(call, 1-at, "TIME")
	case !coerce.IsTime(*other):
		return nil, types.Null, differentTypes(call)
	}
	return params, types.Interval(types.Hour, types.Second), nil
}

func (op operator) timeOfDayKernel(result types.Type, m mode) kernel.Func {
	if !coerce.IsTime(result) {
		return kernel.Pure2(func(a, b int64) int64 { return a - b })
	}
	return kernel.Strict2(func(a, b int64) (int64, error) {
		moved, ok := applyToIntegers(op, a, b)
		if !ok || !calendar.IsTimeOfDay(moved) {
			return 0, m.times.Errorf(kernel.DatetimeOverflow, "a TIME cannot be moved past midnight")
		}
		return calendar.TruncateTime(moved, result.Precision()), nil
	})
}
