package calendar

import (
	"bytes"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/types"
)

// InvalidInterval is raised for text that is not an interval.
const InvalidInterval types.ErrorClass = "INVALID_INTERVAL_FORMAT"

var intervalLiteral = lazy.Regexp(`(?i)^interval\s+([+-]?)'(.*)'\s+([a-z\s]+)$`)

// ParseInterval reads a value of a year-month or day-time type t, in months or microseconds. The text is its fields,
// such as 1 02:03:04.5, or a whole literal of that type.
func ParseInterval(text []byte, t types.Type) (int64, error) {
	s, sign := scanner{rest: Trim(text)}, int64(1)
	if parts := intervalLiteral().FindSubmatch(s.rest); parts != nil {
		s.rest, s.failed = parts[2], !strings.EqualFold(strings.Join(strings.Fields(string(parts[3])), " "), unitsOf(t))
		if string(parts[1]) == "-" {
			sign = -1
		}
	}
	sign *= int64(s.sign())
	first, last := t.Units()
	value, inRange := MulAdd(sign*int64(s.number(1, 18)), unitLengths[first], 0)
	add := func(part int64) {
		sum, fits := MulAdd(value, 1, sign*part)
		value, inRange = sum, inRange && fits
	}
	for unit := first + 1; unit <= last; unit++ {
		s.failed = !s.take(separators[unit]) || s.failed
		part := int64(s.number(1, 2)) * unitLengths[unit]
		inRange = inRange && part < unitLengths[unit-1]
		add(part)
	}
	if last == types.Second && s.take('.') {
		micros, count := s.fraction()
		s.failed = s.failed || count < 1 || count > 9
		add(micros)
	}
	switch {
	case s.failed || !s.done():
		return 0, InvalidInterval.Errorf("%q does not have the form of an %s", text, t)
	case !inRange || last <= types.Month && value != int64(int32(value)):
		return 0, InvalidInterval.Errorf("a field of %q is out of range for an %s", text, t)
	}
	return value, nil
}

// A wordUnit is worth length months, days or microseconds, as its field says.
type wordUnit struct {
	field  types.Unit
	length int64
}

var wordUnits = map[string]wordUnit{
	"year": {types.Year, 12}, "month": {types.Month, 1}, "week": {types.Day, 7}, "day": {types.Day, 1},
	"hour": {types.Hour, Hour}, "minute": {types.Minute, Minute}, "second": {types.Second, Second},
	"millisecond": {types.Second, Millisecond}, "microsecond": {types.Second, 1},
}

// ParseWords reads an interval such as 1 year -2 days 0.5 seconds, which may follow the word interval. It also returns
// the largest and the smallest unit that the text names.
func ParseWords(text []byte) (v Interval, first, last types.Unit, err error) {
	words := bytes.Fields(bytes.ToLower(Trim(text)))
	if len(words) > 0 && string(words[0]) == "interval" {
		words = words[1:]
	}
	var totals [3]int64
	first, last = types.Second, types.Year
	for more := true; more; more = len(words) > 0 {
		if len(words) > 1 && (string(words[0]) == "-" || string(words[0]) == "+") {
			words[1] = append(bytes.Clone(words[0]), words[1]...)
			words = words[1:]
		}
		if len(words) < 2 {
			return v, 0, 0, InvalidInterval.Errorf("%q is not a list of numbers and units, such as 1 day 2 hours", text)
		}
		unit, ok := wordUnits[strings.TrimSuffix(string(words[1]), "s")]
		if !ok {
			return v, 0, 0, InvalidInterval.Errorf("%q in %q is not a unit of time", words[1], text)
		}
		total := &totals[min(max(unit.field, types.Month), types.Hour)-types.Month]
		if *total, ok = unit.add(*total, words[0]); !ok || unit.field <= types.Day && *total != int64(int32(*total)) {
			return v, 0, 0, InvalidInterval.Errorf("%q in %q is not a valid number of %s", words[0], text, words[1])
		}
		first, last, words = min(first, unit.field), max(last, unit.field), words[2:]
	}
	return Interval{int32(totals[0]), int32(totals[1]), totals[2]}, first, last, nil
}

func (u wordUnit) add(total int64, number []byte) (int64, bool) {
	s := scanner{rest: number}
	sign, hasWhole := int64(s.sign()), s.atDigit()
	whole, micros, count := int64(s.number(0, 18)), int64(0), 0
	if u.length == Second && s.take('.') {
		micros, count = s.fraction()
	}
	part, ok := MulAdd(sign*whole, u.length, sign*micros)
	total, fits := MulAdd(total, 1, part)
	return total, ok && fits && !s.failed && s.done() && count <= 9 && (hasWhole || count > 0)
}
