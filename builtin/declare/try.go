package declare

import (
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
)

// RegisterWithTry registers each function, and beside it try_name, which is compiled as if ANSI mode were off.
func RegisterWithTry(functions ...Function) {
	for _, f := range functions {
		name, _, _ := strings.Cut(f.Sig, "(")
		try := f
		try.Sig = strings.ReplaceAll(f.Sig, name+"(", "try_"+name+"(")
		try.Examples = strings.ReplaceAll(f.Examples, name+"(", "try_"+name+"(")
		try.Doc = "Is " + name + ", but gives NULL for a value that is not valid."
		try.Compile = func(call *builtin.Call) (kernel.Func, error) {
			env, lenient := *call.Env, *call
			env.ANSI, lenient.Env = false, &env
			return f.Compile(&lenient)
		}
		Register(f, try)
	}
}
