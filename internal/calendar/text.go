package calendar

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"time"
)

// AppendPadded appends a number that is not negative, with leading zeros up to a width.
func AppendPadded(dst []byte, value int64, width int) []byte {
	switch {
	case width == 2 && value < 100:
		return append(dst, '0'+uint8(value)/10, '0'+uint8(value)%10)
	case width == 4 && value < 1e4:
		return AppendPadded(AppendPadded(dst, value/100, 2), value%100, 2)
	case width == 6 && value < 1e6:
		return AppendPadded(AppendPadded(dst, value/100, 4), value%100, 2)
	}
	for rest := value / 10; width > 1; rest, width = rest/10, width-1 {
		if rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, value, 10)
}

// AppendDate appends a date as yyyy-MM-dd.
func AppendDate(dst []byte, date int32) []byte {
	year, month, day := Civil(date)
	if uint(year) <= 9999 {
		century, rest, mm, dd := twoDigits[uint(year)/100], twoDigits[uint(year)%100], twoDigits[month], twoDigits[day]
		return append(dst, century[0], century[1], rest[0], rest[1], '-', mm[0], mm[1], '-', dd[0], dd[1])
	}
	if year < 0 {
		dst, year = append(dst, '-'), -year
	} else {
		dst = append(dst, '+')
	}
	dst = append(AppendPadded(dst, int64(year), 4), '-')
	return AppendPadded(append(AppendPadded(dst, int64(month), 2), '-'), int64(day), 2)
}

// AppendTimestamp appends a wall time as yyyy-MM-dd HH:mm:ss, and the fraction of a second if there is one.
func AppendTimestamp(dst []byte, wall int64) []byte {
	date, clock := Split(wall)
	return AppendTime(append(AppendDate(dst, date), ' '), clock)
}

func appendFraction(dst []byte, micros int64) []byte {
	if micros == 0 {
		return dst
	}
	return bytes.TrimRight(AppendPadded(append(dst, '.'), micros, 6), "0")
}

// Trim removes spaces and control characters from both ends, as casts do.
func Trim(text []byte) []byte {
	for len(text) > 0 && (text[0] <= ' ' || text[0] == 0x7F) {
		text = text[1:]
	}
	for len(text) > 0 && (text[len(text)-1] <= ' ' || text[len(text)-1] == 0x7F) {
		text = text[:len(text)-1]
	}
	return text
}

// scanner reads text from the front. Once it has failed, what it returns means nothing.
type scanner struct {
	rest   []byte
	failed bool
}

func (s *scanner) done() bool { return len(s.rest) == 0 }

func (s *scanner) atDigit() bool { return !s.done() && s.rest[0]-'0' <= 9 }

func (s *scanner) take(c byte) bool {
	if s.done() || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) sign() int {
	if s.take('-') {
		return -1
	}
	s.take('+')
	return 1
}

// number reads from least to most digits. most is below 19.
func (s *scanner) number(least, most int) int {
	value, count := 0, 0
	for ; s.atDigit(); count++ {
		value, s.rest = value*10+int(s.rest[0]-'0'), s.rest[1:]
	}
	s.failed = s.failed || count < least || count > most
	return value
}

// fraction reads the digits after a point as microseconds, and counts them.
func (s *scanner) fraction() (micros int64, count int) {
	for unit := Second / 10; s.atDigit(); unit, count = unit/10, count+1 {
		micros, s.rest = micros+unit*int64(s.rest[0]-'0'), s.rest[1:]
	}
	return micros, count
}

// date reads a year, with a month and a day if they are there, and reports whether the day was.
func (s *scanner) date(yearDigits int) (date int32, whole bool) {
	year, month, day := s.sign()*s.number(4, yearDigits), 1, 1
	if s.take('-') {
		month = s.number(1, 2)
		if whole = s.take('-'); whole {
			day = s.number(1, 2)
		}
	}
	date, ok := Date(year, month, day)
	s.failed = s.failed || !ok
	return date, whole
}

// clock reads an hour, with whatever smaller fields are there, and returns the name of the zone that follows.
func (s *scanner) clock() (timeOfDay int64, zone []byte) {
	hour, minute, second := s.number(1, 2), 0, 0
	if s.take(':') {
		if minute = s.number(1, 2); s.take(':') {
			if second = s.number(1, 2); s.take('.') {
				timeOfDay, _ = s.fraction()
			}
			zone, s.rest = Trim(s.rest), nil
		}
	}
	s.failed = s.failed || hour > 23 || minute > 59 || second > 59
	return timeOfDay + int64(hour)*Hour + int64(minute)*Minute + int64(second)*Second, zone
}

// pairsOf reads eight bytes of the form 00-00-00, with the given separator.
func pairsOf(text []byte, separator uint64) (first, second, third int, ok bool) {
	const zeros, separators = 0x3030_00_3030_00_3030, 0x01_0000_01_0000
	// Added to a byte, this sets its top bit if it is above 9 or, in a separator's place, above 0.
	const excess, tops = 0x7676_7F_7676_7F_7676, 0x8080808080808080
	digits := binary.LittleEndian.Uint64(text) ^ (zeros | separators*separator)
	pairs := 10*digits + digits>>8
	return int(byte(pairs)), int(byte(pairs >> 24)), int(byte(pairs >> 48)), (digits|(digits+excess))&tops == 0
}

