package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/parquet-go/parquet-go/deprecated"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/types"
)

// maxDepth keeps every level inside a byte.
const maxDepth = 100

// node is a column, or a part of one, as SQL sees it: the wrapper groups of lists and maps are gone.
type node struct {
	name     string
	id       int32 // the field id, or 0
	typ      types.Type
	children []*node // as typ.Fields(), or the parts that store a variant
	// byName has the fields of a struct; the first, if a name repeats.
	byName map[string]*node
	// implied has the values, other than NULL, of the fields that the file lacks.
	implied map[string]string
	levels

	// The rest is set for leaves.
	index      int // among the chunks of a row group
	width      int // of a PLAIN value, or 0 if each has its own length; a boolean counts as a byte
	stored     pq.Type
	annotation string
	convert    converter
	order      sortOrder
	mayNarrow  bool   // as Options.narrowsDecimals
	isNanos    bool   // a timestamp that is read as BIGINT
	timeUnits  int64  // in a second, if the leaf holds times of day
	isUUID     bool   // which is read as STRING
	rebase     rebase // which convert applies
	// unsupported says why the leaf's values cannot be read, if its type is one that Flint lacks.
	unsupported error

	boundsOnce sync.Once
	bounds     groupBounds
}

// levels says how to find a node's values among the levels of any leaf below it.
type levels struct {
	// repetition is the highest level that starts a new value.
	repetition uint8
	// exists is the least definition level at which there is a value, which may be NULL; below it, a list further
	// up is empty or NULL. defined is the least at which the value is not NULL.
	exists, defined uint8
}

func (l levels) optional() levels { return levels{l.repetition, l.exists, l.defined + 1} }
func (l levels) repeated() levels { return levels{l.repetition + 1, l.defined + 1, l.defined + 1} }

// hasValues reports whether a node is a leaf that can hold more than NULL, and can be read.
func (n *node) hasValues() bool {
	return len(n.children) == 0 && n.typ != types.Null && n.unsupported == nil
}

func (n *node) firstLeaf() *node {
	for len(n.children) > 0 {
		n = n.children[0]
	}
	return n
}

// child returns the field with the name, in exactly that case if there is one, or nil.
func (n *node) child(name string) *node {
	if child := n.byName[name]; child != nil {
		return child
	}
	if at := n.typ.Fields().Index(name); at >= 0 {
		return n.children[at]
	}
	return nil
}

// element is the file's own schema as a tree.
type element struct {
	*pq.SchemaElement
	children []*element
}

func (e *element) is(converted deprecated.ConvertedType) bool {
	return e.ConvertedType.Valid && e.ConvertedType.V == converted
}

func (e *element) isRepeated() bool { return e.RepetitionType.V == pq.Repeated }

func parseElements(list []pq.SchemaElement, depth int) (*element, []pq.SchemaElement, error) {
	if len(list) == 0 || depth > maxDepth {
		return nil, nil, fmt.Errorf("its schema is cut short, or over %d levels deep", maxDepth)
	}
	e, rest := &element{SchemaElement: &list[0]}, list[1:]
	for range e.NumChildren.V {
		child, after, err := parseElements(rest, depth+1)
		if err != nil {
			return nil, nil, err
		}
		e.children = append(e.children, child)
		rest = after
	}
	return e, rest, nil
}

func (f *footer) buildSchema() error {
	root, _, err := parseElements(f.Schema, 0)
	if err != nil {
		return err
	}
	f.root, err = f.group(root, levels{})
	if err != nil {
		return err
	}
	f.applySparkMetadata()
	return f.applyMapping()
}

// field returns the node of an element, heeding its repetition. A repeated field outside a list is an array.
func (f *footer) field(e *element, at levels) (*node, error) {
	switch e.RepetitionType.V {
	case pq.Repeated:
		item, err := f.value(e, at.repeated())
		if err != nil {
			return nil, err
		}
		return arrayNode(e.Name, item, at), nil
	case pq.Optional:
		at = at.optional()
	}
	return f.value(e, at)
}

func arrayNode(name string, item *node, at levels) *node {
	return &node{name: name, typ: types.Array(item.typ), children: []*node{item}, levels: at}
}

// value returns the node of one occurrence of an element.
func (f *footer) value(e *element, at levels) (*node, error) {
	if len(e.children) == 0 {
		return f.leaf(e, at)
	}
	if _, isVariant := e.LogicalType.Value.(*pq.VariantType); isVariant {
		return f.variant(e, at)
	}
	inner := e.children[0]
	if len(e.children) > 1 || !inner.isRepeated() {
		return f.group(e, at)
	}
	_, isList := e.LogicalType.Value.(*pq.ListType)
	_, isMap := e.LogicalType.Value.(*pq.MapType)
	isMap = isMap || e.is(deprecated.Map) || e.is(deprecated.MapKeyValue)
	switch {
	case isMap && len(inner.children) == 2:
		entry, err := f.group(inner, at.repeated())
		if err != nil {
			return nil, err
		}
		typ := types.Map(entry.children[0].typ, entry.children[1].typ)
		return &node{name: e.Name, typ: typ, children: entry.children, levels: at}, nil
	case isMap || isList || e.is(deprecated.List):
		item, err := f.listItem(e, inner, at.repeated())
		if err != nil {
			return nil, err
		}
		return arrayNode(e.Name, item, at), nil
	}
	return f.group(e, at)
}

// listItem follows the format's rules for old lists, in which the repeated field is the item and not its wrapper.
func (f *footer) listItem(list, inner *element, at levels) (*node, error) {
	if len(inner.children) != 1 || inner.children[0].isRepeated() ||
		inner.Name == "array" || inner.Name == list.Name+"_tuple" {
		return f.value(inner, at)
	}
	return f.field(inner.children[0], at)
}

func (f *footer) group(e *element, at levels) (*node, error) {
	n := &node{name: e.Name, levels: at, byName: make(map[string]*node, len(e.children))}
	for _, child := range e.children {
		field, err := f.field(child, at)
		if err != nil {
			return nil, err
		}
		field.id = child.FieldID
		n.children = append(n.children, field)
		n.byName[field.name] = cmp.Or(n.byName[field.name], field)
	}
	n.typ = structOf(n.children)
	return n, nil
}

func structOf(children []*node) types.Type {
	fields := make(types.Schema, len(children))
	for i, child := range children {
		fields[i] = types.Field{Name: child.name, Type: child.typ}
	}
	return types.Struct(fields...)
}

func (f *footer) leaf(e *element, at levels) (*node, error) {
	if !e.Type.Valid {
		return nil, errors.New("the group " + e.Name + " has no fields")
	}
	n := &node{name: e.Name, levels: at, index: len(f.leaves), stored: e.Type.V, mayNarrow: f.options.narrowsDecimals}
	f.leaves = append(f.leaves, n)
	if err := n.interpret(e, f.typeOptions()); err != nil {
		return nil, fmt.Errorf("the column %s: %w", e.Name, err)
	}
	f.applyCalendar(n)
	return n, nil
}
