package xml

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const errContent types.ErrorClass = "INVALID_XML_CONTENT"

// Writer writes structs as documents. It serves one goroutine.
type Writer struct {
	options
	rowTag, itemTag, indent string
	output                  *text.Output
	scalars                 map[types.Type]text.Appender
	scratch                 []byte

	out   []byte
	depth int
	// inTag is set while a start tag lacks its bracket, and afterElement if an element was the last thing written.
	inTag, afterElement bool
	err                 error
}

// NewWriter returns what to_xml writes with.
func NewWriter(o *format.Options, session conf.Settings) *Writer {
	o.Refuse("validateName", "true")
	return &Writer{
		options: readOptions(o), rowTag: o.Text("rowTag", "ROW"), itemTag: o.Text("arrayElementName", "item"),
		indent: o.Text("indent", "    "), output: text.NewOutput("", o, session), scalars: map[types.Type]text.Appender{},
	}
}

// Append appends a row of a flat vector of structs. It fails at a name or a character that XML cannot hold.
func (w *Writer) Append(dst []byte, v *vector.Vector, row int) ([]byte, error) {
	w.out, w.err = dst, nil
	w.element(w.rowTag, v, row)
	if w.indent == "" {
		w.out = append(w.out, '\n')
	}
	return w.out, w.err
}

const nameStart = `:A-Z_a-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{2070}-\x{218F}` +
	`\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFC}\x{10000}-\x{EFFFF}`

var validName = lazy.Regexp(`^[` + nameStart + `][-.0-9\x{B7}\x{300}-\x{36F}` + nameStart + `]*$`)

func (w *Writer) name(name string) {
	if !validName().MatchString(name) {
		w.err = errContent.Errorf("%.60q cannot be a name in XML", name)
	}
	w.out = append(w.out, name...)
}

func (w *Writer) closeTag() {
	if w.inTag {
		w.out = append(w.out, '>')
	}
	w.inTag = false
}

func (w *Writer) newLine() {
	if w.indent != "" {
		w.out = append(append(w.out, '\n'), strings.Repeat(w.indent, w.depth)...)
	}
}

func (w *Writer) element(name string, v *vector.Vector, row int) {
	if w.depth > 0 {
		w.closeTag()
		w.newLine()
	}
	w.out = append(w.out, '<')
	w.name(name)
	w.inTag, w.afterElement = true, false
	w.depth++
	w.content(v, row)
	w.depth--
	if w.afterElement {
		w.newLine()
	}
	if w.inTag {
		w.out = append(w.out, "/>"...)
	} else {
		w.out = append(w.out, "</"+name+">"...)
	}
	w.inTag, w.afterElement = false, true
}

func (w *Writer) content(v *vector.Vector, row int) {
	switch {
	case v.IsNull(row) || !v.Type.IsNested():
		w.closeTag()
		w.escaped(w.textOf(v, row), false)
		w.afterElement = false
	case v.Type.Kind() == types.KindArray:
		w.child(w.itemTag, v, row)
	default:
		w.eachField(v, row, true, w.attribute)
		w.eachField(v, row, false, w.child)
	}
}

// eachField visits those fields of a struct, or entries of a map, that are attributes, or else the others.
func (w *Writer) eachField(v *vector.Vector, row int, attributes bool, visit func(string, *vector.Vector, int)) {
	offer := func(name string, values *vector.Vector, at int) {
		if attributes == (strings.HasPrefix(name, w.attributePrefix) && name != w.valueTag) {
			visit(name, values, at)
		}
	}
	if v.Type.Kind() == types.KindStruct {
		for i, field := range v.Type.Fields() {
			offer(field.Name, v.Children[i], row)
		}
		return
	}
	for at, end := kernel.Range(v, row); at < end; at++ {
		offer(string(w.textOf(v.Children[0], at)), v.Children[1], at)
	}
}

func (w *Writer) attribute(name string, v *vector.Vector, row int) {
	if v.IsNull(row) && !w.hasNullValue {
		return
	}
	w.out = append(w.out, ' ')
	w.name(name[len(w.attributePrefix):])
	w.out = append(w.out, `="`...)
	w.escaped(w.textOf(v, row), true)
	w.out = append(w.out, '"')
}

// child writes an element, or one for each item of an array.
func (w *Writer) child(name string, v *vector.Vector, row int) {
	from, to := row, row+1
	if v.Type.Kind() == types.KindArray && !v.IsNull(row) {
		from, to = kernel.Range(v, row)
		v = v.Children[0]
	}
	for at := from; at < to; at++ {
		switch {
		case v.IsNull(at) && !w.hasNullValue:
		case name == w.valueTag && !v.Type.IsNested():
			w.content(v, at)
		default:
			w.element(name, v, at)
		}
	}
}

// textOf lends the text of a value.
func (w *Writer) textOf(v *vector.Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return []byte(w.nullValue)
	case v.Type == types.Binary:
		return fmt.Appendf(nil, "[% X]", v.Bytes(row))
	case w.scalars[v.Type] == nil:
		w.scalars[v.Type] = w.output.NewAppender(v.Type)
	}
	w.scratch = w.scalars[v.Type](w.scratch[:0], v, row)
	return w.scratch
}

func (w *Writer) escaped(value []byte, inAttribute bool) {
	for at, r := range string(value) {
		switch {
		case r == '&':
			w.out = append(w.out, "&amp;"...)
		case r == '<':
			w.out = append(w.out, "&lt;"...)
		case r == '>' && !inAttribute && (at == 0 || value[at-1] == ']'): // which could end "]]>"
			w.out = append(w.out, "&gt;"...)
		case r == '"' && inAttribute:
			w.out = append(w.out, "&quot;"...)
		case r == '\r', inAttribute && (r == '\n' || r == '\t'):
			w.out = fmt.Appendf(w.out, "&#x%x;", r)
		case r < ' ' && r != '\n' && r != '\t':
			w.err = errContent.Errorf("XML cannot hold the character %U", r)
		default:
			w.out = utf8.AppendRune(w.out, r)
		}
	}
}
