package text

import (
	"bytes"
	"strconv"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
)

func hasLeadingZero(unsigned []byte) bool {
	return unsigned[0] == '0' && len(unsigned) > 1 && unsigned[1] != '.'
}

// number is a value as each of the types that hold it without loss.
type number struct {
	integer             int64
	double              float64
	isInteger, isDouble bool
	clues               clues
}

// readNumber refuses digits that are a code rather than an amount: those with a leading zero, or too many.
func readNumber(text []byte, decimalComma bool) (n number, ok bool) {
	digits, scale, ok := plainNumber(text)
	if !ok || decimalComma && scale >= 0 {
		return readUnusualNumber(text, decimalComma)
	}
	negative := text[0] == '-'
	if hasLeadingZero(text[vector.OneIf(negative):]) {
		return n, false
	}
	n.integer, n.isInteger = digits, scale < 0
	n.double, n.isDouble = exactDouble(digits, scale)
	if !n.isDouble && scale >= 0 {
		n.double, n.isDouble = cast.ParseFloat(text, 64)
	}
	n.clues = when(negative || scale >= 0, isAmount)
	return n, true
}

// readUnusualNumber takes grouped thousands, exponents, and the signs of typographers and accountants.
func readUnusualNumber(text []byte, decimalComma bool) (n number, ok bool) {
	const longest = 400
	if len(text) == 0 || len(text) > longest {
		return n, false
	}
	point, group := byte('.'), ","
	if decimalComma {
		point, group = ',', "."
	}
	var buffer [64]byte
	plain := buffer[:0]
	body, negative := cutSign(text, point)
	if negative {
		plain = append(plain, '-')
	}
	n.clues = when(negative, isAmount) | when(text[0] == '+', mayBeCode)
	switch string(body) {
	case "NaN", "nan", "inf", "Inf", "Infinity", "infinity":
		n.double, n.isDouble = cast.ParseFloat(append(plain, body...), 64)
		return n, n.isDouble
	}
	firstGroup := countDigits(body)
	plain, rest, ok := appendWholePart(plain, body, group)
	if !ok {
		return n, false
	}
	grouped := len(body)-len(rest) > firstGroup
	if grouped && firstGroup == 3 && len(rest) == 0 {
		n.clues |= mayBeList
	} else if grouped {
		n.clues |= isGrouped
	}
	if len(rest) == 0 {
		n.integer, n.isInteger = cast.ParseInteger(plain)
		n.double, n.isDouble = exactDouble(n.integer, 0)
		return n, n.isInteger
	}
	if rest[0] == point {
		plain = append(plain, '.')
		rest = rest[1:]
		isPadded := len(rest) > 1 && rest[0] == '0'
		n.clues |= isAmount | when(decimalComma, hasDecimalComma) | when(decimalComma && (grouped || isPadded), provesDecimalComma)
	} else if bytes.ContainsAny(rest, "+-") {
		n.clues |= isAmount
	} else {
		n.clues |= mayBeCode
	}
	if len(bytes.Trim(rest, "0123456789eE+-")) > 0 {
		return n, false
	}
	if n.clues&isAmount != 0 {
		n.clues &^= mayBeCode
	}
	var err error
	n.double, err = strconv.ParseFloat(string(append(plain, rest...)), 64)
	n.isDouble = true
	return n, err == nil
}

// cutSign takes brackets, or a minus at the end, for a sign only in a number with a fraction.
func cutSign(text []byte, point byte) (unsigned []byte, negative bool) {
	last := len(text) - 1
	switch hasPoint := bytes.IndexByte(text, point) >= 0; {
	case text[0] == '+' || text[0] == '-':
		return text[1:], text[0] == '-'
	case bytes.HasPrefix(text, []byte("−")):
		return text[len("−"):], true
	case hasPoint && text[0] == '(' && text[last] == ')':
		return text[1:last], true
	case hasPoint && text[last] == '-':
		return text[:last], true
	}
	return text, false
}

func countDigits(text []byte) int { return len(text) - len(bytes.TrimLeft(text, "0123456789")) }

// appendWholePart moves the digits before the decimal separator from text to plain, without what groups them.
func appendWholePart(plain, text []byte, group string) (_, rest []byte, ok bool) {
	first := countDigits(text)
	if first > 1 && text[0] == '0' {
		return nil, nil, false
	}
	plain, rest = append(plain, text[:first]...), text[first:]
	if first == 0 || first > 3 || text[0] == '0' {
		return plain, rest, true
	}
	for _, separator := range [...]string{group, "\u00a0", "\u202f", "'", " "} {
		groups := 0
		for ; bytes.HasPrefix(rest, []byte(separator)) && countDigits(rest[len(separator):]) == 3; groups++ {
			plain, rest = append(plain, rest[len(separator):][:3]...), rest[len(separator)+3:]
		}
		if groups > 0 { // with no fraction, these are telephone numbers and network addresses
			return plain, rest, len(rest) > 0 || (separator != " " || groups < 2) && (separator != "." || groups < 3)
		}
	}
	return plain, rest, true
}
