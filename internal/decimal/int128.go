package decimal

import (
	"cmp"
	"math/bits"
)

// MaxNarrowPrecision is the most digits that an int64 always holds.
const MaxNarrowPrecision = 18

// Int128 is a two's complement integer, laid out as Arrow's little-endian decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// FromInt64 widens v.
func FromInt64(v int64) Int128 { return Int128{Lo: uint64(v), Hi: v >> 63} }

// FitsInt64 reports whether int64(a.Lo) is the whole value.
func (a Int128) FitsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Add returns a + b, wrapping around.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Sub returns a - b, wrapping around.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, _ := bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Compare returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// IsZero reports whether a is 0.
func (a Int128) IsZero() bool { return a == Int128{} }

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Compare(Int128{}) }

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// Abs returns a without its sign.
func (a Int128) Abs() Int128 { return a.negatedIf(a.Hi < 0) }

func (a Int128) negatedIf(negate bool) Int128 {
	if negate {
		return a.Neg()
	}
	return a
}

// Mul returns a * b, wrapping around.
func (a Int128) Mul(b Int128) Int128 {
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	return Int128{Lo: lo, Hi: int64(hi) + a.Hi*int64(b.Lo) + int64(a.Lo)*b.Hi}
}

// Product returns a * b, which always fits.
func Product(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{Lo: lo, Hi: int64(hi) - (a>>63)&b - (b>>63)&a}
}

// Fits reports whether a has at most the given number of digits, which is at most 38.
func (a Int128) Fits(precision int) bool {
	size, limit := a.Abs(), powers[precision]
	return uint64(size.Hi) < uint64(limit.Hi) || size.Hi == limit.Hi && size.Lo < limit.Lo
}

// Digits returns the number of digits of a. Zero has one.
func (a Int128) Digits() int {
	digits := 1
	for digits <= maxPrecision && !a.Fits(digits) {
		digits++
	}
	return digits
}

const maxPrecision = 38

var powers = func() (table [maxPrecision + 1]Int128) {
	table[0] = FromInt64(1)
	for i := 1; i < len(table); i++ {
		table[i] = table[i-1].Mul(FromInt64(10))
	}
	return table
}()

// Pow10 returns 10 to a power from 0 to 38.
func Pow10(n int) Int128 { return powers[n] }

// NarrowPow10 returns 10 to a power from 0 to MaxNarrowPrecision.
func NarrowPow10(n int) int64 { return int64(powers[n].Lo) }
