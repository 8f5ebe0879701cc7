package declare

import (
	"cmp"
	"strings"
	"sync"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

// Traits are what the planner may assume of a function. builtin.Function explains each.
type Traits uint8

// The traits. Safe is that of most functions.
const (
	Strict Traits = 1 << iota
	Total
	Volatile
	TakesNarrow
	Collects
	Hidden
	Safe = Strict | Total
)

// Function is a declaration. The fields that it shares with builtin.Function mean the same.
type Function struct {
	// Name is needed only if Sig does not start with it.
	Name string
	// Aliases are separated by spaces.
	Aliases string
	Kind    builtin.Kind
	Sig     string
	Doc     string
	// Examples holds lines of the form: expression => result.
	Examples string
	Traits   Traits

	// Resolve replaces the check that Sig gives, for a function whose rules do not fit one.
	Resolve func(call *builtin.Call) ([]types.Type, types.Type, error)
	// Result runs after the check that Sig gives, and replaces its result type. It may check more, and change params.
	Result       func(call *builtin.Call, params []types.Type) (types.Type, error)
	LambdaParams func(call *builtin.Call, position int) ([]types.Type, error)

	// Kernel stands in for Compile if it holds no state, and is the same for every call.
	Kernel         kernel.Func
	Compile        func(call *builtin.Call) (kernel.Func, error)
	NewAccumulator func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error)
}

// Register adds functions to the registry. It is for init functions.
func Register(functions ...Function) {
	for _, f := range functions {
		builtin.Register(f.build())
	}
}

func (f Function) build() *builtin.Function {
	name, _, _ := strings.Cut(f.Sig, "(")
	built := &builtin.Function{
		Name: cmp.Or(f.Name, name), Aliases: strings.Fields(f.Aliases), Kind: f.Kind, Sig: f.Sig, Doc: f.Doc,
		Resolve: f.Resolve, Compile: f.Compile, NewAccumulator: f.NewAccumulator, LambdaParams: f.LambdaParams,
		Strict: f.Traits&Strict != 0, Total: f.Traits&Total != 0,
		Volatile: f.Traits&Volatile != 0, TakesNarrow: f.Traits&TakesNarrow != 0, Collects: f.Traits&Collects != 0,
		Hidden: f.Traits&Hidden != 0,
	}
	for line := range strings.Lines(f.Examples) {
		sql, result, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " => ")
		built.Examples = append(built.Examples, builtin.Example{SQL: sql, Result: result})
	}
	if f.NewAccumulator != nil {
		built.Kind = builtin.Aggregate
	}
	if f.Kernel != nil {
		built.Compile = func(*builtin.Call) (kernel.Func, error) { return f.Kernel, nil }
	}
	if f.Resolve != nil {
		return built
	}
	// Signatures are read on first use, which keeps start-up short.
	overloads := sync.OnceValue(func() overloads { return parseOverloads(f.Sig, f.Result != nil) })
	built.Resolve = func(call *builtin.Call) ([]types.Type, types.Type, error) {
		_, params, result, err := overloads().match(call)
		if err == nil && f.Result != nil {
			result, err = f.Result(call, params)
		}
		return params, result, err
	}
	if compile := built.Compile; compile != nil && strings.Contains(f.Sig, " = ") {
		built.Compile = func(call *builtin.Call) (kernel.Func, error) {
			chosen, _, _, err := overloads().match(call)
			if err != nil {
				return nil, err
			}
			return chosen.withDefaults(call, compile)
		}
	}
	return built
}
