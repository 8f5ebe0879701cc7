package xml

import (
	"encoding/hex"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// column is a vector that members are read into, or a part of one.
type column struct {
	*text.Column
	parts  []*column
	byName map[string]*column
}

func newColumn(f *text.Format, v *vector.Vector) *column {
	c := &column{Column: f.NewColumn(types.Field{Type: v.Type}, "", v), byName: map[string]*column{}}
	for i, field := range v.Type.Fields() {
		c.parts = append(c.parts, newColumn(f, v.Children[i]))
		c.byName[field.Name] = c.parts[i]
	}
	return c
}

// NewCellReader returns what from_xml reads with. The vector is a struct, in which no array is an element or a map's
// value. As in Spark, reading stops at the first value that does not fit.
func NewCellReader(v *vector.Vector, o *format.Options, session conf.Settings) text.CellReader {
	r := reader{readOptions(o)}
	root := newColumn(&text.Format{Settings: text.NewSettings("xml", o, session)}, v)
	return func(data []byte, row int) bool {
		document, err := parse(data, true)
		if err != nil {
			r.setStruct(root, row, &node{})
			return false
		}
		return r.setStruct(root, row, document.element())
	}
}

type reader struct{ options }

func (r *reader) setStruct(c *column, row int, e *node) bool {
	for _, field := range c.parts {
		field.Vector.SetNull(row)
	}
	return r.members(e, func(name string, member *node) bool {
		field := c.byName[name]
		switch {
		case field == nil:
			return true
		case field.Type.Kind() == types.KindArray:
			return r.addElement(field, row, member)
		}
		return r.set(field, row, member)
	})
}

// addElement lengthens an array, which is the last in its vector.
func (r *reader) addElement(c *column, row int, member *node) bool {
	elements := c.parts[0]
	at := elements.Vector.Grow(1)
	if !r.set(elements, at, member) {
		return false
	}
	span := &vector.Values[vector.Span](c.Vector)[row]
	if c.Vector.IsNull(row) {
		c.Present(row)
		*span = vector.Span{Offset: int32(at)}
	}
	span.Len++
	return true
}

// set reads a member into a row, and reports whether it fits. If not, the row is NULL.
func (r *reader) set(c *column, row int, member *node) (fits bool) {
	c.Present(row)
	isElement, kind := member.kind == xpath.ElementNode, c.Type.Kind()
	switch {
	case isElement && kind == types.KindStruct:
		fits = r.setStruct(c, row, member)
	case isElement && len(member.children) == 0 && kind != types.KindString:
		c.Vector.SetNull(row)
		return true
	case isElement && kind == types.KindMap:
		fits = r.setMap(c, row, member)
	case !c.Type.IsNested() && (kind == types.KindString || member.element() == nil):
		content, isNull := r.contentOf(member)
		if isNull {
			c.Vector.SetNull(row)
			return true
		}
		fits = setScalar(c, row, content)
	}
	if !fits {
		c.Vector.SetNull(row)
	}
	return fits
}

func (r *reader) setMap(c *column, row int, e *node) bool {
	keys, values := c.parts[0], c.parts[1]
	first, places := keys.Vector.Len(), map[string]int{}
	fits := r.members(e, func(name string, member *node) bool {
		at, isKnown := places[name]
		if !isKnown {
			keys.Vector.AppendString(name)
			at = values.Vector.Grow(1)
			places[name] = at
		}
		return r.set(values, at, member)
	})
	vector.Values[vector.Span](c.Vector)[row] = vector.Span{Offset: int32(first), Len: int32(len(places))}
	return fits
}

var binaryMarks = strings.NewReplacer("[", "", "]", "", " ", "")

func setScalar(c *column, row int, content string) bool {
	switch t := c.Type; {
	case t == types.Binary:
		decoded, err := hex.DecodeString(binaryMarks.Replace(content))
		return err == nil && c.Parse(c.Vector, row, decoded)
	case t == types.Boolean && (content == "0" || content == "1"):
		vector.Values[bool](c.Vector)[row] = content == "1"
		return true
	case t.IsNumeric() && !t.IsInteger():
		content = strings.ReplaceAll(content, ",", "")
	}
	return c.Parse(c.Vector, row, []byte(content))
}
