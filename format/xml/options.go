package xml

import (
	"strings"

	"github.com/antchfx/xpath"

	"github.com/flint/flint/format"
)

// options say how a document stands for a struct.
type options struct {
	// attributePrefix starts the name of a field that is an attribute, and valueTag is that of an element's own text.
	attributePrefix, valueTag string
	nullValue                 string
	hasNullValue              bool
	trims, skipsAttributes    bool
	dropsPrefixes             bool
}

func readOptions(o *format.Options) options {
	o.Refuse("rowValidationXSDPath", "")
	o.Refuse("wildcardColName", "xs_any")
	return options{
		attributePrefix: o.Text("attributePrefix", "_"), valueTag: o.Text("valueTag", "_VALUE"),
		nullValue: o.Text("nullValue", ""), hasNullValue: o.Has("nullValue"),
		trims: o.Bool("ignoreSurroundingSpaces", true), skipsAttributes: o.Bool("excludeAttribute", false),
		dropsPrefixes: o.Bool("ignoreNamespace", false),
	}
}

// members calls visit with the name of each attribute, child and text of an element, while that returns true.
func (o *options) members(e *node, visit func(name string, member *node) bool) bool {
	for _, a := range e.attributes {
		if !o.skipsAttributes && !visit(o.attributePrefix+o.nameOf(a), a) {
			return false
		}
	}
	for _, child := range e.children {
		name := o.valueTag
		if child.kind == xpath.ElementNode {
			name = o.nameOf(child)
		} else if strings.TrimSpace(child.text) == "" {
			continue
		}
		if !visit(name, child) {
			return false
		}
	}
	return true
}

func (o *options) nameOf(n *node) string {
	if o.dropsPrefixes {
		return n.name.Local
	}
	return n.fullName()
}

// contentOf returns the text of a member, in which any elements are written out, and whether it stands for NULL.
func (o *options) contentOf(n *node) (content string, isNull bool) {
	content = n.text
	if n.kind == xpath.ElementNode {
		content = string(n.appendMarkup(nil))
	}
	if o.trims {
		content = strings.TrimFunc(content, func(r rune) bool { return r <= ' ' })
	}
	return content, o.hasNullValue && content == o.nullValue
}

// appendMarkup appends what is inside an element as Spark gives it to a string: with tags, but with no escapes.
func (n *node) appendMarkup(dst []byte) []byte {
	for _, child := range n.children {
		if child.kind == xpath.TextNode {
			dst = append(dst, child.text...)
			continue
		}
		dst = append(dst, "<"+child.fullName()...)
		for _, a := range child.attributes {
			dst = append(dst, " "+a.fullName()+`="`+a.text+`"`...)
		}
		dst = child.appendMarkup(append(dst, '>'))
		dst = append(dst, "</"+child.fullName()+">"...)
	}
	return dst
}
