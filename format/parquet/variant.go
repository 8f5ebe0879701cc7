package parquet

import (
	"slices"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// The fields of the group that stores a variant. If it is shredded, typed_value has the values of some one type as
// an ordinary column, and value the rest. The parts of an array or object there are again groups of those two.
const (
	metadataField   = "metadata"
	valueField      = "value"
	typedValueField = "typed_value"
)

// declareVariant declares a variant that is not shredded.
func (l *layout) declareVariant(e pq.SchemaElement, path []string, at levels) error {
	e.LogicalType.Value = &pq.VariantType{SpecificationVersion: 1}
	e.NumChildren = thrift.New(int32(len(variant.Stored.Fields())))
	l.elements = append(l.elements, e)
	for _, field := range variant.Stored.Fields() {
		part := pq.SchemaElement{Name: field.Name, RepetitionType: thrift.New(pq.Required)}
		if err := l.declare(part, field.Type, nil, append(slices.Clip(path), field.Name), at); err != nil {
			return err
		}
	}
	return nil
}

// variant returns the node of a group that is annotated as one.
func (f *footer) variant(e *element, at levels) (*node, error) {
	n, err := f.group(e, at)
	if err == nil && n.storesVariant() {
		n.typ = types.Variant
	}
	return n, err
}

// storesVariant reports whether a node can be read as a variant. Older writers leave out the annotation.
func (n *node) storesVariant() bool {
	return n.byName[metadataField] != nil && (n.byName[valueField] != nil || n.byName[typedValueField] != nil)
}

// asStruct returns the node of a variant as the group that it is.
func (n *node) asStruct() *node {
	return &node{name: n.name, typ: structOf(n.children), children: n.children, byName: n.byName, levels: n.levels}
}

// variantPart builds variants from the struct that stores them.
type variantPart struct {
	input    *input
	stored   *part
	parts    *vector.Vector
	metadata int // its position among the parts
	root     *shredding
	builder  variant.Builder
}

// shredding describes a group of a value and a typed value.
type shredding struct {
	// value and typed are positions in the group, or -1.
	value, typed int
	// parts describes the element of a typed array, or each field of a typed object, and names has those fields'.
	parts  []*shredding
	names  [][]byte
	isUUID bool
}

func (c *nestedColumn) planVariant(n *node) (*part, error) {
	group := n.asStruct()
	root, err := shreddingOf(group)
	if err != nil {
		return nil, err
	}
	if !isBytes(group.byName[metadataField].typ) {
		return nil, badShredding(group)
	}
	stored, err := c.plan(group, group.typ)
	if err != nil {
		return nil, err
	}
	return &part{node: n, leaf: stored.leaf, variant: &variantPart{
		input: c.input, stored: stored, parts: vector.NewIn(c.input.arena, group.typ), root: root,
		metadata: slices.Index(group.children, group.byName[metadataField]),
	}}, nil
}

func isBytes(t types.Type) bool { return t == types.Binary || t == types.String }

func badShredding(n *node) error {
	return types.ErrorClass("INVALID_VARIANT_SHREDDING_SCHEMA").Errorf(
		"%s, stored as %s, is no part of a variant that Flint can read", n.name, n.typ)
}

func shreddingOf(group *node) (*shredding, error) {
	value, typed := group.byName[valueField], group.byName[typedValueField]
	if value == nil && typed == nil || value != nil && !isBytes(value.typ) {
		return nil, badShredding(group)
	}
	s := &shredding{value: slices.Index(group.children, value), typed: slices.Index(group.children, typed)}
	if typed == nil {
		return s, nil
	}
	if kind := typed.typ.Kind(); kind != types.KindArray && kind != types.KindStruct {
		if !typed.hasValues() || typed.isNanos || !variant.Holds(typed.typ) {
			return nil, badShredding(group)
		}
		s.isUUID = typed.isUUID
	}
	for _, child := range typed.children {
		part, err := shreddingOf(child)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, part)
		s.names = append(s.names, []byte(child.name))
	}
	return s, nil
}

func (p *variantPart) assemble(out *vector.Vector, n int) error {
	if err := p.stored.assemble(p.parts, n); err != nil {
		return err
	}
	out.Reset(n)
	out.MergeNulls(p.parts)
	metadatas := p.parts.Children[p.metadata]
	// Each row gets a copy of its metadata, which a dictionary may have held once.
	if err := p.input.countCopy(metadatas); err != nil {
		return err
	}
	if p.root.typed < 0 {
		return variant.Join(out, metadatas, p.parts.Children[p.root.value])
	}
	w := kernel.NewTextWriter(out)
	defer w.Close()
	return kernel.Each(out, func(row int) error {
		metadata, err := variant.CheckMetadata(metadatas.Bytes(row))
		if err != nil {
			return err
		}
		p.builder.Reset()
		if err := p.rebuild(p.root, p.parts, row, metadata); err != nil {
			return err
		}
		encoded, err := p.builder.Finish(w.Room())
		w.Set(row, encoded)
		return err
	})
}

// fieldAt returns a field of a group, or nil if it is not stored, or NULL in a row.
func fieldAt(group *vector.Vector, position, row int) *vector.Vector {
	if position < 0 || group.IsNull(row) || group.Children[position].IsNull(row) {
		return nil
	}
	return group.Children[position]
}

// rebuild gives the builder the value in a row of a group, or a null if it has none.
func (p *variantPart) rebuild(s *shredding, group *vector.Vector, row int, metadata variant.Metadata) (err error) {
	b := &p.builder
	untyped, typed := fieldAt(group, s.value, row), fieldAt(group, s.typed, row)
	rest := variant.NullValue
	if untyped != nil {
		if rest, err = metadata.Check(untyped.Bytes(row)); err != nil {
			return err
		}
	}
	switch {
	case typed == nil:
		b.Value(rest)
	case untyped != nil && (typed.Type.Kind() != types.KindStruct || rest.Kind() != variant.Object):
		return variant.ErrMalformed.Errorf("a shredded variant has two values in one place")
	case typed.Type.Kind() == types.KindStruct:
		return p.rebuildObject(s, typed, row, rest, metadata)
	case typed.Type.Kind() == types.KindArray:
		mark := b.Begin()
		for at, end := kernel.Range(typed, row); at < end && err == nil; at++ {
			b.Element()
			err = p.rebuild(s.parts[0], typed.Children[0], at, metadata)
		}
		b.EndArray(mark)
	case s.isUUID:
		var id uuid.UUID
		id, err = uuid.ParseBytes(typed.Bytes(row))
		b.UUID(id)
	default:
		b.Row(typed, row)
	}
	return err
}

// rebuildObject joins the shredded fields with those of rest, if that is an object.
func (p *variantPart) rebuildObject(s *shredding, typed *vector.Vector, row int, rest variant.Value,
	metadata variant.Metadata) error {
	b := &p.builder
	mark := b.Begin()
	for i, part := range s.parts {
		group := typed.Children[i]
		if fieldAt(group, part.value, row) == nil && fieldAt(group, part.typed, row) == nil {
			continue
		}
		b.Field(s.names[i])
		if err := p.rebuild(part, group, row, metadata); err != nil {
			return err
		}
	}
	if rest.Kind() == variant.Object {
		items := rest.Items()
		for i := range items.Len {
			b.Field(items.Name(i))
			b.Value(items.At(i))
		}
	}
	b.EndObject(mark)
	return nil
}
