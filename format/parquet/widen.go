package parquet

import (
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const errMismatch types.ErrorClass = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"

// widener converts values, none of them NULL, from a file's type to a wider one that the table has.
type widener func(out, in *vector.Vector) error

func widenEach[T vector.Element](convert func(in *vector.Vector, row int) T) widener {
	return func(out, in *vector.Vector) error {
		out.Reset(in.Len())
		values := vector.Values[T](out)
		for i := range values {
			values[i] = convert(in, i)
		}
		return nil
	}
}

func widenInteger[T vector.Integer | float64](in *vector.Vector, row int) T {
	return T(in.Integer(row))
}

// integerDigits is what Spark asks of a decimal that an integer is read as.
var integerDigits = map[types.Type]int{types.TinyInt: 10, types.SmallInt: 10, types.Int: 10, types.BigInt: 20}

// widenerFor returns how to read a node as a type, which is nil if they are stored alike. No value is ever changed.
func widenerFor(n *node, to types.Type) (widener, error) {
	from := n.typ
	both := func(a, b types.Type) bool { return (from == a || from == b) && (to == a || to == b) }
	isInteger := from.IsInteger() && to.IsInteger() && from.Kind() < to.Kind()
	switch {
	case n.unsupported != nil:
		return nil, n.unsupported
	case len(n.children) > 0:
	case n.isNanos && (to == types.Timestamp || to == types.TimestampNTZ):
		return widenEach(func(in *vector.Vector, row int) int64 { return calendar.FloorDiv(in.Integer(row), 1000) }), nil
	case n.timeUnits > 0 && from == types.String && to.Kind() == types.KindTime:
		return textsToTimes, nil
	case from.Kind() == types.KindTime && to == types.String:
		return timesToTexts, nil
	case from == to, both(types.String, types.Binary), both(types.Timestamp, types.TimestampNTZ),
		to.Kind() == types.KindTime && from.Kind() == to.Kind(),
		to.Kind() == types.KindYearMonthInterval && (from == types.Int || from.Kind() == to.Kind()),
		to.Kind() == types.KindDayTimeInterval && (from == types.BigInt || from.Kind() == to.Kind()):
		return nil, nil
	case isInteger && to == types.SmallInt:
		return widenEach(widenInteger[int16]), nil
	case isInteger && to == types.Int:
		return widenEach(widenInteger[int32]), nil
	case isInteger:
		return widenEach(widenInteger[int64]), nil
	case from.IsInteger() && from != types.BigInt && to == types.Double:
		return widenEach(widenInteger[float64]), nil
	case from == types.Float && to == types.Double:
		return widenEach((*vector.Vector).Floating), nil
	case from == types.Date && to == types.TimestampNTZ:
		return widenEach(func(in *vector.Vector, row int) int64 { return in.Integer(row) * microsPerDay }), nil
	case to.Kind() == types.KindDecimal && (from.IsInteger() || from.Kind() == types.KindDecimal):
		whole := max(integerDigits[from], from.Precision()-from.Scale())
		if up := to.Scale() - from.Scale(); up >= 0 && to.Precision()-to.Scale() >= whole {
			return rescaler(to, up), nil
		} else if up >= 0 && n.mayNarrow {
			return checkedRescaler(to, up), nil
		}
	}
	return nil, errMismatch.Errorf("the column %s is stored as %s, which cannot be read as %s", n.name, from, to)
}

// checkedRescaler is for a decimal that has too few digits for some values of the file's type.
func checkedRescaler(to types.Type, up int) widener {
	return func(out, in *vector.Vector) error {
		out.Reset(in.Len())
		for row := range in.Len() {
			value, ok := decimal.Rescale(in.Unscaled(row), up, 0)
			if !ok || !value.Fits(to.Precision()) {
				return errMismatch.Errorf("a value that is stored as %s does not fit %s", in.Type, to)
			}
			if vector.LayoutOf(to) == vector.Int64 {
				vector.Values[int64](out)[row] = int64(value.Lo)
			} else {
				vector.Values[decimal.Int128](out)[row] = value
			}
		}
		return nil
	}
}

func rescaler(to types.Type, up int) widener {
	if vector.LayoutOf(to) == vector.Int64 {
		return widenEach(func(in *vector.Vector, row int) int64 { return in.Integer(row) * decimal.NarrowPow10(up) })
	}
	return widenEach(func(in *vector.Vector, row int) decimal.Int128 {
		value, _ := decimal.Rescale(in.Unscaled(row), up, 0) // it fits, and nothing is rounded
		return value
	})
}
