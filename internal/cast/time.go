package cast

import (
	"math"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// microDigits is the scale at which microseconds are seconds.
const microDigits = 6

// datetime casts from or to a date or timestamp.
func (c *caster) datetime() kernel.Func {
	from, to := c.from, c.to
	switch {
	case from == types.Date:
		return kernel.Strict(func(args []*vector.Vector, row int) (int64, error) {
			wall, ok := calendar.Join(int32(kernel.Int(args[0], row)), 0)
			if !ok {
				return 0, c.overflow(args[0], row)
			} else if to == types.Timestamp {
				return c.zone.Instant(wall), nil
			}
			return wall, nil
		})
	case coerce.IsTimestamp(from) && coerce.IsTimestamp(to) && c.zone.IsAlwaysUTC():
		return kernel.Identity
	case from == types.TimestampNTZ && to == types.Date:
		return kernel.Loop(func(walls []int64, dates []int32) {
			for i, wall := range walls {
				dates[i] = int32(calendar.FloorDiv(wall, calendar.Day))
			}
		})
	case from == types.TimestampNTZ:
		return kernel.Pure1(c.zone.Instant)
	case to == types.Date:
		return kernel.Unary(func(in, out *vector.Vector) error {
			out.Reset(in.Len())
			out.MergeNulls(in)
			c.zone.Dates(vector.Values[int64](in), in.Nulls, vector.Values[int32](out))
			return nil
		})
	case to == types.TimestampNTZ:
		return kernel.Pure1(c.zone.Wall)
	case to == types.Timestamp:
		general := kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.instant(args[0], row)
		})
		if from == types.Double {
			return truncating[int64](float64(calendar.Second), general)
		}
		return general
	case to == types.Boolean:
		return kernel.Pure1(func(instant int64) bool { return instant != 0 })
	case to == types.Double:
		return kernel.Pure1(func(instant int64) float64 { return float64(instant) / float64(calendar.Second) })
	case to.IsInteger():
		return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.narrow(calendar.FloorDiv(args[0].Integer(row), calendar.Second), args[0], row)
		})
	}
	return c.through(types.Double)
}

// instant reads a row of v as seconds since 1970.
func (c *caster) instant(v *vector.Vector, row int) (int64, error) {
	switch {
	case c.from == types.Boolean:
		return v.Integer(row), nil
	case c.from.IsInteger():
		if micros, ok := calendar.MulAdd(v.Integer(row), calendar.Second, 0); ok {
			return micros, nil
		}
		return math.MaxInt64 ^ v.Integer(row)>>63, nil
	case c.from.IsFloating():
		seconds := v.Floating(row)
		if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
			return 0, c.invalid(AppendFloat(nil, seconds, 64))
		}
		return c.truncate(seconds*float64(calendar.Second), v, row)
	}
	micros, _ := decimal.Rescale(v.Unscaled(row), microDigits-c.from.Scale(), decimal.Down)
	return int64(micros.Lo), nil
}

// interval casts from or to a year-month or day-time interval. As a number, an interval counts its last unit.
func (c *caster) interval() kernel.Func {
	if c.mode == Default {
		c.raise = true // these casts are younger than the lenient mode
	}
	if coerce.IsInterval(c.to) {
		return c.toInterval()
	}
	_, last := c.from.Units()
	unit := calendar.UnitLength(last)
	if c.to.IsInteger() {
		return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.narrow(args[0].Integer(row)/unit, args[0], row)
		})
	}
	up := c.to.Scale()
	if last == types.Second {
		up, unit = up-microDigits, 1
	}
	return c.rescale(up, func(v *vector.Vector, row int) decimal.Int128 { return decimal.FromInt64(v.Integer(row) / unit) })
}

func (c *caster) toInterval() kernel.Func {
	_, last := c.to.Units()
	unit := calendar.UnitLength(last)
	if coerce.IsInterval(c.from) {
		if last == types.Second { // which has a fraction
			unit = 1
		}
		return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return args[0].Integer(row) / unit * unit, nil
		})
	}
	return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
		value, ok := decimal.Multiply(args[0].Unscaled(row), decimal.FromInt64(unit), c.from.Scale())
		if !ok || !value.FitsInt64() {
			return 0, c.overflow(args[0], row)
		}
		return c.narrow(int64(value.Lo), args[0], row)
	})
}
