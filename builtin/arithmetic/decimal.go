package arithmetic

import (
	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// leastScale is how many digits after the point a result keeps when it has to give some up.
const leastScale = 6

func (op operator) decimalResult(a, b types.Type) types.Type {
	aWhole, bWhole := a.Precision()-a.Scale(), b.Precision()-b.Scale()
	whole, scale := min(aWhole, bWhole), max(a.Scale(), b.Scale())
	switch op {
	case add, subtract:
		whole = max(aWhole, bWhole) + 1
	case multiply:
		whole, scale = aWhole+bWhole+1, a.Scale()+b.Scale()
	case divide:
		whole, scale = aWhole+b.Scale(), max(leastScale, a.Scale()+b.Precision()+1)
	case quotient:
		return types.BigInt
	}
	if whole+scale > types.MaxPrecision {
		return types.Decimal(types.MaxPrecision, max(types.MaxPrecision-whole, min(scale, leastScale)))
	}
	return types.Decimal(whole+scale, scale)
}

// scaling holds the powers of ten by which the operands are multiplied, and the exact result divided.
type scaling struct{ aUp, bUp, down int }

func (op operator) scaling(a, b, result types.Type) scaling {
	switch op {
	case multiply:
		return scaling{down: a.Scale() + b.Scale() - result.Scale()}
	case divide:
		return scaling{aUp: result.Scale() - a.Scale() + b.Scale()}
	}
	common := max(a.Scale(), b.Scale())
	return scaling{common - a.Scale(), common - b.Scale(), common - result.Scale()}
}

func (op operator) decimalKernel(a, b, result types.Type, m mode) kernel.Func {
	s := op.scaling(a, b, result)
	exact := kernel.Decimals(func(args []*vector.Vector, row int) (decimal.Int128, error) {
		x, y := args[0].Unscaled(row), args[1].Unscaled(row)
		if op >= divide && y.IsZero() {
			return x, op.byZero(m.numbers)
		}
		value, ok := op.applyToDecimals(x, y, s)
		class := kernel.OutOfRange
		if op == quotient {
			class, ok = kernel.ArithmeticOverflow, ok && (m.wraps || value.FitsInt64())
		} else {
			ok = ok && value.Fits(result.Precision())
		}
		if !ok {
			return value, m.numbers.Errorf(class, "%s %s %s does not fit the type %s; the try_ functions give NULL instead",
				x.Append(nil, a.Scale()), symbols[op], y.Append(nil, b.Scale()), result)
		}
		return value, nil
	})
	if op == divide {
		return dividing(s.aUp, result.Precision(), exact)
	} else if op > divide || s.down > 0 || max(s.aUp, s.bUp) > decimal.MaxNarrowPrecision {
		return exact
	}
	// An int64 result needs no check of its digits: a short result type holds every result, and a long one any int64.
	loop, left, right := integerLoop[int64](op), operand{up: s.aUp}, operand{up: s.bUp}
	return withOneVarying(func(args []*vector.Vector, n int, out *vector.Vector) error {
		if x, ok := left.digits(args[0]); ok {
			if y, ok := right.digits(args[1]); ok && loop(kernel.BeginDigits(args, n, out), x, y) {
				return nil
			}
		}
		return exact(args, n, out)
	})
}

// dividing returns a kernel that leaves to exact any batch with a long operand, or with a row that fails.
func dividing(up, precision int, exact kernel.Func) kernel.Func {
	var left, right operand
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		x, xFits := left.digits(args[0])
		y, yFits := right.digits(args[1])
		if !xFits || !yFits {
			return exact(args, n, out)
		}
		quotients := kernel.BeginDigits(args, n, out)
		if decimal.DivideNarrow(quotients, out.Nulls, x, y, up, precision) {
			return nil
		}
		kernel.Begin(args, n, out)
		for row, xMask, yMask := 0, args[0].Mask(), args[1].Mask(); row < n; row++ {
			if out.Nulls != nil && out.Nulls[row] {
				continue
			} else if y[row&yMask] == 0 {
				return exact(args, n, out)
			}
			value, ok := decimal.Divide(decimal.FromInt64(x[row&xMask]), decimal.FromInt64(y[row&yMask]), up)
			if !ok || !value.Fits(precision) {
				return exact(args, n, out)
			}
			kernel.SetDecimal(out, row, value)
		}
		return nil
	}
}

// operand reads a decimal vector as int64s at a greater scale.
type operand struct {
	up             int
	narrow, scaled []int64
}

func (o *operand) digits(v *vector.Vector) ([]int64, bool) {
	values, ok := kernel.Digits(v, &o.narrow)
	if !ok || o.up == 0 {
		return values, ok
	}
	o.scaled = vector.Sized(o.scaled, len(values))
	return o.scaled, multiplyIntegers(o.scaled, values, []int64{decimal.NarrowPow10(o.up)})
}

func (op operator) applyToDecimals(a, b decimal.Int128, s scaling) (decimal.Int128, bool) {
	switch op {
	case add:
		return decimal.Sum(a, s.aUp, b, s.bUp, s.down)
	case subtract:
		return decimal.Sum(a, s.aUp, b.Neg(), s.bUp, s.down)
	case multiply:
		return decimal.Multiply(a, b, s.down)
	case divide:
		return decimal.Divide(a, b, s.aUp)
	}
	whole, rest, ok := decimal.QuoRem(a, s.aUp, b, s.bUp)
	if op == quotient {
		return whole, ok
	} else if op == positiveRemainder && rest.Sign() < 0 && b.Sign() > 0 {
		return decimal.Sum(rest, 0, b, s.bUp, 0)
	}
	return rest, true
}
