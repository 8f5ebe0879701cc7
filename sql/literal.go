package sql

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

var integerSuffixes = map[string]struct {
	t    types.Type
	bits int
}{"Y": {types.TinyInt, 8}, "S": {types.SmallInt, 16}, "L": {types.BigInt, 64}}

// number reads a numeric literal. The sign is part of it, so that the least value of each type can be written.
func (p *parser) number(sign string) unresolved.Expr {
	t := p.advance()
	text := sign + strings.ToUpper(p.textOf(t))
	digits := strings.TrimRight(text, "BDFLSY")
	suffix := text[len(digits):]
	if integer, ok := integerSuffixes[suffix]; ok {
		value, err := strconv.ParseInt(digits, 10, integer.bits)
		if err != nil {
			p.failAt(t, literalOutOfRange, "%s is outside the range of %s", digits, integer.t)
		}
		return unresolved.Integer(integer.t, value)
	}
	if suffix == "F" || suffix == "D" || suffix == "" && strings.Contains(digits, "E") {
		return p.floating(t, digits, suffix == "F")
	}
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		if value >= math.MinInt32 && value <= math.MaxInt32 {
			return unresolved.Integer(types.Int, value)
		}
		return unresolved.Integer(types.BigInt, value)
	}
	return p.decimal(t, digits)
}

func (p *parser) floating(t token, digits string, single bool) unresolved.Expr {
	kind, bits := types.Double, 64
	if single {
		kind, bits = types.Float, 32
	}
	value, err := strconv.ParseFloat(digits, bits)
	if err != nil {
		p.failAt(t, literalOutOfRange, "%s is outside the range of %s", digits, kind)
	}
	if single {
		return &unresolved.Literal{Value: vector.ConstantOf(kind, float32(value))}
	}
	return &unresolved.Literal{Value: vector.ConstantOf(kind, value)}
}

func (p *parser) decimal(t token, text string) unresolved.Expr {
	digits, scale, err := decimal.ParseExact([]byte(text))
	fits := err == nil && scale >= -types.MaxPrecision
	if fits && scale < 0 {
		digits, fits = decimal.Rescale(digits, -scale, decimal.HalfUp)
		scale = 0
	}
	precision := max(digits.Digits(), scale, 1)
	if !fits || precision > types.MaxPrecision {
		p.failAt(t, precisionTooLarge, "%.60s has more than %d digits", text, types.MaxPrecision)
		return nil
	}
	kind := types.Decimal(precision, scale)
	if precision <= decimal.MaxNarrowPrecision {
		return unresolved.Integer(kind, int64(digits.Lo))
	}
	return &unresolved.Literal{Value: vector.ConstantOf(kind, digits)}
}

// string reads one or more string literals, as one.
func (p *parser) string() string {
	if !p.isString(0) {
		p.fail("a string in quotes")
	}
	var value strings.Builder
	for p.isString(0) {
		value.WriteString(p.oneString())
	}
	return value.String()
}

// isString reports whether a string, or a parameter in its place, starts some tokens ahead.
func (p *parser) isString(ahead int) bool {
	return p.peek(ahead).kind == stringLiteral || p.isMarker(ahead)
}

func (p *parser) oneString() string {
	if p.isMarker(0) {
		return p.markedText(true)
	}
	var value strings.Builder
	unquote(&value, p.textOf(p.advance()))
	return value.String()
}

// escapes maps what follows a backslash to what both stand for. LIKE needs to see the backslash before % and _.
var escapes = map[byte]string{
	'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`,
}

func unquote(out *strings.Builder, literal string) {
	quote := literal[len(literal)-1]
	if literal[0] != quote {
		out.WriteString(literal[2 : len(literal)-1])
		return
	}
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		length := 2
		if rest[0] == quote {
			out.WriteByte(quote)
		} else if rest[0] != '\\' {
			out.WriteByte(rest[0])
			length = 1
		} else if r, size := numericEscape(rest); size > 0 {
			out.WriteRune(r)
			length = size
		} else if escaped, ok := escapes[rest[1]]; ok {
			out.WriteString(escaped)
		} else {
			out.WriteByte(rest[1])
		}
		rest = rest[length:]
	}
}

// numericEscape reads \u00e9, a surrogate pair of those, \U0001F600 or \101. The size is 0 if text starts with none.
func numericEscape(text string) (r rune, size int) {
	code := func(prefix string, at, digits, base int) (rune, bool) {
		start := at + len(prefix)
		if start+digits > len(text) || text[at:start] != prefix {
			return 0, false
		}
		value, err := strconv.ParseUint(text[start:start+digits], base, 31)
		return rune(value), err == nil
	}
	if high, ok := code(`\u`, 0, 4, 16); ok {
		if low, ok := code(`\u`, 6, 4, 16); ok && utf16.DecodeRune(high, low) != utf8.RuneError {
			return utf16.DecodeRune(high, low), 12
		}
		return high, 6
	}
	if r, ok := code(`\U`, 0, 8, 16); ok {
		return r, 10
	}
	if r, ok := code(`\`, 0, 3, 8); ok && r < utf8.RuneSelf {
		return r, 4
	}
	return 0, 0
}

// typedLiteral reads a word and then a string, such as DATE '2024-02-29'.
func (p *parser) typedLiteral() unresolved.Expr {
	keyword := p.advance()
	text := p.string()
	switch keyword.key {
	case "DATE", "TIMESTAMP", "TIMESTAMP_LTZ", "TIMESTAMP_NTZ":
		if keyword.key == "TIMESTAMP" && !namesZone(text) {
			p.timestampEnds = append(p.timestampEnds, keyword.end)
		}
		return &unresolved.TypedLiteral{Type: simpleTypes[keyword.key], Text: text}
	case "TIME":
		return &unresolved.TypedLiteral{Type: types.Time(types.MaxTimePrecision), Text: text}
	case "X":
		bytes, err := hex.DecodeString(strings.Repeat("0", len(text)%2) + text)
		if err != nil {
			p.failAt(keyword, invalidTypedLiteral, "%q is not hexadecimal", text)
		}
		return &unresolved.Literal{Value: vector.ConstantText(types.Binary, string(bytes))}
	}
	p.failAt(keyword, "UNSUPPORTED_TYPED_LITERAL", "there are no literals of the type %s", p.textOf(keyword))
	return nil
}
