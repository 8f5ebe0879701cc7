package eval

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// fieldAccess reads a field of a struct, or of each struct in an array.
type fieldAccess struct {
	input     node
	flattened spare
	index     int
	out       *vector.Vector
	// elements is the one child of out, if that is an array.
	elements []*vector.Vector
}

func (c *compiler) field(n *logical.GetField) node {
	f := &fieldAccess{input: c.node(n.Input), flattened: c.spare(n.Input.Type()), index: n.Index, out: c.scratch(n.Type())}
	if n.Input.Type().Kind() == types.KindArray {
		f.elements = []*vector.Vector{c.scratch(n.Type().Element())}
	}
	return f
}

func (f *fieldAccess) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := f.input.values(in, rows)
	if err != nil {
		return nil, err
	}
	if v.Encoding != vector.Flat {
		v = v.Flat(f.flattened.vector())
	}
	field, structs := f.out, v
	if f.elements != nil {
		f.out.Reference(v)
		f.out.Children = f.elements
		field, structs = f.elements[0], v.Children[0]
	}
	field.Reference(structs.Children[f.index])
	field.MergeNulls(structs)
	return f.out, nil
}
