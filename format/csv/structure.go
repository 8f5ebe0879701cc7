package csv

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
)

// Text is regular as long as each quote opens a field, closes one or is doubled within one, and nothing else can
// escape a character or start a comment. Whether a byte is inside quotes then follows from the number of quotes before
// it, so the ends of fields are found 64 bytes at a time, with no branch on any of them. The scanner takes the rest.

// windowWords is how many words of 64 bytes are matched at once.
const windowWords = 32

// structure walks regular text, from the start of a record on.
type structure struct {
	*dialect
	data []byte
	// at is where the next window starts. isOver is set once the text has ended, or is not regular.
	at     int
	isOver bool
	// These carry from one word to the next: all ones inside quotes; 1 after a separator; 1 after a closing quote.
	inside, afterSeparator, afterClosing uint64

	// For the last window: the delimiters and line ends outside quotes, with the second of each two quotes; and those
	// line ends alone.
	marks, lineEnds []uint64
	room            [4][windowWords]uint64
}

// hasStructure reports whether text in the dialect can be regular, and is quick to match.
func (d *dialect) hasStructure() bool {
	return simd.IsAccelerated() && len(d.delimiter) == 1 && d.quote != 0 && d.quote != d.delimiter[0] && !isLineEnd(d.quote) &&
		!d.trimLeft && !d.trimRight && !d.inCell && (d.delimiter[0] > ' ' || d.delimiter[0] == '\t')
}

func (s *structure) start(d *dialect, data []byte, at int) {
	s.dialect = d
	s.data = data
	s.at = at
	s.isOver = false
	s.inside = 0
	s.afterSeparator = 1
	s.afterClosing = 0
}

// oddities returns the bytes that end regular text wherever they are, if there are any.
func (d *dialect) oddities() (a, b byte, ok bool) {
	escape := d.escape
	if escape == d.quote {
		escape = 0
	}
	return cmp.Or(escape, d.comment), cmp.Or(d.comment, escape), escape != 0 || d.comment != 0
}

// nextWindow sets marks and lineEnds, and returns where their first bit lies. They stop short where the text is over.
func (s *structure) nextWindow() (from int) {
	from = s.at
	window := s.data[from:min(from+64*windowWords, len(s.data))]
	s.at += len(window)
	s.isOver = s.at == len(s.data)
	s.marks = simd.Match(s.room[0][:], window, s.delimiter[0], s.delimiter[0])
	s.lineEnds = simd.Match(s.room[1][:], window, '\n', '\r')
	quotes := simd.Match(s.room[2][:], window, s.quote, s.quote)
	odd := s.room[3][:len(quotes)]
	if a, b, ok := s.oddities(); ok {
		simd.Match(odd, window, a, b)
	} else {
		clear(odd)
	}
	for i := range quotes {
		irregular := odd[i] | s.readWord(quotes[i], &s.marks[i], &s.lineEnds[i])
		if irregular != 0 {
			before := irregular&-irregular - 1
			s.marks[i] &= before
			s.lineEnds[i] &= before
			s.marks = s.marks[:i+1]
			s.lineEnds = s.lineEnds[:i+1]
			s.isOver = true
			break
		}
	}
	return from
}

// readWord turns the delimiters and line ends of one word into its marks, and returns the bytes that are not regular.
func (s *structure) readWord(quotes uint64, marks, lineEnds *uint64) (irregular uint64) {
	inside := prefixParity(quotes) ^ s.inside // with each opening quote, and without each closing one
	separators := (*marks | *lineEnds) &^ inside
	opening, closing := quotes&inside, quotes&^inside
	afterSeparator := separators<<1 | s.afterSeparator
	afterClosing := closing<<1 | s.afterClosing
	doubled := opening & afterClosing
	irregular = opening&^(afterSeparator|afterClosing) | afterClosing&^(separators|opening)
	if s.escape != s.quote {
		irregular |= doubled
	}
	if !s.multiLine {
		irregular |= *lineEnds & inside
	}
	*marks = separators | doubled
	*lineEnds &^= inside
	s.inside = uint64(int64(inside) >> 63)
	s.afterSeparator = separators >> 63
	s.afterClosing = closing >> 63
	return irregular
}

// prefixParity sets each bit that has an odd number of set ones at or below it.
func prefixParity(word uint64) uint64 {
	word ^= word << 1
	word ^= word << 2
	word ^= word << 4
	word ^= word << 8
	word ^= word << 16
	return word ^ word<<32
}

// regularRecords returns the length of the whole records at the start of data that are regular.
func (d *dialect) regularRecords(data []byte) (whole int) {
	var s structure
	for s.start(d, data, 0); !s.isOver; {
		from := s.nextWindow()
		for i, word := range slices.Backward(s.lineEnds) {
			if word != 0 {
				whole = from + 64*i + bits.Len64(word)
				break
			}
		}
	}
	return whole
}

// regularScanner splits the regular records of some text.
type regularScanner struct {
	structure
	// positions has the marks of the last window, from next on.
	positions []int32
	next      int
	// resumesAt is where it may go on without a new start. After a record that was not regular, it rests for longer each time.
	resumesAt     int
	rest, resting int
}

// forget is called when the text is no longer what it was.
func (r *regularScanner) forget() { r.data = nil }

func (r *regularScanner) refill() {
	from := int32(r.nextWindow())
	positions := vector.Sized(r.positions, 64*windowWords)
	n := 0
	for _, word := range r.marks {
		for ; word != 0; word &= word - 1 {
			positions[n] = from + int32(bits.TrailingZeros64(word))
			n++
		}
		from += 64
	}
	r.positions = positions[:n]
	r.next = 0
}

// record is that of the scanner, whose fields it sets. It reports false unless the record is regular, and has a line end.
func (r *regularScanner) record(s *scanner, data []byte, at int) (end int, ok bool) {
	if r.resting > 0 {
		r.resting--
		return 0, false
	}
	if r.data != nil && at == r.resumesAt+1 && isLineEnd(data[r.resumesAt]) {
		r.resumesAt++
	}
	if r.data == nil || at != r.resumesAt {
		r.start(&s.dialect, data, at)
		r.positions = r.positions[:0]
		r.next = 0
	}
	end, ok = r.fields(s, data, at)
	if ok {
		r.resumesAt = end + 1
		r.rest = 0
	} else {
		const longestRest = 256
		r.forget()
		r.resting = r.rest
		r.rest = min(2*r.rest+1, longestRest)
	}
	return end, ok
}

func (r *regularScanner) fields(s *scanner, data []byte, start int) (end int, ok bool) {
	fields, delimiter, quote := s.fields[:0], s.delimiter[0], s.quote
	s.scratch = s.scratch[:0]
	s.flaw = noFlaw
	isEscaped := false
	for len(fields) < maxColumns {
		for i, position := range r.positions[r.next:] {
			end := int(position)
			mark := data[end]
			if mark == quote {
				isEscaped = true
				continue
			}
			if end < start {
				continue
			}
			field := data[start:end]
			if end == start {
				field = nil
			} else if field[0] == quote {
				field = field[1 : len(field)-1]
			}
			if isEscaped {
				field = s.unescape(field)
				isEscaped = false
			}
			fields = append(fields, field)
			start = end + 1
			if mark != delimiter {
				r.next += i + 1
				s.fields = fields
				return end, len(fields) <= maxColumns
			}
		}
		if r.isOver {
			break
		}
		r.refill()
	}
	return 0, false
}
