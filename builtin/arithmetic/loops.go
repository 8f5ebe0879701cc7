package arithmetic

import (
	"math/bits"
	"unsafe"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// The loops take each operand either as long as out, or as a single value that stands for every row. They run over
// the rows that are NULL too. Those for integers wrap around, and report whether they are sure that no row did.

// withOneVarying returns a kernel that calls another only if an operand varies, as the loops require.
func withOneVarying(k kernel.Func) kernel.Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if n == 1 || args[0].Encoding != vector.Constant || args[1].Encoding != vector.Constant {
			return k(args, n, out)
		}
		one := vector.New(out.Type)
		if err := k(args, 1, one); err != nil {
			return err
		}
		out.Repeat(one, 0, n)
		return nil
	}
}

func addIntegers[T vector.Integer](out, a, b []T) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	var signs T
	if a = a[:len(out)]; len(b) == 1 {
		y := b[0]
		for i, x := range a {
			sum := x + y
			out[i], signs = sum, signs|(x^sum)&(y^sum)
		}
		return signs >= 0
	}
	b = b[:len(out)]
	for i, x := range a {
		sum := x + b[i]
		out[i], signs = sum, signs|(x^sum)&(b[i]^sum)
	}
	return signs >= 0
}

func subtractIntegers[T vector.Integer](out, a, b []T) bool {
	var signs T
	switch {
	case len(a) == 1:
		x := a[0]
		for i, y := range b[:len(out)] {
			out[i], signs = x-y, signs|(x^y)&(x^(x-y))
		}
	case len(b) == 1:
		y := b[0]
		for i, x := range a[:len(out)] {
			out[i], signs = x-y, signs|(x^y)&(x^(x-y))
		}
	default:
		b = b[:len(out)]
		for i, x := range a[:len(out)] {
			y := b[i]
			out[i], signs = x-y, signs|(x^y)&(x^(x-y))
		}
	}
	return signs >= 0
}

func multiplyIntegers[T vector.Integer](out, a, b []T) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	aBits, bBits := T(0), b[0]
	if a = a[:len(out)]; len(b) == 1 {
		for i, x := range a {
			out[i], aBits = x*bBits, aBits|x
		}
	} else {
		b = b[:len(out)]
		for i, x := range a {
			y := b[i]
			out[i], aBits, bBits = x*y, aBits|x, bBits|y
		}
	}
	return bitLength(a, aBits)+bitLength(b, bBits) < 8*int(unsafe.Sizeof(aBits))-1
}

// bitLength returns an n such that no value is above 2^n in size. all is the OR of the values, which is enough unless
// one is negative.
func bitLength[T vector.Integer](values []T, all T) int {
	if all < 0 {
		all = 0
		for _, value := range values {
			all |= value ^ T(int64(value)>>63)
		}
	}
	return bits.Len64(uint64(all))
}

// integerLoop returns nil for an operator that has no loop.
func integerLoop[T vector.Integer](op operator) func(out, a, b []T) bool {
	switch op {
	case add:
		return addIntegers[T]
	case subtract:
		return subtractIntegers[T]
	case multiply:
		return multiplyIntegers[T]
	case remainder, positiveRemainder, quotient:
		return func(out, a, b []T) bool { return len(b) == 1 && b[0] > 0 && divideIntegers(op, out, a, b[0]) }
	}
	return nil
}

// divideIntegers takes a positive divisor.
func divideIntegers[T vector.Integer](op operator, out, a []T, divisor T) bool {
	switch a = a[:len(out)]; op {
	case quotient:
		for i, x := range a {
			out[i] = x / divisor
		}
	case remainder:
		for i, x := range a {
			out[i] = x % divisor
		}
	default:
		for i, x := range a {
			out[i] = T(calendar.FloorMod(int64(x), int64(divisor)))
		}
	}
	return true
}

// floatLoop reads a single value through a mask of 0, which costs less than the operation does.
func floatLoop[T vector.Floating](op operator, out, a []T, aMask int, b []T, bMask int) {
	switch op {
	case add:
		for i := range out {
			out[i] = a[i&aMask] + b[i&bMask]
		}
	case subtract:
		for i := range out {
			out[i] = a[i&aMask] - b[i&bMask]
		}
	case multiply:
		for i := range out {
			out[i] = a[i&aMask] * b[i&bMask]
		}
	default:
		for i := range out {
			out[i] = a[i&aMask] / b[i&bMask]
		}
	}
}
