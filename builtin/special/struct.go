package special

import (
	"cmp"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "struct(values ANY...) STRUCT", Traits: declare.Total, Resolve: resolveStruct, Kernel: fieldsFrom(0, 1),
		Doc:      "Makes a struct. A field is named after its column or alias, or else col1, col2 and so on.",
		Examples: "struct(1, 'a' AS b).b => a",
	}, declare.Function{
		Sig: "named_struct(name CONSTANT STRING, value ANY, ...) STRUCT", Traits: declare.Total,
		Resolve: resolveNamedStruct, Kernel: fieldsFrom(1, 2),
		Doc: "Makes a struct from names and values in turn.", Examples: "named_struct('a', 1, 'b', 2).b => 2",
	})
}

func argumentTypes(call *builtin.Call) []types.Type {
	params := make([]types.Type, len(call.Args))
	for i, arg := range call.Args {
		params[i] = arg.Type
	}
	return params
}

func resolveStruct(call *builtin.Call) ([]types.Type, types.Type, error) {
	fields := make([]types.Field, len(call.Args))
	for i, arg := range call.Args {
		fields[i] = types.Field{Name: cmp.Or(arg.Name, "col"+strconv.Itoa(i+1)), Type: arg.Type}
	}
	return argumentTypes(call), types.Struct(fields...), nil
}

func resolveNamedStruct(call *builtin.Call) ([]types.Type, types.Type, error) {
	if len(call.Args)%2 != 0 {
		return nil, types.Null, declare.WrongCount(call)
	}
	var fields []types.Field
	for i := 0; i < len(call.Args); i += 2 {
		name, ok := declare.Text(call, i)
		if !ok || call.Args[i].Type != types.String {
			return nil, types.Null, declare.Mismatch(call, "CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
				"argument %d names a field, and must be a constant string", i+1)
		}
		fields = append(fields, types.Field{Name: name, Type: call.Args[i+1].Type})
	}
	return argumentTypes(call), types.Struct(fields...), nil
}

// fieldsFrom makes structs of every step-th argument, from the first.
func fieldsFrom(first, step int) kernel.Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset(n)
		for i, field := range out.Children {
			if arg := args[first+i*step]; arg.Encoding == vector.Flat {
				field.Reference(arg)
			} else {
				arg.Flat(field)
			}
		}
		return nil
	}
}
