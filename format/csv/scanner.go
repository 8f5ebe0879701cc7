package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/flint/flint/format/text"
)

// flaw is what is wrong with a record's quotes.
type flaw uint8

const (
	noFlaw flaw = iota
	// strayQuote is a quote in a quoted field that neither ends it nor is escaped. The field is then taken as written.
	strayQuote
	// misplacedQuote is a stray quote that comes after a delimiter or a line end, so the fields are in doubt.
	misplacedQuote
	unclosedQuote
)

// scanner splits records into fields.
type scanner struct {
	dialect
	// fields are those of the last record. One that is empty, and not quoted, is nil.
	fields  [][]byte
	flaw    flaw
	scratch []byte // holds the fields that had escapes
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func (d *dialect) endsLine(c byte) bool { return isLineEnd(c) && !d.inCell }

func (d *dialect) isSpace(c byte) bool { return c <= ' ' && !isLineEnd(c) && c != d.delimiter[0] }

func (d *dialect) skipSpace(data []byte, at int) int {
	for at < len(data) && d.isSpace(data[at]) {
		at++
	}
	return at
}

func (d *dialect) atDelimiter(data []byte, at int) bool {
	return data[at] == d.delimiter[0] && (len(d.delimiter) == 1 || bytes.HasPrefix(data[at:], []byte(d.delimiter)))
}

// skipBlank returns where the next line starts that is neither blank nor a comment.
func (d *dialect) skipBlank(data []byte, at int) int {
	for at < len(data) {
		if d.comment != 0 && data[at] == d.comment {
			at = text.LineEnd(data, at)
		}
		end := d.skipSpace(data, at)
		if end < len(data) && !isLineEnd(data[end]) {
			return at
		}
		at = end + 1
	}
	return len(data)
}

// bareEnd returns where a field that is not quoted ends. It looks at eight bytes at a time.
func (d *dialect) bareEnd(data []byte, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	delimiters := ones * uint64(d.delimiter[0])
	for ; at < len(data); at++ {
		for ; at+8 <= len(data); at += 8 {
			word := binary.LittleEndian.Uint64(data[at:])
			other := word ^ delimiters
			if hits := ((other-ones)&^other | (word-ones*('\r'+1))&^word) & tops; hits != 0 {
				at += bits.TrailingZeros64(hits) / 8
				break
			}
		}
		if at == len(data) || d.atDelimiter(data, at) || d.endsLine(data[at]) {
			break
		}
	}
	return at
}

// quotedEnd finds, for a field whose opening quote is just before a position, the quote that ends or spoils it, and
// then where the field ends. It also reports whether there are escapes before that quote.
func (d *dialect) quotedEnd(data []byte, at int) (quote, end int, escaped bool, f flaw) {
	for ; at < len(data) && (d.multiLine || !d.endsLine(data[at])); at++ {
		c := data[at]
		if c != d.quote && c != d.escape {
			continue
		}
		followed := at+1 < len(data)
		if c == d.escape && followed && (data[at+1] == d.quote || data[at+1] == d.escape) && c != 0 {
			at, escaped = at+1, true
		} else if c == d.quote && (!followed || data[at+1] != d.quote) {
			if end = d.skipSpace(data, at+1); end == len(data) || d.endsLine(data[end]) || d.atDelimiter(data, end) {
				return at, end, escaped, noFlaw
			} else if !d.closeAtLastQuote {
				return at, d.bareEnd(data, at), escaped, strayQuote
			}
		}
	}
	return at, at, escaped, unclosedQuote
}

// record reads the record at a position, and returns where it ends, before its line end.
func (s *scanner) record(data []byte, at int) int {
	s.fields, s.scratch, s.flaw = s.fields[:0], s.scratch[:0], noFlaw
	if len(s.delimiter) == 1 && !s.trimLeft && !s.trimRight && !s.inCell {
		var ended bool
		if at, ended = s.plainFields(data, at); ended {
			return at
		}
	}
	for {
		if s.trimLeft {
			at = s.skipSpace(data, at)
		}
		var field []byte
		if at < len(data) && data[at] == s.quote && s.quote != 0 {
			field, at = s.quoted(data, at+1)
		} else if end := s.bareEnd(data, at); end > at {
			for field, at = data[at:end], end; s.trimRight && len(field) > 0 && field[len(field)-1] <= ' '; {
				field = field[:len(field)-1]
			}
		}
		if s.fields = append(s.fields, field); at == len(data) || s.endsLine(data[at]) || len(s.fields) > maxColumns {
			return at
		}
		at += len(s.delimiter)
	}
}

// plainFields reads the first fields of a record, for as long as it meets no quote. It returns where the record ends
// or else where the next field starts. It looks at eight bytes at a time, each of them once.
func (s *scanner) plainFields(data []byte, start int) (next int, ended bool) {
	const ones, lows = 0x0101010101010101, 0x7F7F7F7F7F7F7F7F
	delimiter, fields := s.delimiter[0], s.fields
	delimiters, quotes := ones*uint64(delimiter), ones*uint64(s.quote)
	for at := start; at+8 <= len(data) && len(fields) < maxColumns-8; at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		a, b := word^delimiters, word^quotes
		ordinary := (a&lows + lows | a) & (b&lows + lows | b) & (word&lows + ones*(0x7F-'\r') | word)
		for hits := ^(ordinary | lows); hits != 0; hits &= hits - 1 {
			end := at + bits.TrailingZeros64(hits)/8
			field := data[start:end]
			if end == start {
				field = nil
			}
			if c := data[end]; c == s.quote || c != delimiter && !isLineEnd(c) {
				s.fields = fields
				return start, false
			} else if fields, start = append(fields, field), end+1; c != delimiter {
				s.fields = fields
				return end, true
			}
		}
	}
	s.fields = fields
	return start, false
}