// usualDate reads the first ten bytes of a text as yyyy-MM-dd.
func usualDate(text []byte) (int32, bool) {
	year, month, day, ok := pairsOf(text[2:], '-')
	thousands, hundreds := text[0]-'0', text[1]-'0'
	date, exists := Date(1000*int(thousands)+100*int(hundreds)+year, month, day)
	return date, ok && exists && thousands <= 9 && hundreds <= 9
}

// usualWall reads yyyy-MM-dd HH:mm:ss, perhaps with a T for the space, and with a fraction.
func usualWall(text []byte) (int64, bool) {
	const clockAt, size = len("yyyy-MM-dd "), len("yyyy-MM-dd HH:mm:ss")
	if len(text) < size || text[clockAt-1] != ' ' && text[clockAt-1] != 'T' {
		return 0, false
	}
	date, isDate := usualDate(text)
	hour, minute, second, isClock := pairsOf(text[clockAt:], ':')
	wall := int64(date)*Day + int64(3600*hour+60*minute+second)*Second
	s := scanner{rest: text[size:]}
	if s.take('.') {
		micros, _ := s.fraction()
		wall += micros
	}
	return wall, isDate && isClock && hour < 24 && minute < 60 && second < 60 && s.done()
}

// ParseDate reads yyyy, yyyy-M or yyyy-M-d, as a cast does. After a whole date, a space or a T ends the reading.
func ParseDate(text []byte) (int32, bool) {
	if len(text) == len("yyyy-MM-dd") {
		if date, ok := usualDate(text); ok {
			return date, true
		}
	}
	s := scanner{rest: Trim(text)}
	date, whole := s.date(7)
	return date, !s.failed && (s.done() || whole && (s.take(' ') || s.take('T')))
}

// Timestamp is a timestamp as it was written.
type Timestamp struct {
	Date      int32
	TimeOfDay int64
	// Zone is the zone that the text names, or nil.
	Zone *Zone
	// NoDate is set for a time alone.
	NoDate bool
}

// Scan reads a date, a time or both, and a zone after the seconds. It finds that zone through z.
func (z *Zone) Scan(text []byte) (t Timestamp, ok bool) {
	s := scanner{rest: Trim(text)}
	colon := bytes.IndexByte(s.rest[:min(3, len(s.rest))], ':')
	hasClock := colon > 0 || s.take('T')
	if t.NoDate = hasClock; !t.NoDate {
		t.Date, hasClock = s.date(6)
		hasClock = hasClock && (s.take(' ') || s.take('T'))
	}
	if hasClock {
		var name []byte
		if t.TimeOfDay, name = s.clock(); len(name) > 0 && !s.failed {
			t.Zone, _ = z.Named(name)
			s.failed = t.Zone == nil
		}
	}
	return t, !s.failed && s.done()
}

// ParseTimestamp reads an instant as a cast does, in z unless the text names a zone. A time alone is today's.
func (z *Zone) ParseTimestamp(text []byte) (int64, bool) {
	if wall, ok := usualWall(text); ok {
		return z.Instant(wall), true
	}
	t, ok := z.Scan(text)
	if !ok {
		return 0, false
	}
	if t.Zone != nil {
		z = t.Zone
	}
	if t.NoDate {
		t.Date = z.Date(time.Now().UnixMicro())
	}
	wall, ok := Join(t.Date, t.TimeOfDay)
	instant, fits := MulAdd(wall, 1, z.Instant(wall)-wall)
	return instant, ok && fits
}

// ParseWall reads a wall time as a cast to TIMESTAMP_NTZ does. A zone in the text is checked, and then ignored.
func (z *Zone) ParseWall(text []byte) (int64, bool) {
	if wall, ok := usualWall(text); ok {
		return wall, true
	}
	t, ok := z.Scan(text)
	wall, fits := Join(t.Date, t.TimeOfDay)
	return wall, ok && fits && !t.NoDate
}

// Special returns the wall time that epoch, now, today, yesterday or tomorrow stands for in a constant.
func (z *Zone) Special(text []byte, now time.Time) (wall int64, isEpoch, ok bool) {
	wall = z.Wall(now.UnixMicro())
	today := wall - FloorMod(wall, Day)
	word, zone, hasZone := bytes.Cut(Trim(text), []byte(" "))
	if hasZone { // Spark checks it, and takes the day from the session's zone all the same
		if _, err := z.Named(Trim(zone)); err != nil || bytes.EqualFold(word, []byte("now")) {
			return 0, false, false
		}
	}
	switch string(bytes.ToLower(word)) {
	case "epoch":
		return 0, true, true
	case "now":
		return wall, false, true
	case "today":
		return today, false, true
	case "yesterday":
		return today - Day, false, true
	case "tomorrow":
		return today + Day, false, true
	}
	return 0, false, false
}
