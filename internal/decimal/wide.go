package decimal

import "math/bits"

// wide is an unsigned 256-bit integer, least significant word first. It holds exact intermediate results.
type wide [4]uint64

// wordDigits is the largest power of ten that fits a word.
const wordDigits = 19

func magnitude(a Int128) wide {
	a = a.Abs()
	return wide{a.Lo, uint64(a.Hi)}
}

// signed returns w with a sign, and whether it has at most 38 digits.
func (w wide) signed(negative bool) (Int128, bool) {
	a := Int128{Lo: w[0], Hi: int64(w[1])}
	return a.negatedIf(negative), w[2]|w[3] == 0 && a.Hi >= 0 && a.Fits(maxPrecision)
}

func (w wide) add(v wide) wide {
	var carry uint64
	for i := range w {
		w[i], carry = bits.Add64(w[i], v[i], carry)
	}
	return w
}

// sub returns w - v, wrapping around, and whether v is the greater.
func (w wide) sub(v wide) (wide, bool) {
	var borrow uint64
	for i := range w {
		w[i], borrow = bits.Sub64(w[i], v[i], borrow)
	}
	return w, borrow != 0
}

func (w wide) less(v wide) bool {
	_, less := w.sub(v)
	return less
}

// mulWord returns the low 256 bits of w * m, and the word above them.
func (w wide) mulWord(m uint64) (wide, uint64) {
	var carry uint64
	for i := range w {
		hi, lo := bits.Mul64(w[i], m)
		w[i], carry = bits.Add64(lo, carry, 0)
		carry += hi
	}
	return w, carry
}

func (w wide) divWord(d uint64) (wide, uint64) {
	var rest uint64
	for i := len(w) - 1; i >= 0; i-- {
		if rest|w[i] != 0 {
			w[i], rest = bits.Div64(rest, w[i], d)
		}
	}
	return w, rest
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
		away = rest > half || rest == half && (sticky != 0 || w[0]&1 == 1)
	case Floor, Ceiling:
		away = rest|sticky != 0 && negative == (rounding == Floor)
	}
	if away {
		return w.add(wide{1})
	}
	return w
}

// divide returns the quotient and remainder by d, which is above 0 and below 2^128.
func (w wide) divide(d wide) (quotient, rest wide) {
	if d[1] == 0 {
		quotient, rest[0] = w.divWord(d[0])
		return quotient, rest
	}
	// Long division, a word at a time. A word that is estimated from the divisor's top 64 bits is at most 2 too great.
	shift := uint(bits.LeadingZeros64(d[1]))
	top := d[1]<<shift | d[0]>>(64-shift)
	for i := len(w) - 1; i >= 0; i-- {
		rest = wide{w[i], rest[0], rest[1]}
		hi, lo := rest[2]<<shift|rest[1]>>(64-shift), rest[1]<<shift|rest[0]>>(64-shift)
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
		quotient[i] = word
	}
	return quotient, rest
}
