package excel

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/internal/calendar"
)

// kind is the sort of value that a cell holds.
type kind uint8

const (
	blank kind = iota
	// failed is an error such as #N/A, or a number that its format cannot show.
	failed
	freeText
	// code is a whole number that is shown with leading zeros.
	code
	boolean
	integer
	fraction
	date
	timestamp
	timeOfDay
	duration
)

// isValue reports whether a kind is more than text.
func (k kind) isValue() bool { return k >= code }

func (k kind) isNumber() bool { return k == integer || k == fraction }

// widest returns the kind that holds the values of two others.
func widest(a, b kind) kind {
	narrow, wide := min(a, b), max(a, b)
	switch {
	case narrow == wide, narrow == blank:
		return wide
	case narrow == integer && wide == fraction, narrow == date && wide == timestamp, narrow == timeOfDay && wide == duration:
		return wide
	case narrow == code && wide == integer:
		return code
	}
	return freeText
}

type cell struct {
	// text is the value as SQL writes it. Dates, times and durations have micros instead.
	text   string
	micros int64
	column int32
	kind   kind
	// isSum is set for a formula that adds up cells above it, and isUncomputed for one whose result was not saved.
	isSum, isUncomputed bool
}

// String returns the value as a column of text has it.
func (c cell) String() string {
	switch c.kind {
	case date:
		return string(calendar.AppendDate(nil, int32(c.micros/calendar.Day)))
	case timestamp:
		return string(calendar.AppendTimestamp(nil, c.micros))
	case timeOfDay:
		return string(calendar.AppendTime(nil, c.micros))
	case duration:
		const hour = calendar.Day / 24
		length := max(c.micros, -c.micros)
		text := fmt.Sprintf("%02d%s", length/hour, calendar.AppendTime(nil, length%hour)[len("00"):])
		if c.micros < 0 {
			return "-" + text
		}
		return text
	default:
		return c.text
	}
}

// excelDigits is how many digits of a number Excel keeps and shows. Any more are the noise of binary fractions.
const excelDigits = 15

// numberCell returns the cell of a number as a workbook stores it.
func numberCell(stored string, format numberFormat, e epoch) (cell, error) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return cell{}, fmt.Errorf("%.40q is not a number", stored)
	}
	if format.kind >= date {
		return e.cell(value, format.kind), nil
	}
	c := cell{kind: integer}
	if whole, err := strconv.ParseInt(stored, 10, 64); err == nil {
		c.text = strconv.FormatInt(whole, 10)
	} else {
		c.text, c.kind = rounded(value)
	}
	if format.kind == code && c.kind == integer && value >= 0 {
		c.kind = code
		c.text = strings.Repeat("0", max(format.digits-len(c.text), 0)) + c.text
	}
	return c, nil
}

func rounded(value float64) (string, kind) {
	if short, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', excelDigits-1, 64), 64); err == nil {
		value = short
	}
	switch size := math.Abs(value); {
	case size == 0:
		return "0", integer
	case size >= math.MaxInt64 || size < 1e-9:
		return strconv.FormatFloat(value, 'E', -1, 64), fraction
	case size == math.Trunc(size):
		return strconv.FormatFloat(value, 'f', -1, 64), integer
	}
	return strconv.FormatFloat(value, 'f', -1, 64), fraction
}

// mayHaveLostDigits reports whether a number is longer than Excel keeps, and has the zeros that it puts for the rest.
func (c cell) mayHaveLostDigits() bool {
	return c.kind == integer && c.text[0] != '-' && len(c.text) > excelDigits && strings.Trim(c.text[excelDigits:], "0") == ""
}

// epoch is how a workbook counts days.
type epoch uint8

const (
	// from1900 has 1900-01-01 as day 1, and a 29th of February in that year.
	from1900 epoch = iota
	// from1899 is LibreOffice's. It lacks that day, and has dates before 1900.
	from1899
	from1904
)

// cell returns what a number of days is in a format of some kind. A format that hides a part of the value loses nothing.
func (e epoch) cell(days float64, shown kind) cell {
	const (
		daysTo1970     = 25569
		daysTo1904     = 1462
		falseLeapDay   = 60
		yearOne        = -693593
		yearTenK       = 2958466
		longestInClock = 10_000 // a time of more days is taken for a date, after 1927
	)
	invalid := cell{kind: failed, text: strconv.FormatFloat(days, 'g', -1, 64) + " as a date"}
	if days < yearOne || days >= yearTenK {
		return invalid
	}
	micros := int64(math.Round(days*float64(calendar.Day/1000))) * 1000 // Excel keeps milliseconds
	switch isInADay := calendar.IsTimeOfDay(micros); {
	case shown == duration, shown == timeOfDay && !isInADay && days < longestInClock:
		return cell{kind: duration, micros: micros}
	case isInADay && (shown == timeOfDay || micros > 0 && e != from1904):
		return cell{kind: timeOfDay, micros: micros}
	case e == from1904:
		micros += daysTo1904 * calendar.Day
	case micros == 0, e == from1900 && (days < 0 || micros/calendar.Day == falseLeapDay):
		return invalid
	case e == from1900 && days < falseLeapDay:
		micros += calendar.Day
	}
	return wallCell(micros-daysTo1970*calendar.Day, shown)
}

func wallCell(micros int64, shown kind) cell {
	if shown == date && micros%calendar.Day == 0 {
		return cell{kind: date, micros: micros}
	}
	return cell{kind: timestamp, micros: micros}
}

// isoCell returns the cell of a date or a time that is stored as text, as strict workbooks do.
func isoCell(stored string, format numberFormat) (cell, error) {
	stored = strings.TrimSuffix(stored, "Z")
	if t, err := time.Parse(time.DateOnly, stored); err == nil {
		return wallCell(t.UnixMicro(), max(format.kind, date)), nil
	}
	if t, err := time.Parse("2006-01-02T15:04:05", stored); err == nil {
		return wallCell(t.Round(time.Millisecond).UnixMicro(), format.kind), nil
	}
	if t, err := time.Parse(time.TimeOnly, strings.TrimPrefix(stored, "T")); err == nil {
		return cell{kind: timeOfDay, micros: calendar.FloorMod(t.Round(time.Millisecond).UnixMicro(), calendar.Day)}, nil
	}
	return cell{}, fmt.Errorf("%.40q is not a date or a time", stored)
}
