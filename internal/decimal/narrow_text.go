package decimal

import (
	"encoding/binary"
	"math/bits"
)

const zeros = 0x3030303030303030

// eightDigits returns the digits of a number below 10^8 as bytes, the first one lowest. It splits the number into two
// lanes, then four, then eight, dividing each by a multiplication.
func eightDigits(n uint64) uint64 {
	lanes := n/1e4 | n%1e4<<32
	hundreds := lanes * 10486 >> 20 & 0x7F_0000007F
	lanes = hundreds | (lanes-100*hundreds)<<16
	tens := lanes * 103 >> 10 & 0x000F_000F_000F_000F
	return tens | (lanes-10*tens)<<8
}

// appendDigits appends a number, with zeros before it up to a width of at least 1.
func appendDigits(dst []byte, n uint64, width int) []byte {
	if n >= 1e8 || width > 8 {
		dst = appendDigits(dst, n/1e8, max(width-8, 1))
		n, width = n%1e8, 8
	}
	digits := eightDigits(n)
	dropped := min(bits.TrailingZeros64(digits)/8, 8-width)
	return binary.LittleEndian.AppendUint64(dst, (digits|zeros)>>(8*dropped&63))[:len(dst)+8-dropped]
}

// AppendNarrow is Int128.Append for an int64, and a scale of at most MaxNarrowPrecision. An integer has the scale 0.
func AppendNarrow(dst []byte, value int64, scale int) []byte {
	size := uint64(value)
	if value < 0 {
		dst, size = append(dst, '-'), -size
	}
	if scale == 0 {
		return appendDigits(dst, size, 1)
	}
	if size < 1e8 && scale < 8 { // one word has the digits on both sides of the point
		digits, order := eightDigits(size), binary.LittleEndian
		dropped := min(bits.TrailingZeros64(digits)/8, 7-scale)
		digits |= zeros
		dst = order.AppendUint64(dst, digits>>(8*dropped&63))[:len(dst)+8-dropped-scale]
		return order.AppendUint64(dst, digits>>(8*(7-scale)&63)&^0xFF|'.')[:len(dst)+1+scale]
	}
	unit := powers[scale].Lo
	dst = append(appendDigits(dst, size/unit, 1), '.')
	return appendDigits(dst, size%unit, scale)
}

// ParsePlain reads the usual form of a number: perhaps a minus, and then up to 18 characters, which are digits
// and perhaps a point between two of them. It returns the digits, and how many follow the point.
func ParsePlain(text []byte) (digits int64, scale int, ok bool) {
	sign := int64(1)
	if len(text) > 1 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) == 0 || len(text) > MaxNarrowPrecision {
		return 0, 0, false
	}
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == '.' && scale == 0 && i > 0 && i < len(text)-1:
			scale = len(text) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return sign * digits, scale, true
}
