package cast

import (
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// part casts one child of an array, map or struct.
type part struct {
	convert           kernel.Func
	in, out, expanded *vector.Vector
}

func (p *part) run() (*vector.Vector, error) {
	if p.in.Len() == 0 {
		p.out.Reset(0)
		return p.out, nil
	}
	if err := p.convert([]*vector.Vector{p.in}, p.in.Len(), p.out); err != nil {
		return nil, err
	}
	return p.out.Flat(p.expanded), nil
}

// nested casts only the parts of rows that are not NULL: the children may hold other values, which must not raise.
func (c *caster) nested() kernel.Func {
	var parts []part
	for i, field := range c.from.Fields() {
		to := c.to.Fields()[i].Type
		convert := c.between(field.Type, to).compile()
		parts = append(parts, part{convert, vector.New(field.Type), vector.New(to), vector.New(to)})
	}
	children := make([]*vector.Vector, len(parts))
	var elements []int32
	return kernel.Unary(func(in, out *vector.Vector) (err error) {
		out.Reset(in.Len())
		out.MergeNulls(in)
		isStruct := c.from.Kind() == types.KindStruct
		if !isStruct {
			elements = kernel.Compact(elements[:0], in, out)
		}
		for i := range parts {
			if p := &parts[i]; isStruct {
				p.in.Reference(in.Children[i])
				p.in.Nulls = nil
				p.in.MergeNulls(in.Children[i])
				p.in.MergeNulls(in)
			} else {
				p.in.Gather(in.Children[i], elements)
			}
			if children[i], err = parts[i].run(); err != nil {
				return err
			}
		}
		out.Children = children
		return nil
	})
}
