package arithmetic

import (
	"math"
	"slices"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func integerKernel[T vector.Integer](op operator, m mode, overflow types.ErrorClass) kernel.Func {
	loop := integerLoop[T](op)
	exact := kernel.Strict2(func(a, b T) (T, error) {
		if op > divide && b == 0 {
			return 0, op.byZero(m.numbers)
		}
		result, ok := applyToIntegers(op, a, b)
		if !ok && !m.wraps {
			return 0, m.numbers.Errorf(overflow, "%d %s %d overflows; the try_ functions give NULL instead", a, symbols[op], b)
		}
		return result, nil
	})
	return withOneVarying(func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		if loop(vector.Values[T](out), vector.Values[T](args[0]), vector.Values[T](args[1])) || m.wraps && op < divide {
			return nil
		}
		return exact(args, n, out)
	})
}

// applyToIntegers returns the result, wrapped around, and whether it is exact. A divisor is not zero.
func applyToIntegers[T vector.Integer](op operator, a, b T) (T, bool) {
	switch op {
	case add:
		return a + b, (a^(a+b))&(b^(a+b)) >= 0
	case subtract:
		return a - b, (a^b)&(a^(a-b)) >= 0
	case multiply:
		return a * b, decimal.Product(int64(a), int64(b)) == decimal.FromInt64(int64(a*b))
	case quotient:
		return a / b, b != -1 || a == 0 || a != -a
	case positiveRemainder:
		if rest := a % b; rest < 0 {
			return (rest + b) % b, true
		}
	}
	return a % b, true
}

func floatKernel[T vector.Floating](op operator, m mode) kernel.Func {
	if op > divide {
		return kernel.Strict2(func(a, b T) (T, error) {
			if b == 0 {
				return 0, op.byZero(m.numbers)
			}
			rest := T(mod(float64(a), float64(b)))
			if op == positiveRemainder && rest < 0 {
				rest = T(mod(float64(rest+b), float64(b)))
			}
			return rest, nil
		})
	}
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		b, mask := vector.Values[T](args[1]), args[1].Mask()
		floatLoop(op, vector.Values[T](out), vector.Values[T](args[0]), args[0].Mask(), b, mask)
		if op != divide || !slices.Contains(b, 0) {
			return nil
		}
		return kernel.Each(out, func(row int) error {
			if b[row&mask] == 0 {
				return op.byZero(m.numbers)
			}
			return nil
		})
	}
}

// mod is math.Mod, which finds a quotient a bit at a time. One that a double holds is at most 1 too great when it is
// computed by a division, and what it leaves is exact.
func mod(a, b float64) float64 {
	x, y := math.Abs(a), math.Abs(b)
	if x < y {
		return a
	}
	whole := math.Floor(x / y)
	if isExact := whole < 1<<52; !isExact {
		return math.Mod(a, b)
	}
	rest := math.FMA(-whole, y, x)
	if rest < 0 {
		rest += y
	}
	return math.Copysign(rest, a)
}
