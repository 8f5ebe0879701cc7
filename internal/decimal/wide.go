package decimal

import "math/bits"

// wide is an unsigned 256-bit integer, least significant word first. It holds exact intermediate results. The compiler
// keeps a struct in registers, and would not an array.
type wide struct{ w0, w1, w2, w3 uint64 }

// wordDigits is the largest power of ten that fits a word.
const wordDigits = 19

func magnitude(a Int128) wide {
	a = a.Abs()
	return wide{w0: a.Lo, w1: uint64(a.Hi)}
}

// signed returns w with a sign, and whether it has at most 38 digits.
func (w wide) signed(negative bool) (Int128, bool) {
	a := Int128{Lo: w.w0, Hi: int64(w.w1)}
	return a.negatedIf(negative), w.w2|w.w3 == 0 && a.Hi >= 0 && a.Fits(maxPrecision)
}

func (w wide) add(v wide) wide {
	var carry uint64
	w.w0, carry = bits.Add64(w.w0, v.w0, 0)
	w.w1, carry = bits.Add64(w.w1, v.w1, carry)
	w.w2, carry = bits.Add64(w.w2, v.w2, carry)
	w.w3 += v.w3 + carry
	return w
}

// sub returns w - v, wrapping around, and whether v is the greater.
func (w wide) sub(v wide) (wide, bool) {
	var borrow uint64
	w.w0, borrow = bits.Sub64(w.w0, v.w0, 0)
	w.w1, borrow = bits.Sub64(w.w1, v.w1, borrow)
	w.w2, borrow = bits.Sub64(w.w2, v.w2, borrow)
	w.w3, borrow = bits.Sub64(w.w3, v.w3, borrow)
	return w, borrow != 0
}

func (w wide) less(v wide) bool {
	_, less := w.sub(v)
	return less
}

// mulWord returns the low 256 bits of w * m, and the word above them.
func (w wide) mulWord(m uint64) (_ wide, carry uint64) {
	w.w0, carry = mulAdd(w.w0, m, 0)
	w.w1, carry = mulAdd(w.w1, m, carry)
	w.w2, carry = mulAdd(w.w2, m, carry)
	w.w3, carry = mulAdd(w.w3, m, carry)
	return w, carry
}

func mulAdd(a, b, c uint64) (lo, hi uint64) {
	hi, lo = bits.Mul64(a, b)
	lo, c = bits.Add64(lo, c, 0)
	return lo, hi + c
}

func (w wide) divWord(d uint64) (_ wide, rest uint64) {
	w.w3, rest = divStep(0, w.w3, d)
	w.w2, rest = divStep(rest, w.w2, d)
	w.w1, rest = divStep(rest, w.w1, d)
	w.w0, rest = divStep(rest, w.w0, d)
	return w, rest
}

func divStep(hi, lo, d uint64) (quotient, rest uint64) {
	if hi == 0 && lo < d {
		return 0, lo
	}
	return bits.Div64(hi, lo, d)
}

// scaleUp returns w * 10^digits, and false if that does not fit.
func (w wide) scaleUp(digits int) (wide, bool) {
	for ; digits > 0 && w != (wide{}); digits -= wordDigits {
		var carry uint64
		if w, carry = w.mulWord(powers[min(digits, wordDigits)].Lo); carry != 0 {
			return w, false
		}
	}
	return w, true
}

// scaleDown returns w / 10^digits, rounded as the magnitude of a number with the given sign.
func (w wide) scaleDown(digits int, rounding Rounding, negative bool) wide {
	if digits == 0 {
		return w
	}
	var rest, sticky uint64
	for ; digits > wordDigits && w != (wide{}); digits -= wordDigits {
		w, rest = w.divWord(powers[wordDigits].Lo)
		sticky |= rest
	}
	divisor := powers[min(digits, wordDigits)].Lo
	w, rest = w.divWord(divisor)
	var away bool
	switch half := divisor / 2; rounding {
	case HalfUp:
		away = rest >= half
	case HalfEven:
		away = rest > half || rest == half && (sticky != 0 || w.w0&1 == 1)
	case Floor, Ceiling:
		away = rest|sticky != 0 && negative == (rounding == Floor)
	}
	if away {
		return w.add(wide{w0: 1})
	}
	return w
}

// divide returns the quotient and remainder by d, which is above 0 and below 2^128.
func (w wide) divide(d wide) (quotient, rest wide) {
	if d.w1 == 0 {
		quotient, rest.w0 = w.divWord(d.w0)
		return quotient, rest
	}
	// Long division, a word at a time. A word that is estimated from the divisor's top 64 bits is at most 2 too great.
	shift := uint(bits.LeadingZeros64(d.w1))
	top := d.w1<<shift | d.w0>>(64-shift)
	for _, next := range [...]uint64{w.w3, w.w2, w.w1, w.w0} {
		rest = wide{next, rest.w0, rest.w1, 0}
		hi, lo := rest.w2<<shift|rest.w1>>(64-shift), rest.w1<<shift|rest.w0>>(64-shift)
		word := ^uint64(0)
		if hi < top {
			word, _ = bits.Div64(hi, lo, top)
		}
		product, _ := d.mulWord(word)
		for rest.less(product) {
			word--
			product, _ = product.sub(d)
		}
		rest, _ = rest.sub(product)
		quotient = wide{word, quotient.w0, quotient.w1, quotient.w2}
	}
	return quotient, rest
}
