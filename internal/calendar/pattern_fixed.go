package calendar

import (
	"strings"
)

// The parts of a wall time that take two digits each. A year is a century and a year of that.
const (
	centuryPart = iota
	yearPart
	monthPart
	dayPart
	hourPart
	minutePart
	secondPart
	partCount
)

// fixedForm is a pattern, such as dd/MM/yyyy HH:mm, all of whose fields are numbers with a fixed place. It serves the
// years from 0 to 9999.
type fixedForm struct {
	// template is the text with zeros for digits.
	template []byte
	pairs    []digitPair
	// literals holds the places of what is not a digit.
	literals []int
	// The fraction of a second has fractionDigits, from 0 to 6, at fractionAt.
	fractionAt, fractionDigits int
	// absent holds the values of the parts that the form lacks.
	absent [partCount]int
}

type digitPair struct{ at, part int }

// fixedFormOf returns nil unless the items have such a form, with no field twice.
func fixedFormOf(items []item) *fixedForm {
	f := &fixedForm{absent: [partCount]int{centuryPart: 19, yearPart: 70, monthPart: 1, dayPart: 1}}
	var seen [256]bool
	for i, it := range items {
		at, part := len(f.template), yearPart+strings.IndexByte("yMdHms", it.letter)
		switch {
		case it.letter == 0 && it.section == nil && !strings.ContainsAny(it.literal, "0123456789"):
			for place := range len(it.literal) {
				f.literals = append(f.literals, at+place)
			}
			f.template = append(f.template, it.literal...)
			continue
		case seen[it.letter]:
			return nil
		case it.letter == 'y' && it.count == 4:
			f.pairs = append(f.pairs, digitPair{at, centuryPart}, digitPair{at + 2, yearPart})
		case part >= yearPart && it.count == 2:
			f.pairs = append(f.pairs, digitPair{at, part})
			if part == yearPart {
				f.absent[centuryPart] = 20
			}
		case it.letter == 'S' && it.count <= 6 && i > 0 && items[i-1].letter == 0:
			f.fractionAt, f.fractionDigits = at, it.count
		default:
			return nil
		}
		seen[it.letter] = true
		f.template = append(f.template, "000000"[:it.count]...)
	}
	return f
}

// twoDigits holds the numbers below 100.
var twoDigits = func() (table [128][2]byte) {
	for n := range byte(100) {
		table[n] = [2]byte{'0' + n/10, '0' + n%10}
	}
	return table
}()

// append reports whether the year is one that the form serves, and otherwise appends nothing.
func (f *fixedForm) append(dst []byte, wall int64) ([]byte, bool) {
	date, clock := Split(wall)
	year, month, day := Civil(date)
	if uint(year) > 9999 {
		return dst, false
	}
	seconds := uint32(uint64(clock) / uint64(Second))
	parts := [8]uint32{
		uint32(year) / 100, uint32(year) % 100, uint32(month), uint32(day),
		seconds / 3600, seconds / 60 % 60, seconds % 60,
	}
	dst = append(dst, f.template...)
	text := dst[len(dst)-len(f.template):]
	for _, pair := range f.pairs {
		*(*[2]byte)(text[pair.at:]) = twoDigits[parts[pair.part&7]&127]
	}
	if f.fractionDigits > 0 {
		var micros [6]byte
		copy(text[f.fractionAt:][:f.fractionDigits], AppendPadded(micros[:0], clock%Second, 6))
	}
	return dst, true
}

// parse returns the wall time of a text that has exactly this form. It may refuse one that the pattern takes.
func (f *fixedForm) parse(text []byte) (wall int64, ok bool) {
	if len(text) != len(f.template) {
		return 0, false
	}
	for _, at := range f.literals {
		if text[at] != f.template[at] {
			return 0, false
		}
	}
	parts := f.absent
	for _, pair := range f.pairs {
		tens, ones := text[pair.at]-'0', text[pair.at+1]-'0'
		if tens > 9 || ones > 9 {
			return 0, false
		}
		parts[pair.part] = int(10*tens + ones)
	}
	var micros int64
	if f.fractionDigits > 0 {
		s := scanner{rest: text[f.fractionAt:][:f.fractionDigits]}
		if micros, _ = s.fraction(); !s.done() {
			return 0, false
		}
	}
	date, ok := Date(100*parts[centuryPart]+parts[yearPart], parts[monthPart], parts[dayPart])
	hour, minute, second := parts[hourPart], parts[minutePart], parts[secondPart]
	wall = int64(date)*Day + int64(3600*hour+60*minute+second)*Second + micros
	return wall, ok && hour < 24 && minute < 60 && second < 60
}
