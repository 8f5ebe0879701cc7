package transform

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Function takes a value, and then a Kind and a Width as constants. Only a write calls it.
const Function = "$partition_transform"

func init() {
	builtin.Register(&builtin.Function{
		Name: Function, Sig: Function + "(value, kind STRING, width INT)", Hidden: true, Strict: true, Total: true,
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			t, ok := transformOf(call)
			if ok {
				of := call.Args[0].Type
				if result, takes := t.ResultType(of); takes {
					return []types.Type{of, types.String, types.Int}, result, nil
				}
			}
			return nil, types.Null, types.UnsupportedFeature.Errorf("the partition transform %q does not take these arguments", t.Kind)
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			t, _ := transformOf(call)
			flat := vector.New(call.Args[0].Type)
			return func(args []*vector.Vector, _ int, out *vector.Vector) error {
				t.Apply(args[0].Flat(flat), out)
				return nil
			}, nil
		},
	})
}

func transformOf(call *builtin.Call) (Transform, bool) {
	isConstant := func(arg int, t types.Type) bool { return call.Args[arg].Constant != nil && call.Args[arg].Type == t }
	if len(call.Args) != 3 || !isConstant(1, types.String) || !isConstant(2, types.Int) {
		return Transform{}, false
	}
	return Transform{Kind: Kind(call.Args[1].Constant.Bytes(0)), Width: int32(call.Args[2].Constant.Integer(0))}, true
}
