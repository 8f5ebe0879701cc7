package xml

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// The errors of XPath. Spark gives these no class.
const (
	errPath     types.ErrorClass = "INVALID_XPATH"
	errDocument types.ErrorClass = "INVALID_XML_DOCUMENT"
)

// longestPath keeps the library's parser, which recurses, from going deep.
const longestPath = 64 << 10

// Path is an expression of XPath 1.0. It serves one goroutine.
type Path struct {
	text       string
	expression *xpath.Expr
	readsNames bool
}

var nameCall = lazy.Regexp(`(^|[^-\w])name\s*\(`)

// CompilePath compiles a path, and then passes it to a function of XPath, such as string, if that is not empty.
func CompilePath(text, conversion string) (*Path, error) {
	if len(text) > longestPath {
		return nil, errPath.Errorf("an XPath has at most %d bytes", longestPath)
	}
	expression, err := xpath.Compile(text)
	if err == nil && conversion != "" {
		expression, err = xpath.Compile(conversion + "(" + text + ")")
	}
	if err != nil {
		return nil, errPath.Errorf("%.100q is not an XPath: %w", text, err)
	}
	return &Path{text: text, expression: expression, readsNames: nameCall().MatchString(text)}, nil
}

// Number returns the value of a path that was compiled with no conversion. The library's would take an exponent, which
// XPath 1.0 does not.
func Number(p *Path, document []byte) (number float64, err error) {
	err = p.over(document, func(root *navigator) bool {
		number = math.NaN()
		switch result := p.expression.Evaluate(root).(type) {
		case float64:
			number = result
		case bool:
			number = float64(vector.OneIf(result))
		case string:
			number = parseNumber(result)
		case *xpath.NodeIterator:
			if nodes := inOrder(result); len(nodes) > 0 {
				number = parseNumber((&navigator{nodes[0]}).Value())
			}
		}
		return true
	})
	return number, err
}

func parseNumber(text string) float64 {
	text = strings.TrimSpace(text)
	number, err := strconv.ParseFloat(text, 64)
	if errors.Is(err, strconv.ErrSyntax) || strings.Trim(text, "-.0123456789") != "" {
		return math.NaN()
	}
	return number
}

func inOrder(selected *xpath.NodeIterator) (nodes []*node) {
	for selected.MoveNext() {
		nodes = append(nodes, selected.Current().(*navigator).node)
	}
	slices.SortFunc(nodes, func(a, b *node) int { return a.order - b.order })
	return slices.Compact(nodes)
}

// Evaluate returns the value of a path that was compiled with the conversion to T.
func Evaluate[T bool | string](p *Path, document []byte) (result T, err error) {
	err = p.over(document, func(root *navigator) (ok bool) {
		result, ok = p.expression.Evaluate(root).(T)
		return ok
	})
	return result, err
}

// EachNode calls visit for the nodes that a path selects, in the order of the document. An element has no value.
func (p *Path) EachNode(document []byte, visit func(value string, hasValue bool)) error {
	var selected []*node
	err := p.over(document, func(root *navigator) bool {
		nodes, ok := p.expression.Evaluate(root).(*xpath.NodeIterator)
		if ok {
			selected = inOrder(nodes)
		}
		return ok
	})
	for _, n := range selected {
		visit(n.text, !n.isContainer())
	}
	return err
}

// over runs an evaluation, which reports whether its result has the right type.
func (p *Path) over(document []byte, evaluate func(root *navigator) bool) (err error) {
	root, err := parse(document, false)
	if err != nil {
		return errDocument.Errorf("%.60q is not XML: %w", document, err)
	}
	if p.readsNames && root.hasPrefix() {
		return types.UnsupportedFeature.Errorf("name() over names with prefixes; local-name() gives the rest of the name")
	}
	defer func() {
		// The library panics at an argument of the wrong type.
		if cause := recover(); cause != nil {
			err = errPath.Errorf("%.100q cannot be evaluated: %s", p.text, fmt.Sprint(cause))
		}
	}()
	if !evaluate(&navigator{root}) {
		return errPath.Errorf("%.100q selects no nodes, but gives a value; xpath_string takes any path", p.text)
	}
	return nil
}

func (n *node) hasPrefix() bool {
	return n.name.Space != "" || slices.ContainsFunc(n.attributes, (*node).hasPrefix) ||
		slices.ContainsFunc(n.children, (*node).hasPrefix)
}

// navigator is the library's cursor in a tree.
type navigator struct{ *node }

func (c *navigator) NodeType() xpath.NodeType  { return c.kind }
func (c *navigator) LocalName() string         { return c.name.Local }
func (c *navigator) Identity() uint64          { return uint64(c.order) }
func (c *navigator) Copy() xpath.NodeNavigator { return &navigator{c.node} }

// Prefix is empty, as Spark matches a name without its prefix.
func (c *navigator) Prefix() string { return "" }

func (c *navigator) Value() string {
	if c.isContainer() {
		return string(c.appendText(nil))
	}
	return c.text
}

func (c *navigator) MoveToRoot() {
	for c.parent != nil {
		c.node = c.parent
	}
}

func (c *navigator) MoveToParent() bool {
	if c.parent == nil {
		return false
	}
	c.node = c.parent
	return true
}

func (c *navigator) moveAmong(nodes []*node, position int) bool {
	if position < 0 || position >= len(nodes) {
		return false
	}
	c.node = nodes[position]
	return true
}

func (c *navigator) MoveToNextAttribute() bool {
	if c.kind == xpath.AttributeNode {
		return c.moveAmong(c.parent.attributes, c.position+1)
	}
	return c.moveAmong(c.attributes, 0)
}

func (c *navigator) moveToSibling(position int) bool {
	return c.parent != nil && c.kind != xpath.AttributeNode && c.moveAmong(c.parent.children, position)
}

func (c *navigator) MoveToChild() bool    { return c.moveAmong(c.children, 0) }
func (c *navigator) MoveToFirst() bool    { return c.position > 0 && c.moveToSibling(0) }
func (c *navigator) MoveToNext() bool     { return c.moveToSibling(c.position + 1) }
func (c *navigator) MoveToPrevious() bool { return c.moveToSibling(c.position - 1) }

func (c *navigator) MoveTo(other xpath.NodeNavigator) bool {
	target, ok := other.(*navigator)
	if ok {
		c.node = target.node
	}
	return ok
}
