package flint

import (
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/engine/extension"
	"github.com/flint/flint/logical/unresolved"
)

// Function is a SQL function that is written in Go. It is called from many goroutines at once, and unless it is
// Volatile, perhaps more or less often than the query suggests. Its arguments and results have the types that Rows and
// FromSlice use. Where an argument is NULL and its parameter cannot hold that, the function is not called: a scalar one
// gives NULL, and an aggregate skips the row. Its error or panic is the query's error.
type Function struct{ declared *builtin.Function }

// Func1 returns a function of one argument.
func Func1[A, R any](f func(A) (R, error)) Function { return Function{new(extension.Func1(f))} }

// Func2 returns a function of two arguments.
func Func2[A, B, R any](f func(A, B) (R, error)) Function { return Function{new(extension.Func2(f))} }

// Func3 returns a function of three arguments. For more, take a struct.
func Func3[A, B, C, R any](f func(A, B, C) (R, error)) Function {
	return Function{new(extension.Func3(f))}
}

// AggregateFunc returns an aggregate. The state of a group starts as the zero value; add takes in a row, merge takes in
// the state of later rows, and finish gives the result, without changing the state. States are moved and spilled as
// SQL values, so all their fields must be exported.
func AggregateFunc[In, State, Out any](
	add func(State, In) (State, error), merge func(State, State) (State, error), finish func(State) (Out, error),
) Function {
	return Function{new(extension.Aggregator[In, State, Out]{Add: add, Merge: merge, Finish: finish}.Declare())}
}

func (f Function) changed(change func(*builtin.Function)) Function {
	if f.declared != nil {
		f.declared = new(*f.declared)
		change(f.declared)
	}
	return f
}

// Volatile returns the function for one whose result may differ from call to call, or that has effects.
func (f Function) Volatile() Function {
	return f.changed(func(d *builtin.Function) { d.Volatile = true })
}

// Table turns a scalar function that returns a slice of structs into one that gives them as rows. Like explode, it can
// be called in FROM, in LATERAL VIEW and in a select list.
func (f Function) Table() Function {
	if f.declared != nil && f.declared.Kind == builtin.Aggregate {
		return Function{}
	}
	return f.changed(func(d *builtin.Function) { d.Kind = builtin.Generator })
}

var errNoFunction = errArgument.Errorf("a Function is the zero value, or an aggregate that was made a table function")

// Call applies the function, which need not be registered.
func (f Function) Call(args ...Column) Column {
	if f.declared == nil {
		return column(&unresolved.Invalid{Err: errNoFunction})
	}
	return column(&unresolved.Call{Name: f.declared.Name, Function: f.declared, Args: mapped(args, Column.unnamed)})
}

// Register lets the session's SQL, and that of its later children, call a function by a name. It hides a built-in
// function of that name, and replaces one that was registered.
func (s *Session) Register(name string, f Function) error {
	if f.declared == nil {
		return errNoFunction
	} else if name == "" || strings.Contains(name, ".") {
		return errArgument.Errorf("%q is not a name for a function", name)
	} else if s.local.IsRemote() {
		return engine.CannotTravel("the function "+name, "it is Go code; write it with CREATE FUNCTION")
	}
	s.local.Register(f.changed(func(d *builtin.Function) { d.Name = strings.ToLower(name) }).declared)
	return nil
}
