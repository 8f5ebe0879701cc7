package xml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/antchfx/xpath"
)

// maxDepth is how deep elements may nest.
const maxDepth = 1000

// instructionNode is a processing instruction, for which the library has no type.
const instructionNode xpath.NodeType = -1

// node is a part of a document.
type node struct {
	kind xpath.NodeType
	// name has the prefix as it is written in Space.
	name xml.Name
	// text is that of any node but the root and the elements.
	text                 string
	parent               *node
	attributes, children []*node
	// position is its place among its parent's attributes or children, and order that in the whole document.
	position, order int
}

func (n *node) fullName() string {
	if n.name.Space == "" {
		return n.name.Local
	}
	return n.name.Space + ":" + n.name.Local
}

func (n *node) isContainer() bool { return n.kind == xpath.RootNode || n.kind == xpath.ElementNode }

// appendText appends all the text inside a container.
func (n *node) appendText(dst []byte) []byte {
	for _, child := range n.children {
		if child.kind == xpath.TextNode {
			dst = append(dst, child.text...)
		} else {
			dst = child.appendText(dst)
		}
	}
	return dst
}

// element returns the first child that is one, or nil.
func (n *node) element() *node {
	if at := slices.IndexFunc(n.children, func(child *node) bool { return child.kind == xpath.ElementNode }); at >= 0 {
		return n.children[at]
	}
	return nil
}

// treeBuilder makes nodes of tokens.
type treeBuilder struct {
	open         *node
	depth, count int
	hasElement   bool
	// text is that which has come since the last node, perhaps in several pieces.
	text []byte
	// dataOnly leaves out comments and instructions, and all that follows the outermost element.
	dataOnly bool
}

// parse returns the root of a document, which has one element.
func parse(data []byte, dataOnly bool) (*node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// A string is UTF-8, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	root := &node{kind: xpath.RootNode}
	b := &treeBuilder{open: root, dataOnly: dataOnly}
	for {
		token, err := decoder.RawToken()
		isWhole := b.hasElement && b.depth == 0
		switch {
		case isWhole && (dataOnly || errors.Is(err, io.EOF)):
			return root, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("the document is cut short")
		case err == nil:
			err = b.take(token)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (b *treeBuilder) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.StartElement:
		return b.start(t)
	case xml.EndElement:
		if b.depth == 0 || t.Name != b.open.name {
			return fmt.Errorf("</%.60s> ends no element that is open", t.Name.Local)
		}
		b.flushText()
		b.open = b.open.parent
		b.depth--
	case xml.CharData:
		if b.depth > 0 {
			b.text = append(b.text, t...)
		} else if len(bytes.TrimSpace(t)) > 0 {
			return errors.New("there is text outside the outermost element")
		}
	case xml.Comment:
		if !b.dataOnly {
			b.add(&node{kind: xpath.CommentNode, text: string(t)})
		}
	case xml.ProcInst:
		if !b.dataOnly && t.Target != "xml" {
			b.add(&node{kind: instructionNode, name: xml.Name{Local: t.Target}, text: string(t.Inst)})
		}
	}
	return nil
}

func (b *treeBuilder) start(t xml.StartElement) error {
	if b.depth == 0 && b.hasElement {
		return errors.New("there is a second outermost element")
	}
	if b.depth == maxDepth {
		return fmt.Errorf("elements nest over %d levels deep", maxDepth)
	}
	e := &node{kind: xpath.ElementNode, name: t.Name}
	b.add(e)
	b.open, b.hasElement = e, true
	b.depth++
	for _, a := range t.Attr {
		if a.Name.Space != "xmlns" && a.Name != (xml.Name{Local: "xmlns"}) {
			e.attributes = append(e.attributes, &node{kind: xpath.AttributeNode, name: a.Name, text: a.Value, parent: e})
		}
	}
	if !b.dataOnly { // Java's XPath meets attributes in the order of their names
		slices.SortFunc(e.attributes, func(x, y *node) int { return strings.Compare(x.fullName(), y.fullName()) })
	}
	for i, a := range e.attributes {
		b.count++
		a.position, a.order = i, b.count
	}
	return nil
}

func (b *treeBuilder) flushText() {
	if len(b.text) > 0 {
		text := string(b.text)
		b.text = b.text[:0]
		b.add(&node{kind: xpath.TextNode, text: text})
	}
}

func (b *treeBuilder) add(n *node) {
	b.flushText()
	b.count++
	n.parent, n.position, n.order = b.open, len(b.open.children), b.count
	b.open.children = append(b.open.children, n)
}