func (s *scanner) quoted(data []byte, start int) (field []byte, end int) {
	quote, end, escaped, f := s.quotedEnd(data, start)
	if field = data[start:quote]; f == strayQuote {
		if s.bareEnd(data, start) < quote {
			f = misplacedQuote
		}
		field, escaped = data[start-1:end], false
	}
	if s.flaw = max(s.flaw, f); !escaped {
		return field, end
	}
	return s.unescape(field), end
}

// unescape returns the text of a quoted field, in the scratch space.
func (s *scanner) unescape(field []byte) []byte {
	from := len(s.scratch)
	for i := 0; i < len(field); i++ {
		if field[i] == s.escape && i+1 < len(field) && (field[i+1] == s.quote || field[i+1] == s.escape) {
			i++
		}
		s.scratch = append(s.scratch, field[i])
	}
	return s.scratch[from:]
}

// cut returns the length of the whole records at the start of data, where a quoted field may hold line ends. It goes
// from quote to quote, and agrees with record on which of them open a field.
func (d *dialect) cut(data []byte) (whole int) {
	if d.hasStructure() && bytes.IndexByte(data, d.quote) >= 0 {
		whole = d.regularRecords(data)
	}
	for at := whole; ; {
		next := bytes.IndexByte(data[at:], d.quote)
		if next < 0 {
			next = len(data) - at
		}
		if lines := text.CutLines(data[at : at+next]); lines > 0 {
			whole = at + lines
		}
		switch at += next; {
		case at == len(data):
			return whole
		case d.comment != 0 && data[whole] == d.comment:
			at = text.LineEnd(data, at)
		case d.opensField(data[whole:at]):
			_, at, _, _ = d.quotedEnd(data, at+1)
		default:
			at = d.bareEnd(data, at+1)
		}
	}
}

// opensField reports whether a field starts after the given start of a record.
func (d *dialect) opensField(before []byte) bool {
	for d.trimLeft && len(before) > 0 && d.isSpace(before[len(before)-1]) && !bytes.HasSuffix(before, []byte(d.delimiter)) {
		before = before[:len(before)-1]
	}
	return len(before) == 0 || bytes.HasSuffix(before, []byte(d.delimiter))
}
