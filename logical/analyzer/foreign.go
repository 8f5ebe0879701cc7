package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// foreignCall resolves a call of a function in another language. One that aggregates reads what collect_list gathers.
func (a *analyzer) foreignCall(f *builtin.Function, n *unresolved.Call, s *scope) logical.Expr {
	places := mapped(n.Args, func(arg unresolved.Expr) string {
		if named, ok := arg.(*unresolved.NamedArg); ok {
			return withoutPlaces(named.Name) + " => $"
		}
		return "$"
	})
	a.forms[n] = &form{withoutPlaces(f.Foreign.Title) + "(" + strings.Join(places, ", ") + ")", n.Args}
	named, args := byPosition(f, n.Args)
	if f.Foreign.Aggregates {
		list := *n
		list.Name, list.Function, list.Args = "collect_list", builtin.Lookup("collect_list"), []unresolved.Expr{&unresolved.Row{Items: args}}
		return a.scalar(named, []unresolved.Expr{&list}, s)
	}
	if n.Over != nil {
		return a.fail("UNSUPPORTED_EXPR_FOR_WINDOW", "%s is no aggregate, so it cannot go over a window", n.Name)
	}
	a.checkPlainCall(n)
	return a.scalar(named, args, s)
}

// withoutPlaces keeps a name from being read as a part of a template.
func withoutPlaces(name string) string { return strings.ReplaceAll(name, "$", "") }

// byPosition takes the names off the arguments of a function in another language, which deals with them itself.
func byPosition(f *builtin.Function, args []unresolved.Expr) (*builtin.Function, []unresolved.Expr) {
	if f.Foreign == nil || !slices.ContainsFunc(args, is[*unresolved.NamedArg]) {
		return f, args
	}
	names, values := make([]string, len(args)), slices.Clone(args)
	for i, arg := range args {
		if named, ok := arg.(*unresolved.NamedArg); ok {
			names[i], values[i] = named.Name, named.Value
		}
	}
	return f.Foreign.WithNames(names), values
}
