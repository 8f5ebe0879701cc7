package cast

import (
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// fromTime casts a time of day to another precision, or to its seconds since midnight.
func (c *caster) fromTime() kernel.Func {
	switch to := c.to; {
	case to.Kind() == types.KindTime:
		return kernel.Pure1(func(t int64) int64 { return calendar.TruncateTime(t, to.Precision()) })
	case to.IsInteger():
		return kernel.Integers(func(args []*vector.Vector, row int) (int64, error) {
			return c.narrow(args[0].Integer(row)/calendar.Second, args[0], row)
		})
	}
	return c.rescale(c.to.Scale()-microDigits, func(v *vector.Vector, row int) decimal.Int128 {
		return decimal.FromInt64(v.Integer(row))
	})
}
