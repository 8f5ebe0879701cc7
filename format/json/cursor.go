package json

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/flint/flint/internal/jsonstring"
)

// maxDepth is how deep arrays and objects may nest, as it is in Spark.
const maxDepth = 1000

const tooDeep = "arrays and objects nest over 1000 levels deep"

// cursor reads JSON. At the first fault it jumps to the end, so that every loop over it stops.
type cursor struct {
	data      []byte
	at, depth int
	fault     string
	faultAt   int
	scratch   []byte
	syntax
}

func (c *cursor) fail(fault string) {
	if c.fault == "" {
		c.fault, c.faultAt, c.at = fault, c.at, len(c.data)
	}
}

func (c *cursor) expected(what string) {
	switch next := c.peek(); {
	case c.at == len(c.data):
		c.fail("the JSON is cut short where " + what + " should be")
	case next == '/':
		c.fail("JSON cannot have comments")
	case (next == ']' || next == '}') && what != "a comma":
		c.fail("there is a " + string(next) + " where " + what + " should be, as after a trailing comma")
	default:
		c.fail("there is " + strconv.Quote(string(c.data[c.at:min(c.at+12, len(c.data))])) + " where " + what + " should be")
	}
}

// peek moves past white space, and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.at < len(c.data); c.at++ {
		if b := c.data[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

// enter moves into the array or object that is next, and reports whether it has a first item.
func (c *cursor) enter(closer byte) bool {
	if c.at, c.depth = c.at+1, c.depth+1; c.depth > maxDepth {
		c.fail(tooDeep)
		return false
	} else if c.peek() == closer {
		c.at, c.depth = c.at+1, c.depth-1
		return false
	}
	return true
}

// more moves on after an item, and reports whether there is another.
func (c *cursor) more(closer byte) bool {
	switch c.peek() {
	case ',':
		c.at++
		return true
	case closer:
		c.at, c.depth = c.at+1, c.depth-1
	default:
		c.expected("a comma")
	}
	return false
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// key reads a name and its colon. The name is on loan until the next string is read.
func (c *cursor) key() []byte {
	var name []byte
	if isQuote(c.peek()) {
		name = c.string()
	} else if c.bareNames && c.fault == "" {
		name = c.bareName()
		if len(name) == 0 {
			c.expected("a name")
		}
	} else {
		c.expected("a name in quotes")
		return nil
	}
	c.colon()
	return name
}

func (c *cursor) colon() {
	if c.peek() == ':' {
		c.at++
	} else {
		c.expected("a colon")
	}
}

// string reads the string that is next. It points into the data or, if it had escapes, is on loan.
func (c *cursor) string() []byte {
	quote, start := c.data[c.at], c.at+1
	if c.noSingleQuotes && quote != '"' {
		c.expected("a string in double quotes")
		return nil
	}
	if c.at = jsonstring.PlainEnd(c.data, start, quote); c.at < len(c.data) && c.data[c.at] == quote {
		c.at++
		return c.data[start : c.at-1]
	}
	for c.scratch = c.scratch[:0]; ; c.at = jsonstring.PlainEnd(c.data, start, quote) {
		c.scratch = append(c.scratch, c.data[start:c.at]...)
		switch {
		case c.at < len(c.data) && c.data[c.at] == quote:
			c.at++
			return c.scratch
		case c.at+1 >= len(c.data):
			c.fail("the JSON is cut short inside a string")
			return nil
		case c.data[c.at] != '\\' && c.controlCharacters:
			start, c.scratch = c.at+1, append(c.scratch, c.data[c.at])
			continue
		case c.data[c.at] != '\\':
			c.fail("a string holds a line break or another control character")
			return nil
		}
		c.escape()
		start = c.at
	}
}

var escapes = [256]byte{'"': '"', '\'': '\'', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (c *cursor) escape() {
	if b := escapes[c.data[c.at+1]]; b != 0 {
		c.scratch, c.at = append(c.scratch, b), c.at+2
		return
	}
	if b := c.data[c.at+1]; c.anyEscape && b != 'u' {
		c.scratch, c.at = append(c.scratch, b), c.at+2
		return
	}
	r := c.codeUnit()
	if r < 0 {
		c.fail("a string holds a backslash that starts no escape")
		return
	}
	if c.at += 6; utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, c.codeUnit()); r != utf8.RuneError {
			c.at += 6
		}
	}
	c.scratch = utf8.AppendRune(c.scratch, r)
}

// codeUnit returns the \uXXXX that is next, or -1.
func (c *cursor) codeUnit() rune {
	if rest := c.data[c.at:]; len(rest) >= 6 && rest[0] == '\\' && rest[1] == 'u' {
		if unit, err := strconv.ParseUint(string(rest[2:6]), 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}

// token is the kind of a value that is neither a string nor nested.
type token uint8

const (
	null token = iota
	boolean
	integer
	fraction
)

var words = [...]struct {
	text  string
	token token
}{{"null", null}, {"true", boolean}, {"false", boolean}, {"NaN", fraction}, {"Infinity", fraction},
	{"-Infinity", fraction}, {"+Infinity", fraction}, {"-INF", fraction}, {"+INF", fraction}}

func digitsEnd(data []byte, at int) int {
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	return at
}

// scalar reads the number or word that is next, after peek. A fault gives null.
func (c *cursor) scalar() (token, []byte) {
	data, first := c.data, c.at
	if first < len(data) && data[first] == '-' {
		first++
	}
	end, kind := digitsEnd(data, first), integer
	if end == first {
		return c.word()
	}
	valid := data[first] != '0' || end == first+1 || c.leadingZeros
	if end < len(data) && data[end] == '.' {
		first, end, kind = end+1, digitsEnd(data, end+1), fraction
		valid = valid && end > first
	}
	if end < len(data) && data[end]|0x20 == 'e' {
		if first = end + 1; first < len(data) && (data[first] == '+' || data[first] == '-') {
			first++
		}
		end, kind = digitsEnd(data, first), fraction
		valid = valid && end > first
	}
	if !valid {
		c.expected("a number as JSON writes it")
		return null, nil
	}
	first, c.at = c.at, end
	return kind, data[first:end]
}

func (c *cursor) word() (token, []byte) {
	for _, word := range &words {
		if found := c.data[c.at:min(len(c.data), c.at+len(word.text))]; string(found) == word.text &&
			(!c.noNumberWords || word.token != fraction) {
			c.at += len(found)
			return word.token, found
		}
	}
	c.expected("a value")
	return null, nil
}

// skip checks the value that is next, and moves past it.
func (c *cursor) skip() {
	switch c.peek() {
	case '"', '\'':
		c.string()
	case '{':
		for more := c.enter('}'); more; more = c.more('}') {
			c.key()
			c.skip()
		}
	case '[':
		for more := c.enter(']'); more; more = c.more(']') {
			c.skip()
		}
	default:
		c.scalar()
	}
}
