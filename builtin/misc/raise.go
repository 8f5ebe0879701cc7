package misc

import (
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const userRaised types.ErrorClass = "USER_RAISED_EXCEPTION"

// RaiseError returns raise_error. The analyzer, though no query, may give it an error class as a second argument.
func RaiseError() *builtin.Function { return builtin.Lookup("raise_error") }

func init() {
	declare.Register(declare.Function{
		Sig: "raise_error(message STRING) VOID", Doc: "Ends the query with the error USER_RAISED_EXCEPTION.",
		Examples: "if(1 > 2, raise_error('impossible'), 'fine') => fine",
		Kernel: func(args []*vector.Vector, _ int, _ *vector.Vector) error {
			class := userRaised
			if len(args) > 1 {
				class = types.ErrorClass(args[1].Bytes(0))
			}
			return class.Errorf("%s", cast.AppendText(nil, time.UTC, args[0], 0))
		},
	}, declare.Function{
		Sig: "assert_true(condition BOOLEAN, message STRING = 'the condition of assert_true is not true') VOID",
		Doc: "Returns NULL if the condition is true, and otherwise is raise_error.", Examples: "assert_true(1 < 2) => NULL",
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			for row := range n {
				if args[0].IsNull(row) || !args[0].Bool(row) {
					return userRaised.Errorf("%s", cast.AppendText(nil, time.UTC, args[1], row))
				}
			}
			return kernel.AllNull(args, n, out)
		},
	})
}
