package calendar

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"time"
)

// fieldLetters orders the values that a reading holds; L shares the place of M.
const fieldLetters = "GyDMdahKkHmsS"

// reading is the state of a parse. It is copied before an optional section, and put back if that fails.
type reading struct {
	scanner
	values [len(fieldLetters)]int
	has    uint16
	zone   *Zone
	// offset holds if hasOffset is set.
	offset    int64
	hasOffset bool
}

// Parse reads a text that matches the whole pattern. A missing field is that of the start of 1970. It returns the wall
// time, and the instant: in the text's own zone if it has one, and otherwise in the given one.
func (p *Pattern) Parse(text []byte, zone *Zone) (wall, instant int64, ok bool) {
	if p.fixed != nil {
		if wall, ok := p.fixed.parse(text); ok {
			return wall, zone.Instant(wall), true
		}
	}
	r := reading{scanner: scanner{rest: text}}
	r.items(p.items, zone)
	date, clock := r.date(), r.clock()
	wall, ok = Join(date, clock)
	if !r.hasOffset {
		r.offset = wall - cmp.Or(r.zone, zone).Instant(wall)
	}
	return wall, wall - r.offset, ok && !r.failed && r.done()
}

func (r *reading) items(items []item, zone *Zone) {
	for i := 0; i < len(items) && !r.failed; i++ {
		switch it := &items[i]; it.letter {
		case 0:
			if it.section == nil {
				r.require(r.word(it.literal))
				continue
			}
			before := *r
			if r.items(it.section, zone); r.failed {
				*r = before
			}
		case 'G':
			r.name('G', 0, 2, func(era int) string { return eraNames[era+it.count/4*2] })
		case 'a':
			r.name('a', 0, 2, func(half int) string { return halfNames[half] })
		case 'V', 'z':
			r.readZone(it, zone)
		case 'X', 'x', 'Z', 'O':
			r.readOffset(offsetFormOf(it))
		default:
			if least, most := it.digits(); least > 0 {
				r.numeric(it, least, most)
			} else {
				r.name('M', 1, 13, func(month int) string { return shortened(time.Month(month).String(), it.count) })
			}
		}
	}
}

func (r *reading) require(condition bool) { r.failed = r.failed || !condition }

// word passes a text, in any case, if it comes next.
func (r *reading) word(text string) bool {
	if len(r.rest) < len(text) || string(r.rest[:len(text)]) != text && !bytes.EqualFold(r.rest[:len(text)], []byte(text)) {
		return false
	}
	r.rest = r.rest[len(text):]
	return true
}

func (r *reading) name(letter byte, from, to int, nameOf func(int) string) {
	for value := from; value < to; value++ {
		if r.word(nameOf(value)) {
			r.set(letter, value)
			return
		}
	}
	r.failed = true
}

// set fails if the field already has another value.
func (r *reading) set(letter byte, value int) {
	if letter == 'L' {
		letter = 'M'
	}
	at := strings.IndexByte(fieldLetters, letter)
	r.require(r.has&(1<<at) == 0 || r.values[at] == value)
	r.values[at], r.has = value, r.has|1<<at
}

// get fails if the field is out of range. A field that was not read is the least.
func (r *reading) get(letter byte, least, most int) (value int, has bool) {
	at := strings.IndexByte(fieldLetters, letter)
	if r.has&(1<<at) == 0 {
		return least, false
	}
	r.require(r.values[at] >= least && r.values[at] <= most)
	return r.values[at], true
}

// upTo reads from least to most digits, leaving the reserved ones at the end of their run.
func (r *reading) upTo(least, most, reserved int) (value, count int) {
	for count < min(len(r.rest), most+reserved) && r.rest[count]-'0' <= 9 {
		count++
	}
	if count < least {
		r.failed = true
		return 0, 0
	}
	count = max(least, count-reserved)
	for _, c := range r.rest[:count] {
		value = value*10 + int(c-'0')
	}
	r.rest = r.rest[count:]
	return value, count
}

func (r *reading) numeric(it *item, least, most int) {
	signed := it.letter == 'y' && it.count != 2
	minus := signed && r.take('-')
	plus := signed && !minus && it.count >= 4 && r.take('+')
	value, count := r.upTo(least, most, it.reserved)
	switch {
	case minus:
		value = -value
		r.require(value != 0)
	case it.letter == 'y' && it.count == 2:
		value += 2000
	case it.letter == 'y' && it.count >= 4:
		r.require(plus == (count > it.count))
	case it.letter == 'S':
		value *= int(math.Pow10(9 - count))
	}
	r.set(it.letter, value)
}

func (r *reading) readOffset(form offsetForm) {
	r.offset, r.hasOffset = 0, true
	r.require(r.word(form.prefix))
	if r.done() || r.rest[0] != '+' && r.rest[0] != '-' {
		r.require(form.prefix != "" || form.zero != "" && r.word(form.zero))
		return
	}
	sign, width := int64(r.sign()), 2
	if form.prefix != "" {
		width = form.least
	}
	hours, _ := r.upTo(width, 2, 0)
	r.offset = int64(hours) * Hour
	for i, unit := range []int64{Minute, Second}[:form.most-1] {
		before := r.scanner
		r.require(!form.colon || r.take(':'))
		part, _ := r.upTo(2, 2, 0)
		if r.require(part < 60); r.failed && i+1 >= form.least {
			r.scanner = before
			break
		}
		r.offset += int64(part) * unit
	}
	r.require(r.offset <= 18*Hour)
	r.offset *= sign
}

func (r *reading) date() int32 {
	year, hasYear := r.get('y', -999999, 999999)
	if era, hasEra := r.get('G', 0, 1); !hasYear {
		year = 1970
	} else if r.require(!hasEra || year > 0); hasEra && era == 0 {
		year = 1 - year
	}
	if ordinal, ok := r.get('D', 1, 337+MonthLength(year, 2)); ok {
		_, month, day := Civil(int32(Days(year, 1, ordinal)))
		r.set('M', month)
		r.set('d', day)
	}
	month, _ := r.get('M', 1, 12)
	day, _ := r.get('d', 1, 31)
	date, ok := Date(year, month, day)
	r.require(ok)
	return date
}

func (r *reading) clock() int64 {
	if hour, ok := r.get('k', 1, 24); ok {
		r.set('H', hour%24)
	}
	if hour, ok := r.get('h', 1, 12); ok {
		r.set('K', hour%12)
	}
	if hour, ok := r.get('H', 0, 23); ok {
		r.set('a', hour/12)
		r.set('K', hour%12)
	}
	half, _ := r.get('a', 0, 1)
	hour, _ := r.get('K', 0, 11)
	minute, _ := r.get('m', 0, 59)
	second, _ := r.get('s', 0, 59)
	nanos, _ := r.get('S', 0, 999999999)
	return int64(12*half+hour)*Hour + int64(minute)*Minute + int64(second)*Second + int64(nanos/1000)
}
