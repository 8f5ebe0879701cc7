package decimal

import (
	"math"
	"math/bits"
)

// Rounding says what becomes of the digits that are dropped.
type Rounding uint8

// The ways to round. HalfUp goes away from zero on a tie, and Down always goes towards zero.
const (
	HalfUp Rounding = iota
	HalfEven
	Down
	Floor
	Ceiling
)

// Rescale returns a * 10^digits, rounded if digits is negative. Like the other functions here, it also reports whether
// the result has at most 38 digits.
func Rescale(a Int128, digits int, rounding Rounding) (Int128, bool) {
	switch {
	case digits < 0:
		return magnitude(a).scaleDown(-digits, rounding, a.Hi < 0).signed(a.Hi < 0)
	case digits > maxPrecision:
		return a, a.IsZero()
	}
	return a.Mul(powers[digits]), a.Fits(maxPrecision - digits)
}

// Sum returns (a * 10^aUp + b * 10^bUp) / 10^scaleDown, rounded half up. No exponent is above 38.
func Sum(a Int128, aUp int, b Int128, bUp, scaleDown int) (Int128, bool) {
	if aUp|bUp|scaleDown == 0 {
		sum := a.Add(b) // if this wraps around, it still has 39 digits
		return sum, sum.Fits(maxPrecision)
	}
	x, _ := magnitude(a).scaleUp(aUp)
	y, _ := magnitude(b).scaleUp(bUp)
	negative := a.Hi < 0
	switch {
	case negative == (b.Hi < 0):
		x = x.add(y)
	case x.less(y):
		x, _ = y.sub(x)
		negative = !negative
	default:
		x, _ = x.sub(y)
	}
	return x.scaleDown(scaleDown, HalfUp, negative).signed(negative)
}

// Multiply returns a * b / 10^scaleDown, rounded half up.
func Multiply(a, b Int128, scaleDown int) (Int128, bool) {
	if scaleDown == 0 && a.FitsInt64() && b.FitsInt64() {
		return Product(int64(a.Lo), int64(b.Lo)), true // 2^126 has 38 digits
	}
	x, y, negative := magnitude(a), magnitude(b), a.Hi^b.Hi < 0
	low, _ := x.mulWord(y.w0)
	high, _ := x.mulWord(y.w1)
	return low.add(wide{0, high.w0, high.w1, high.w2}).scaleDown(scaleDown, HalfUp, negative).signed(negative)
}

// Divide returns a * 10^scaleUp / b, rounded half up. b must not be zero.
func Divide(a, b Int128, scaleUp int) (Int128, bool) {
	if x, y := a.Abs(), b.Abs(); x.Hi|y.Hi == 0 && scaleUp >= 0 && scaleUp <= wordDigits {
		if hi, lo := bits.Mul64(x.Lo, powers[scaleUp].Lo); hi < y.Lo {
			quotient, rest := bits.Div64(hi, lo, y.Lo)
			result := Int128{Lo: quotient}
			if rest >= y.Lo-rest {
				result = result.Add(Int128{Lo: 1})
			}
			return result.negatedIf(a.Hi^b.Hi < 0), true
		}
	}
	x, ok := magnitude(a).scaleUp(scaleUp)
	if !ok {
		return Int128{}, false
	}
	y, negative := magnitude(b), a.Hi^b.Hi < 0
	quotient, rest := x.divide(y)
	if scaleUp < 0 {
		quotient = quotient.scaleDown(-scaleUp, HalfUp, negative)
	} else if !rest.add(rest).less(y) {
		quotient = quotient.add(wide{w0: 1})
	}
	return quotient.signed(negative)
}

// DivideNarrow is Divide for the rows that are not NULL. Each operand has a value per row, or a single one. It gives up
// at a divisor of zero, or at a quotient that does not fit an int64 or the precision.
func DivideNarrow(quotients []int64, nulls []bool, a, b []int64, scaleUp, precision int) bool {
	if scaleUp < 0 || scaleUp > wordDigits {
		return false
	}
	factor, limit := powers[scaleUp].Lo, uint64(math.MaxInt64)
	if precision <= MaxNarrowPrecision {
		limit = powers[precision].Lo - 1
	}
	for row := range quotients {
		if nulls != nil && nulls[row] {
			continue
		}
		x, y := a[min(row, len(a)-1)], b[min(row, len(b)-1)]
		hi, lo := bits.Mul64(uint64(max(x, -x)), factor)
		divisor := uint64(max(y, -y))
		if hi >= divisor {
			return false
		}
		quotient, rest := bits.Div64(hi, lo, divisor)
		if quotient >= limit {
			return false
		}
		_, isBelowHalf := bits.Sub64(rest, divisor-rest, 0)
		sign := (x ^ y) >> 63
		quotients[row] = (int64(quotient+1-isBelowHalf) ^ sign) - sign
	}
	return true
}

// QuoRem divides a * 10^aUp by b * 10^bUp towards zero, and reports whether the quotient fits. One exponent is 0 and
// neither is above 38. b must not be zero.
func QuoRem(a Int128, aUp int, b Int128, bUp int) (quotient, remainder Int128, ok bool) {
	x, _ := magnitude(a).scaleUp(aUp)
	y, _ := magnitude(b).scaleUp(bUp)
	var whole wide
	if !x.less(y) {
		whole, x = x.divide(y)
	}
	remainder, _ = x.signed(a.Hi < 0)
	quotient, ok = whole.signed(a.Hi^b.Hi < 0)
	return quotient, remainder, ok
}
