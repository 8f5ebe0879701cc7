package json

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
)

// Path picks values out of JSON, as get_json_object does.
type Path []pathStep

// pathStep is a name or, if that is empty, an index.
type pathStep struct {
	name  string
	index int
}

const everyIndex = -1

var pathStepForm = lazy.Regexp(`^\s*(?:\.\s*([^.\[*][^.\[]*)|\['([^'?]+)'\]|\[(?:(\d{1,18})|\*)\])`)

// CompilePath reads a path such as $.a[0]['b c'][*], and reports whether it is one.
func CompilePath(text string) (p Path, ok bool) {
	for text, ok = strings.CutPrefix(text, "$"); ok && text != ""; {
		parts := pathStepForm().FindStringSubmatch(text)
		if parts == nil || parts[2] == "*" {
			return nil, false
		}
		index, err := strconv.Atoi(parts[3])
		if err != nil {
			index = everyIndex
		}
		p, text = append(p, pathStep{parts[1] + parts[2], index}), text[len(parts[0]):]
	}
	return p, ok
}

func (p Path) takesEvery() bool { return len(p) > 0 && p[0] == pathStep{index: everyIndex} }

// style is how what a path picks is written.
type style uint8

const (
	bare      style = iota // a string has no quotes
	quoted                 // as JSON
	flattened              // as JSON, with the items of arrays in their place
)

// Append appends what the path picks, and reports whether the data is JSON and has any.
func (p Path) Append(dst, data []byte) ([]byte, bool) {
	c := cursor{data: data, syntax: pathSyntax}
	dst, found := c.pick(dst, p, bare)
	return bytes.TrimSuffix(dst, []byte(",")), found && c.fault == ""
}

// pick reads the value that is next. It writes a comma after each value.
func (c *cursor) pick(dst []byte, p Path, s style) (_ []byte, found bool) {
	switch first := c.peek(); {
	case len(p) == 0 && isQuote(first) && s == bare:
		return append(append(dst, c.string()...), ','), true
	case len(p) == 0 && first == '[' && s == flattened:
		dst, count := c.pickEach(dst, p, s)
		return dst, count > 0
	case len(p) == 0:
		return append(c.appendCompact(dst), ','), true
	case first == '{' && p[0].name != "":
		for more := c.enter('}'); more; more = c.more('}') {
			if string(c.key()) == p[0].name && !found && c.peek() != 'n' {
				dst, found = c.pick(dst, p[1:], s)
			} else {
				c.skip()
			}
		}
	case first == '[' && p.takesEvery():
		return c.pickEvery(dst, p[1:], s)
	case first == '[' && p[0].name == "":
		if p[1:].takesEvery() {
			s = quoted
		}
		for i, more := 0, c.enter(']'); more; i, more = i+1, c.more(']') {
			if i == p[0].index {
				dst, found = c.pick(dst, p[1:], s)
			} else {
				c.skip()
			}
		}
	default:
		c.skip()
	}
	return dst, found
}

// pickEvery writes an array of what the items give. The outermost [*] gives a single value without brackets.
func (c *cursor) pickEvery(dst []byte, rest Path, s style) ([]byte, bool) {
	start, inner, keepsBrackets := len(dst), max(s, quoted), s == quoted
	if rest.takesEvery() {
		rest, inner, keepsBrackets = rest[1:], flattened, true
	}
	dst, count := c.pickEach(append(dst, '['), rest, inner)
	switch {
	case keepsBrackets || count > 1:
		return append(closeWith(dst, ']'), ','), count > 0
	case count == 1:
		return slices.Delete(dst, start, start+1), true
	}
	return dst[:start], false
}

func (c *cursor) pickEach(dst []byte, p Path, s style) (_ []byte, count int) {
	for more := c.enter(']'); more; more = c.more(']') {
		var found bool
		dst, found = c.pick(dst, p, s)
		count += vector.OneIf(found)
	}
	return dst, count
}

// EachMember visits the members of an object, and reports whether the data is one. It lends each value as text, which
// has no quotes for a string, and is nil for null.
func EachMember(data []byte, visit func(name, value []byte)) bool {
	c := cursor{data: data, syntax: pathSyntax}
	if c.peek() != '{' {
		return false
	}
	var name, value []byte
	for more := c.enter('}'); more; more = c.more('}') {
		if name = append(name[:0], c.key()...); c.peek() == 'n' {
			c.skip()
			visit(name, nil)
		} else {
			value, _ = c.pick(value[:0], nil, bare)
			visit(name, value[:len(value)-1])
		}
	}
	return c.fault == ""
}

// ArrayLength counts the items of an array, and reports whether the data is one.
func ArrayLength(data []byte) (count int, ok bool) {
	c := cursor{data: data, syntax: pathSyntax}
	if c.peek() != '[' {
		return 0, false
	}
	for more := c.enter(']'); more; more = c.more(']') {
		c.skip()
		count++
	}
	return count, c.fault == ""
}
