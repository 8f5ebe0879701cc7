package text

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/internal/builtin/cast"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Spelling is how the values of a column were found to be written. The zero Spelling is Spark's.
type Spelling struct {
	detected, decimalComma, monthFirst bool
	// doubt is set if the values could mean two things. The column can then be left unread, but not read.
	doubt *doubt
}

// IsDetected reports whether the spelling is not Spark's.
func (s Spelling) IsDetected() bool { return s.detected }

type doubt struct{ question, option string }

// IsNullWord reports whether text stands for NULL among numbers or dates.
func IsNullWord(text []byte) bool {
	switch string(text) {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "None", `\N`, "<NA>", "NaT":
		return true
	}
	return false
}

// detectedSetter reads just what a Guess takes for the type, so a late value is judged as an early one was.
func (s *Settings) detectedSetter(t types.Type, spelling Spelling, zone *calendar.Zone) Setter {
	var parse Setter
	switch t {
	case types.Boolean:
		parse = setting(ParseBool)
	case types.BigInt:
		parse = setting(func(text []byte) (int64, bool) {
			n, ok := readNumber(text, spelling.decimalComma)
			return n.integer, ok && n.isInteger
		})
	case types.Double:
		parse = setting(func(text []byte) (float64, bool) {
			n, ok := readNumber(text, spelling.decimalComma)
			return n.double, ok && n.isDouble
		})
	case types.Date:
		parse = setting(func(text []byte) (int32, bool) { return s.readDate(text, spelling.monthFirst, zone) })
	default:
		parse = setting(func(text []byte) (int64, bool) { return s.readTimestamp(text, spelling.monthFirst, zone) })
	}
	general := func(v *vector.Vector, row int, text []byte) bool {
		if spelling.doubt == nil && parse(v, row, text) {
			return true
		} else if text = bytes.TrimSpace(text); IsNullWord(text) {
			v.SetNull(row)
			return true
		}
		return spelling.doubt == nil && parse(v, row, text)
	}
	if spelling.doubt != nil || spelling.decimalComma || s.DatePattern != nil {
		return general
	}
	return withShortcut(t, general)
}

// withShortcut reads the commonest spelling of a type directly.
func withShortcut(t types.Type, general Setter) Setter {
	switch t {
	case types.BigInt:
		return func(v *vector.Vector, row int, text []byte) bool {
			digits, scale, ok := shortNumber(text)
			vector.Values[int64](v)[row] = digits
			return ok && scale < 0 && !hasLeadingZero(text) || general(v, row, text)
		}
	case types.Double:
		return func(v *vector.Vector, row int, text []byte) bool {
			digits, scale, ok := shortNumber(text)
			vector.Values[float64](v)[row], _ = exactDouble(digits, scale)
			return ok && !hasLeadingZero(text) || general(v, row, text)
		}
	case types.Date:
		return func(v *vector.Vector, row int, text []byte) (ok bool) {
			vector.Values[int32](v)[row], ok = ISODate(text)
			return ok || general(v, row, text)
		}
	}
	return general
}

func hasLeadingZero(unsigned []byte) bool {
	return unsigned[0] == '0' && len(unsigned) > 1 && unsigned[1] != '.'
}

// number is a value as each of the types that hold it without loss.
type number struct {
	integer             int64
	double              float64
	isInteger, isDouble bool
}

// readNumber refuses digits that are a code rather than an amount: those with a leading zero, or too many.
func readNumber(text []byte, decimalComma bool) (n number, ok bool) {
	digits, scale, ok := plainNumber(text)
	if !ok || decimalComma && scale >= 0 {
		return readUnusualNumber(text, decimalComma)
	}
	if hasLeadingZero(text[vector.OneIf(text[0] == '-'):]) {
		return n, false
	}
	n.integer, n.isInteger = digits, scale < 0
	if n.double, n.isDouble = exactDouble(digits, scale); !n.isDouble && scale >= 0 {
		n.double, n.isDouble = cast.ParseFloat(text, 64)
	}
	return n, true
}

