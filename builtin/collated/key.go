package collated

import (
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "collation_key(x ANY, collations CONSTANT STRING) SAME", Traits: declare.Safe | declare.Hidden,
		Doc: "Replaces each string in x by its key. The collations are those of the strings in its type, with commas.",
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			names, _ := declare.Text(call, 1)
			k, _, err := keyKernel(call.Result, strings.Split(names, ","))
			return func(args []*vector.Vector, n int, out *vector.Vector) error { return k(args[:1], n, out) }, err
		},
	}, declare.Function{
		Sig:     "collation_values(wanted ARRAY, keys ARRAY, values ARRAY, takes CONSTANT BOOLEAN) SAME",
		Traits:  declare.Safe | declare.Hidden,
		Doc:     "Replaces each wanted key by the first value that has it, or NULL. With takes, each serves once.",
		Compile: func(*builtin.Call) (kernel.Func, error) { return kernel.Collections(new(valueFinder).find), nil },
	})
}

// keyKernel takes a name for each string in a type, and returns those that are left.
func keyKernel(t types.Type, names []string) (_ kernel.Func, rest []string, err error) {
	if t == types.String {
		c, err := collation.New(names[0])
		return kernel.Append1(c.AppendKey), names[1:], err
	} else if !t.IsNested() {
		return kernel.Identity, names, nil
	}
	parts := make([]kernel.Func, len(t.Fields()))
	children := make([]*vector.Vector, len(parts))
	for i, field := range t.Fields() {
		if parts[i], names, err = keyKernel(field.Type, names); err != nil {
			return nil, nil, err
		}
		children[i] = vector.New(field.Type)
	}
	return kernel.Unary(func(in, out *vector.Vector) error {
		for i, child := range in.Children {
			if child.Len() == 0 {
				children[i].Reset(0)
			} else if err := parts[i](in.Children[i:i+1], child.Len(), children[i]); err != nil {
				return err
			}
		}
		out.Reference(in)
		out.Children = children
		return nil
	}), names, nil
}

// valueFinder holds, for one row, the positions of the values that have each key and have not been taken.
type valueFinder struct {
	positions map[string][]int
	key       []byte
}

func (f *valueFinder) find(args []*vector.Vector, row int, out *vector.Vector) error {
	wanted, keys, values := args[0], args[1], args[2]
	f.positions = map[string][]int{}
	position, _ := kernel.Range(values, row)
	for at, to := kernel.Range(keys, row); at < to; at++ {
		f.key = vector.AppendKey(f.key[:0], keys.Children[0], at)
		f.positions[string(f.key)] = append(f.positions[string(f.key)], position)
		position++
	}
	for at, to := kernel.Range(wanted, row); at < to; at++ {
		f.key = vector.AppendKey(f.key[:0], wanted.Children[0], at)
		if left := f.positions[string(f.key)]; len(left) > 0 {
			out.Children[0].AppendRow(values.Children[0], left[0])
			f.positions[string(f.key)] = left[vector.OneIf(args[3].Bool(row)):]
		} else {
			out.Children[0].AppendNulls(1)
		}
	}
	return nil
}
