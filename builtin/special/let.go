package special

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// Let is let(value, name -> body): it computes a value once, for a body that reads it several times. Only the
// analyzer calls it, so it is not in the registry.
var Let = &builtin.Function{
	Name: "let", Sig: "let(value, name -> body)", Total: true,
	Compile: func(call *builtin.Call) (kernel.Func, error) {
		body, flat := call.Args[1].Lambda, vector.New(call.Args[0].Type)
		params := make([]*vector.Vector, 1)
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			params[0] = args[0].Flat(flat)
			result, err := body(params, vector.Sequence(n))
			if err == nil {
				out.Reference(result)
			}
			return err
		}, nil
	},
}