// readUnusualNumber takes grouped thousands, exponents, and the signs of typographers and accountants.
func readUnusualNumber(text []byte, decimalComma bool) (n number, ok bool) {
	point, group := byte('.'), ","
	if decimalComma {
		point, group = ',', "."
	}
	var buffer [64]byte
	plain, body := buffer[:0], text
	switch hasPoint := bytes.IndexByte(text, point) >= 0; {
	case len(text) == 0 || len(text) > 400:
		return n, false
	case text[0] == '+' && (hasPoint || len(text) < 8): // a longer one is a telephone number
		body = text[1:]
	case text[0] == '-':
		plain, body = append(plain, '-'), text[1:]
	case bytes.HasPrefix(text, []byte("−")):
		plain, body = append(plain, '-'), text[len("−"):]
	case hasPoint && text[0] == '(' && text[len(text)-1] == ')':
		plain, body = append(plain, '-'), text[1:len(text)-1]
	case hasPoint && text[len(text)-1] == '-':
		plain, body = append(plain, '-'), text[:len(text)-1]
	}
	switch string(body) {
	case "NaN", "nan", "inf", "Inf", "Infinity", "infinity":
		n.double, n.isDouble = cast.ParseFloat(append(plain, body...), 64)
		return n, n.isDouble
	}
	if plain, body, ok = appendWholePart(plain, body, group); !ok {
		return n, false
	}
	if len(body) == 0 {
		n.integer, n.isInteger = cast.ParseInteger(plain)
		n.double, n.isDouble = exactDouble(n.integer, 0)
		return n, n.isInteger
	}
	if body[0] == point {
		plain, body = append(plain, '.'), body[1:]
	}
	if len(bytes.Trim(body, "0123456789eE+-")) > 0 {
		return n, false
	}
	value, err := strconv.ParseFloat(string(append(plain, body...)), 64)
	return number{double: value, isDouble: true}, err == nil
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

var (
	yearFirst    = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)`)
	yearLast     = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})`)
	dayThenName  = regexp.MustCompile(`^(\d\d?)[- ]([A-Za-z]{3,9})[- ](\d{4})`)
	nameThenDay  = regexp.MustCompile(`^([A-Za-z]{3,9}) (\d\d?),? (\d{4})`)
	monthsByName = func() (names []string) {
		for month := time.January; month <= time.December; month++ {
			names = append(names, strings.ToLower(month.String()))
		}
		return names
	}()
)

// cutDate reads the date at the start of text.
func cutDate(text []byte, monthFirst bool) (date int32, rest []byte, ok bool) {
	if date, ok = ISODate(text[:min(10, len(text))]); ok {
		return date, text[10:], true
	}
	var year, month, day []byte
	parts := yearLast.FindSubmatch(text)
	if parts != nil && !monthFirst {
		day, month, year = parts[1], parts[2], parts[3]
	} else if parts != nil {
		month, day, year = parts[1], parts[2], parts[3]
	} else if parts = yearFirst.FindSubmatch(text); parts != nil {
		year, month, day = parts[1], parts[2], parts[3]
	} else if parts = dayThenName.FindSubmatch(text); parts != nil {
		day, month, year = parts[1], parts[2], parts[3]
	} else if parts = nameThenDay.FindSubmatch(text); parts != nil {
		month, day, year = parts[1], parts[2], parts[3]
	} else {
		return 0, nil, false
	}
	date, ok = calendar.Date(dateField(year), dateField(month), dateField(day))
	return date, text[len(parts[0]):], ok
}

// dateField reads a number or the name of a month.
func dateField(text []byte) int {
	if value, ok := ParseInteger(text); ok {
		return int(value)
	}
	name := strings.ToLower(string(text))
	return 1 + slices.IndexFunc(monthsByName, func(month string) bool { return name == month || name == month[:3] })
}

func (s *Settings) readDate(text []byte, monthFirst bool, zone *calendar.Zone) (int32, bool) {
	if s.DatePattern != nil {
		if date, ok := s.patternDate(text, zone); ok {
			return date, true
		}
	}
	date, rest, ok := cutDate(text, monthFirst)
	return date, ok && len(rest) == 0
}

func (s *Settings) readTimestamp(text []byte, monthFirst bool, zone *calendar.Zone) (int64, bool) {
	if s.TimestampPattern != nil {
		if instant, ok := s.patternInstant(text, zone); ok {
			return instant, true
		}
	}
	date, clock, ok := cutDate(text, monthFirst)
	if !ok || len(clock) == 0 {
		instant, fits := zone.Midnight(date)
		return instant, ok && fits
	}
	hourDigits := countDigits(clock[1:])
	if clock[0] != ' ' && clock[0] != 'T' || hourDigits == 0 || !bytes.HasPrefix(clock[1+hourDigits:], []byte(":")) {
		return 0, false
	}
	hour, clock := int64(dateField(clock[1:1+hourDigits])), clock[1+hourDigits:]
	half := clock[max(0, len(clock)-2):]
	if pm := bytes.EqualFold(half, []byte("PM")); (pm || bytes.EqualFold(half, []byte("AM"))) && hour <= 12 {
		hour, clock = hour%12+12*int64(vector.OneIf(pm)), clock[:len(clock)-2]
	}
	var buffer [64]byte
	return zone.ParseTimestamp(append(calendar.AppendPadded(append(calendar.AppendDate(buffer[:0], date), ' '), hour, 2),
		clock...))
}
