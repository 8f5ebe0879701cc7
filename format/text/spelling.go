package text

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Spelling is how the values of a column were found to be written. The zero Spelling is Spark's.
type Spelling struct {
	detected, decimalComma, monthFirst bool
	// hinted is set if the type is the user's, and not the one that was found.
	hinted bool
	// unproven has the clues of the values that the sample gave no evidence for taking as numbers.
	unproven clues
	// doubt is set if the values could mean two things. The column can then be left unread, but not read.
	doubt *doubt
}

// IsDetected reports whether the spelling is not Spark's.
func (s Spelling) IsDetected() bool { return s.detected || s.hinted }

type doubt struct{ question, option, others string }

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
			return n.integer, ok && n.isInteger && n.clues&spelling.unproven == 0
		})
	case types.Double:
		parse = setting(func(text []byte) (float64, bool) {
			n, ok := readNumber(text, spelling.decimalComma)
			return n.double, ok && n.isDouble && n.clues&spelling.unproven == 0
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

var (
	yearFirst    = lazy.Regexp(`^(\d{4})[-/](\d\d?)[-/](\d\d?)`)
	yearDotted   = lazy.Regexp(`^(\d{4})\.(\d\d)\.(\d\d)`) // with fewer digits, it is a version
	yearLast     = lazy.Regexp(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})`)
	dayThenName  = lazy.Regexp(`^(\d\d?)[- ]([A-Za-z]{3,9})[- ](\d{4})`)
	nameThenDay  = lazy.Regexp(`^([A-Za-z]{3,9}) (\d\d?),? (\d{4})`)
	monthsByName = func() (names []string) {
		for month := time.January; month <= time.December; month++ {
			names = append(names, strings.ToLower(month.String()))
		}
		return names
	}()
)

var shortYearLast = lazy.Regexp(`^(?:[0-3]?\d[-/][0-3]?\d[-/]|[0-3]\d\.[01]\d\.|` +
	`[0-3]?\d[- ][A-Z][A-Za-z]{2}[- ])\d\d(?: \d\d?:|$)`)

// cutDate reads the date at the start of text.
func cutDate(text []byte, monthFirst bool) (date int32, rest []byte, ok bool) {
	if date, ok = ISODate(text[:min(10, len(text))]); ok {
		return date, text[10:], true
	}
	var year, month, day []byte
	parts := yearLast().FindSubmatch(text)
	if parts != nil && !monthFirst {
		day, month, year = parts[1], parts[2], parts[3]
	} else if parts != nil {
		month, day, year = parts[1], parts[2], parts[3]
	} else if parts = yearFirst().FindSubmatch(text); parts != nil {
		year, month, day = parts[1], parts[2], parts[3]
	} else if parts = yearDotted().FindSubmatch(text); parts != nil {
		year, month, day = parts[1], parts[2], parts[3]
	} else if parts = dayThenName().FindSubmatch(text); parts != nil {
		day, month, year = parts[1], parts[2], parts[3]
	} else if parts = nameThenDay().FindSubmatch(text); parts != nil {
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
