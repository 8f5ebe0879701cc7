package arithmetic

import (
	"slices"
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

var (
	anyYearMonth = types.Interval(types.Year, types.Month)
	anyDayTime   = types.Interval(types.Day, types.Second)
	wholeDays    = types.Interval(types.Day, types.Day)
)

func isInterval(t types.Type) bool { return coerce.IsInterval(t) || t == types.CalendarInterval }

func isTime(t types.Type) bool { return isInterval(t) || coerce.IsDatetime(t) }

// turns reports whether the operands of an operator that commutes are to be swapped, to put first the date or
// timestamp of a sum, or the interval of a product.
func (op operator) turns(a, b types.Type) bool {
	if op == add {
		return !coerce.IsDatetime(a) && coerce.IsDatetime(b) || isInterval(a) && !isInterval(b)
	}
	return op == multiply && !isInterval(a)
}

func (op operator) resolveTimes(call *builtin.Call) ([]types.Type, types.Type, error) {
	a, b := call.Args[0].Type, call.Args[1].Type
	turned := op.turns(a, b)
	if turned {
		a, b = b, a
	}
	var params []types.Type
	var result types.Type
	switch {
	case op == subtract && !call.ANSI && mixesTextAndTime(a, b):
	case op <= subtract:
		params, result = op.resolveShift(a, b)
	case op == quotient && coerce.IsInterval(a) && a.Kind() == b.Kind():
		params, result = []types.Type{a, b}, types.BigInt
	case op <= divide && isInterval(a) && (b.IsNumeric() || b == types.String || b == types.Null):
		if !b.IsNumeric() || a == types.CalendarInterval {
			b = types.Double
		}
		params, result = []types.Type{a, b}, a
		if a.Kind() == types.KindYearMonthInterval {
			result = anyYearMonth
		} else if a.Kind() == types.KindDayTimeInterval {
			result = anyDayTime
		}
	}
	if params == nil {
		return nil, result, differentTypes(call)
	} else if turned {
		slices.Reverse(params)
	}
	return params, result, nil
}

// mixesTextAndTime reports whether a difference is one that Spark takes only in ANSI mode.
func mixesTextAndTime(a, b types.Type) bool {
	return coerce.IsDatetime(a) && b == types.String || a == types.String && coerce.IsTimestamp(b)
}

// resolveShift returns nil if a sum or difference does not take the types.
func (op operator) resolveShift(a, b types.Type) (params []types.Type, result types.Type) {
	pair := func(a, b types.Type) []types.Type { return []types.Type{a, b} }
	isPoint := func(t types.Type) bool { return coerce.IsDatetime(t) || t == types.String || t == types.Null }
	switch {
	case isInterval(a) && (a.Kind() == b.Kind() || b == types.Null) || a == types.Null && isInterval(b):
		common, _ := coerce.Rules{}.Tightest(a, b)
		return pair(common, common), common
	case a == types.Date && b.IsInteger() && b != types.BigInt:
		return pair(a, types.Int), a
	case op == add && coerce.IsDatetime(a) && b == types.Null:
		return op.resolveShift(a, anyDayTime)
	case a == types.Date && b.Kind() == types.KindDayTimeInterval && b != wholeDays:
		return pair(types.Timestamp, b), types.Timestamp
	case coerce.IsDatetime(a) && isInterval(b):
		return pair(a, b), a
	case a == types.String && isInterval(b) && b.Kind() != types.KindYearMonthInterval:
		return pair(types.Timestamp, b), a
	case op != subtract || !isPoint(a) || !isPoint(b):
		return nil, types.Null
	case a == types.TimestampNTZ || b == types.TimestampNTZ:
		return pair(types.TimestampNTZ, types.TimestampNTZ), anyDayTime
	case a == types.Timestamp || b == types.Timestamp:
		return pair(types.Timestamp, types.Timestamp), anyDayTime
	}
	return pair(types.Date, types.Date), wholeDays
}

func (op operator) compileTimes(call *builtin.Call, m mode) (kernel.Func, error) {
	a, b, result := call.Args[0].Type, call.Args[1].Type, call.Result
	turned := op.turns(a, b)
	if turned {
		a, b = b, a
	}
	zone := calendar.NewZone(time.UTC)
	if a == types.Timestamp {
		zone = calendar.NewZone(call.Zone)
	}
	var k kernel.Func
	switch {
	case isInterval(a):
		k = op.intervalKernel(a, b, m)
	case b == types.Int:
		k = integerKernel[int32](op, m, kernel.ArithmeticOverflow)
	case b == types.Date:
		k = kernel.Strict2(func(a, b int32) (int64, error) {
			return checked(m.times)(calendar.MulAdd(int64(a)-int64(b), calendar.Day, 0))
		})
	case coerce.IsTimestamp(b):
		k = kernel.Strict2(func(a, b int64) (int64, error) {
			return checked(m.times)(applyToIntegers(subtract, zone.Wall(a), zone.Wall(b)))
		})
	case a == types.Date:
		k = op.shiftDate(m)
	default:
		k = kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return checked(m.times)(op.step(args[1], row).AddTo(args[0].Integer(row), zone))
		})
	}
	if turned {
		k = kernel.Swapped(k)
	}
	if result != types.String {
		return k, nil
	}
	toText, err := cast.Compile(call.Env, a, result, cast.Default)
	return kernel.Then(k, a, toText), err
}

func checked(raise kernel.Raise) func(value int64, ok bool) (int64, error) {
	return func(value int64, ok bool) (int64, error) {
		if !ok {
			return 0, raise.Errorf(kernel.DatetimeOverflow, "the result is beyond the range of dates and timestamps")
		}
		return value, nil
	}
}

// step returns a row of any kind of interval as what is to be added.
func (op operator) step(v *vector.Vector, row int) calendar.Interval {
	step := kernel.Step(v, row)
	if op == subtract {
		return calendar.Interval{Months: -step.Months, Days: -step.Days, Micros: -step.Micros}
	}
	return step
}

func (op operator) shiftDate(m mode) kernel.Func {
	return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
		step := op.step(args[1], row)
		if step.Micros != 0 && !m.wraps {
			return 0, m.times.Errorf("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
				"a date cannot be moved by hours, minutes or seconds; cast it to a timestamp")
		}
		date, ok := int32(args[0].Integer(row)), true
		if step.Months != 0 {
			date, ok = calendar.AddMonths(date, step.Months)
		}
		days := int64(date) + int64(step.Days) + calendar.FloorDiv(step.Micros, calendar.Day)
		return checked(m.times)(days, ok && days == int64(int32(days)))
	})
}
