package arithmetic

import (
	"math"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// intervalKernel takes an interval first, and then another or a number.
func (op operator) intervalKernel(a, b types.Type, m mode) kernel.Func {
	if a == types.CalendarInterval {
		return op.calendarKernel(m)
	}
	return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
		x, value, ok := args[0].Integer(row), int64(0), false
		if op >= divide && (b.IsFloating() && args[1].Floating(row) == 0 || !b.IsFloating() && args[1].Unscaled(row).IsZero()) {
			if op == quotient {
				return 0, op.byZero(m.numbers)
			}
			return 0, intervalByZero(m.times)
		}
		switch {
		case coerce.IsInterval(b):
			value, ok = applyToIntegers(op, x, args[1].Integer(row))
		case b.IsFloating():
			scaled := math.Round(op.scaleFloat(float64(x), args[1].Floating(row)))
			value, ok = cast.Saturate(scaled), scaled >= -1<<63 && scaled < 1<<63
		default:
			scaled, fits := op.applyToDecimals(decimal.FromInt64(x), args[1].Unscaled(row), scaling{aUp: b.Scale(), down: b.Scale()})
			value, ok = int64(scaled.Lo), fits && scaled.FitsInt64()
		}
		if !ok || op != quotient && !kernel.FitsInteger(value, a) {
			return 0, intervalOverflow(m.times)
		}
		return value, nil
	})
}

func (op operator) scaleFloat(value, by float64) float64 {
	if op == divide {
		return value / by
	}
	return value * by
}

func intervalOverflow(raise kernel.Raise) error {
	return raise.Errorf(kernel.IntervalOverflow, "the result is beyond the range of intervals")
}

func intervalByZero(raise kernel.Raise) error {
	return raise.Errorf("INTERVAL_DIVIDED_BY_ZERO", "an interval is divided by zero; try_divide gives NULL instead")
}

func (op operator) calendarKernel(m mode) kernel.Func {
	if op <= subtract {
		return kernel.Strict2(func(a, b vector.Interval) (sum vector.Interval, err error) {
			var ok [3]bool
			sum.Months, ok[0] = applyToIntegers(op, a.Months, b.Months)
			sum.Days, ok[1] = applyToIntegers(op, a.Days, b.Days)
			sum.Micros, ok[2] = applyToIntegers(op, a.Micros, b.Micros)
			if ok != [3]bool{true, true, true} && !m.wraps {
				err = intervalOverflow(m.times)
			}
			return sum, err
		})
	}
	return kernel.Strict2(func(a vector.Interval, by float64) (vector.Interval, error) {
		if op == divide && by == 0 {
			return a, intervalByZero(m.numbers)
		}
		months, days := op.scaleFloat(float64(a.Months), by), op.scaleFloat(float64(a.Days), by)
		if !(max(math.Abs(months), math.Abs(days)) <= math.MaxInt32) {
			return a, intervalOverflow(m.times)
		}
		micros := op.scaleFloat(float64(a.Micros), by) + float64(calendar.Day)*(days-math.Trunc(days))
		return vector.Interval{Months: int32(months), Days: int32(days), Micros: cast.Saturate(math.Floor(micros + 0.5))}, nil
	})
}
