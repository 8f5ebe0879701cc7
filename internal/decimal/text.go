package decimal

import (
	"errors"
	"math"
	"strconv"
)

// Why a number could not be read.
var (
	ErrSyntax = errors.New("not a decimal number")
	ErrRange  = errors.New("more than 38 digits")
)

// Append appends a / 10^scale with exactly scale digits after the point.
func (a Int128) Append(dst []byte, scale int) []byte {
	if a.FitsInt64() && scale <= MaxNarrowPrecision {
		return AppendNarrow(dst, int64(a.Lo), scale)
	}
	if a.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [2*wordDigits + 2]byte
	at := len(buffer)
	high, low := magnitude(a).divWord(powers[wordDigits].Lo)
	for count := 1; low|high.w0 != 0 || count <= scale+1; count++ {
		at--
		buffer[at], low = '0'+byte(low%10), low/10
		if count == wordDigits {
			low, high.w0 = high.w0, 0
		}
	}
	point := len(buffer) - scale
	if dst = append(dst, buffer[at:point]...); scale > 0 {
		dst = append(append(dst, '.'), buffer[point:]...)
	}
	return dst
}

// Float64 returns the float64 nearest to a / 10^scale.
func (a Int128) Float64(scale int) float64 {
	// Both operands are exact within these limits, so the division rounds only once.
	if v := int64(a.Lo); a.FitsInt64() && -1<<53 <= v && v <= 1<<53 && scale <= 22 {
		return float64(v) / math.Pow10(scale)
	}
	return a.parseFloat(scale, 64)
}

// Float32 returns the float32 nearest to a / 10^scale.
func (a Int128) Float32(scale int) float32 {
	if v := int64(a.Lo); a.FitsInt64() && -1<<24 <= v && v <= 1<<24 && scale <= 10 {
		return float32(v) / float32(math.Pow10(scale))
	}
	return float32(a.parseFloat(scale, 32))
}

func (a Int128) parseFloat(scale, size int) float64 {
	var buffer [48]byte
	value, _ := strconv.ParseFloat(string(a.Append(buffer[:0], scale)), size)
	return value
}

// Nearest rounds the product of a double and an exact power of ten. It reports whether that is small, and far enough
// from a tie, for the double's shortest decimal form to round the same way.
func Nearest(scaled float64) (int64, bool) {
	nearest := math.RoundToEven(scaled)
	return int64(nearest), math.Abs(scaled) < 1<<40 && math.Abs(scaled-nearest) < 0.499
}

// FromFloat returns the shortest decimal form of a finite value times 10^scale, rounded, and whether it fits.
func FromFloat(value float64, scale int, rounding Rounding) (Int128, bool) {
	if (rounding == HalfUp || rounding == HalfEven) && scale >= 0 && scale <= MaxNarrowPrecision {
		if nearest, ok := Nearest(value * float64(NarrowPow10(scale))); ok {
			return FromInt64(nearest), true
		}
	}
	var buffer [32]byte
	digits, has, err := ParseExact(strconv.AppendFloat(buffer[:0], value, 'e', -1, 64))
	if err != nil {
		return Int128{}, false
	}
	return Rescale(digits, scale-has, rounding)
}

// Parse reads a number such as -1.5 or 2E3, and returns it times 10^scale, rounded half up.
func Parse(text []byte, scale int) (Int128, error) {
	if digits, has, ok := ParsePlain(text); ok && has <= scale && scale-has <= MaxNarrowPrecision {
		return Product(digits, NarrowPow10(scale-has)), nil
	}
	n, err := scan(text)
	if err != nil {
		return Int128{}, err
	}
	ok := true
	if up := scale - n.scale; up < 0 {
		n.digits = n.digits.scaleDown(-up, HalfUp, n.negative)
	} else {
		n.digits, ok = n.digits.scaleUp(up)
	}
	if value, fits := n.digits.signed(n.negative); ok && fits {
		return value, nil
	}
	return Int128{}, ErrRange
}

// ParseExact reads a number at the scale that it is written with, which may be negative or above 38.
func ParseExact(text []byte) (digits Int128, scale int, err error) {
	n, err := scan(text)
	if err != nil {
		return Int128{}, 0, err
	}
	digits, ok := n.digits.signed(n.negative)
	if !ok {
		return Int128{}, 0, ErrRange
	}
	return digits, n.scale, nil
}

type number struct {
	digits   wide
	scale    int
	negative bool
}

// scan keeps the first 57 or more significant digits, which is more than rounding half up to 38 looks at.
func scan(text []byte) (n number, err error) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.negative, text = text[0] == '-', text[1:]
	}
	count, fraction := 0, 0
	for i, c := range text {
		switch digit := uint64(c - '0'); {
		case digit <= 9:
			count++
			n.scale += fraction
			if count <= wordDigits {
				n.digits.w0 = n.digits.w0*10 + digit
			} else if n.digits.w3 == 0 {
				n.digits, _ = n.digits.mulWord(10)
				n.digits = n.digits.add(wide{w0: digit})
			} else {
				n.scale--
			}
		case c == '.' && fraction == 0:
			fraction = 1
		case c|0x20 == 'e' && count > 0:
			exponent, err := strconv.ParseInt(string(text[i+1:]), 10, 32)
			if err != nil {
				return n, ErrSyntax
			}
			n.scale -= int(exponent)
			return n, nil
		default:
			return n, ErrSyntax
		}
	}
	if count == 0 {
		return n, ErrSyntax
	}
	return n, nil
}
