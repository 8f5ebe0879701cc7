package calendar

import (
	"math"
	"time"
)

// moment is what a pattern writes.
type moment struct {
	date             int32
	year, month, day int
	clock, instant   int64
	zone             *Zone
	hasEra           bool
}

// Append appends an instant as the clocks of a zone show it.
func (p *Pattern) Append(dst []byte, instant int64, zone *Zone) ([]byte, error) {
	if p.fixed != nil {
		if text, ok := p.fixed.append(dst, zone.Wall(instant)); ok {
			return text, nil
		}
	}
	m := moment{instant: instant, zone: zone, hasEra: p.hasEra}
	m.date, m.clock = Split(zone.Wall(instant))
	m.year, m.month, m.day = Civil(m.date)
	return m.appendItems(dst, p.items)
}

func hasEra(items []item) bool {
	for i := range items {
		if items[i].letter == 'G' || hasEra(items[i].section) {
			return true
		}
	}
	return false
}

func (m *moment) appendItems(dst []byte, items []item) (_ []byte, err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		switch it := &items[i]; it.letter {
		case 0:
			dst, err = m.appendItems(append(dst, it.literal...), it.section)
		case 'z':
			dst, err = m.appendZoneName(dst, it.count == 4)
		default:
			dst = m.appendField(dst, it)
		}
	}
	return dst, err
}

var (
	eraNames     = []string{"BC", "AD", "Before Christ", "Anno Domini"}
	halfNames    = []string{"AM", "PM"}
	quarterNames = []string{"Q1", "Q2", "Q3", "Q4", "1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
)

// shortened returns the first three letters of a name, unless its letter is written four times.
func shortened(name string, count int) string {
	if count < 4 {
		return name[:3]
	}
	return name
}

func (m *moment) appendField(dst []byte, it *item) []byte {
	switch long := it.count / 4; {
	case it.letter == 'y':
		return m.appendYear(dst, it.count)
	case it.letter == 'G':
		return append(dst, eraNames[min(max(m.year, 0), 1)+2*long]...)
	case it.letter == 'a':
		return append(dst, halfNames[m.clock/(12*Hour)]...)
	case it.letter == 'E':
		return append(dst, shortened(time.Weekday((Weekday(m.date)+1)%7).String(), it.count)...)
	case it.letter == 'S':
		return AppendPadded(dst, m.clock%Second*1000, 9)[:len(dst)+it.count]
	case it.letter == 'V':
		return m.appendZoneID(dst)
	case it.letter == 'X' || it.letter == 'x' || it.letter == 'Z' || it.letter == 'O':
		return offsetFormOf(it).append(dst, m.zone.Offset(m.instant))
	case it.count > 2 && (it.letter == 'M' || it.letter == 'L'):
		return append(dst, shortened(time.Month(m.month).String(), it.count)...)
	case it.count > 2 && it.letter != 'D':
		return append(dst, quarterNames[(m.month-1)/3+4*long]...)
	}
	return AppendPadded(dst, m.number(it.letter), it.count)
}

func (m *moment) appendYear(dst []byte, count int) []byte {
	year := int64(m.year)
	if m.hasEra && year < 1 {
		year = 1 - year
	}
	switch {
	case count == 2:
		year = max(year, -year) % 100
	case year < 0:
		dst, year = append(dst, '-'), -year
	case count >= 4 && float64(year) >= math.Pow10(count):
		dst = append(dst, '+')
	}
	return AppendPadded(dst, year, count)
}

func (m *moment) number(letter byte) int64 {
	switch hour := m.clock / Hour; letter {
	case 'M', 'L':
		return int64(m.month)
	case 'd':
		return int64(m.day)
	case 'D':
		return int64(DayOfYear(m.date))
	case 'Q', 'q':
		return int64(m.month+2) / 3
	case 'F':
		return int64(m.day-1)%7 + 1
	case 'H':
		return hour
	case 'k':
		return (hour+23)%24 + 1
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'm':
		return m.clock / Minute % 60
	}
	return m.clock / Second % 60
}

// offsetForm is a way to write the offset of a zone.
type offsetForm struct {
	// prefix comes before a sign, and zero stands for no offset, if it is not empty.
	prefix, zero string
	colon        bool
	// least is how many of hours, minutes and seconds are always written, and most how many can be.
	least, most int
}

func offsetFormOf(it *item) offsetForm {
	switch {
	case it.letter == 'O' || it.letter == 'Z' && it.count == 4:
		return offsetForm{prefix: "GMT", zero: "GMT", colon: true, least: min(it.count, 2), most: 3}
	case it.letter == 'Z' && it.count < 4:
		return offsetForm{least: 2, most: 2}
	}
	form := offsetForm{colon: it.count == 3 || it.count == 5, least: min(it.count, 2), most: 2 + it.count/4}
	if it.letter != 'x' {
		form.zero = "Z"
	}
	return form
}

func (f offsetForm) append(dst []byte, offset int64) []byte {
	if offset == 0 && f.zero != "" {
		return append(dst, f.zero...)
	}
	sign, width := byte('+'), 2
	if offset < 0 {
		sign, offset = '-', -offset
	}
	if f.prefix != "" {
		width = f.least
	}
	dst = AppendPadded(append(append(dst, f.prefix...), sign), offset/Hour, width)
	parts := [...]int64{offset / Minute % 60, offset / Second % 60}
	for i, part := range parts[:f.most-1] {
		if i+1 >= f.least && part == 0 && (f.most == 2 || parts[1] == 0) {
			break
		}
		if f.colon {
			dst = append(dst, ':')
		}
		dst = AppendPadded(dst, part, 2)
	}
	return dst
}
