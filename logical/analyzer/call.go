package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// call resolves a call of a function of any kind.
func (a *analyzer) call(n *unresolved.Call, s *scope) logical.Expr {
	if column, ok := a.standIns[n]; ok {
		return column
	}
	if n.PathEnd != nil {
		return a.variantPath(n, s)
	}
	f := n.Function
	if f == nil {
		if user := a.userFunction(n.Name, s.surroundings); user == nil {
			f = builtin.Lookup(n.Name)
		} else if f = user.Go; f == nil {
			return a.sqlFunction(user, n, s)
		}
	}
	switch {
	case n.Function == nil && strings.EqualFold(n.Name, "decode") && len(n.Args) > 2:
		a.checkPlainCall(n)
		return a.decode(a.exprs(n.Args, s))
	case f == nil:
		return a.unknownFunction(n.Name)
	case f.Foreign != nil && f.Kind == builtin.Scalar:
		return a.foreignCall(f, n, s)
	case n.Over != nil:
		return a.window(f, n, s)
	case f.Kind == builtin.Aggregate && s.clause == aggregateFilter:
		return a.fail("INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE", "FILTER cannot take the aggregate %s", n.Name)
	case f.Kind == builtin.Aggregate:
		return a.aggregate(f, n, s)
	case f.Kind == builtin.WindowOnly:
		return a.fail("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "%s needs an OVER clause", n.Name)
	case f.Kind == builtin.Generator && s.clause == selectList:
		return a.fail("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "%s cannot be inside an expression", n.Name)
	case f.Kind == builtin.Generator:
		return a.fail("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "%s cannot be in %s", n.Name, s.clause)
	}
	a.checkPlainCall(n)
	if f.Kind == builtin.Special {
		args, _ := a.expanded(n.Args, s)
		return a.special(f, args, s)
	}
	resolved := a.scalar(f, n.Args, s)
	if call, ok := resolved.(*logical.Call); ok && f == builtin.Lookup("nanvl") {
		// The second argument is computed only for the rows that need it.
		return a.once(call.Args[0], func(x logical.Expr) logical.Expr {
			return a.choice(f.Name, []logical.Expr{a.operator("isnan", x)}, call.Args[1:], x)
		})
	}
	return resolved
}

func (a *analyzer) unknownFunction(name string) logical.Expr {
	return a.fail("UNRESOLVED_ROUTINE", "there is no function %s%s", quoted(name), suggestWord(name, builtin.Names()))
}

// checkPlainCall refuses the clauses that only aggregates take.
func (a *analyzer) checkPlainCall(n *unresolved.Call) {
	switch {
	case n.Distinct:
		a.unsupportedSyntax(n, "DISTINCT")
	case n.Filter != nil:
		a.unsupportedSyntax(n, "FILTER")
	case n.WithinGroup != nil:
		a.unsupportedSyntax(n, "WITHIN GROUP")
	case n.Nulls == unresolved.IgnoreNulls:
		a.unsupportedSyntax(n, "IGNORE NULLS")
	}
}

func (a *analyzer) unsupportedSyntax(n *unresolved.Call, syntax string) {
	a.fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "%s does not take %s", n.Name, syntax)
}

func (a *analyzer) scalar(f *builtin.Function, written []unresolved.Expr, s *scope) logical.Expr {
	args, names := a.arguments(f, written, s)
	return a.apply(f, args, names)
}

// operator calls a built-in function, which a user's cannot hide.
func (a *analyzer) operator(name string, args ...logical.Expr) logical.Expr {
	f := builtin.Lookup(name)
	if f == nil {
		return a.unknownFunction(name)
	}
	return a.apply(f, args, nil)
}

func (a *analyzer) apply(f *builtin.Function, args []logical.Expr, names []string) logical.Expr {
	args, result := a.bind(f, args, names)
	if a.err != nil {
		return placeholder
	}
	call := &logical.Call{Function: f, Args: args, Result: result}
	if slices.ContainsFunc(args, collate.IsCollated) && builtin.Lookup(f.Name) == f {
		return a.byCollation(call)
	}
	return call
}

// expanded resolves a list in which * stands for columns. It returns the name of each that has one, too.
func (a *analyzer) expanded(written []unresolved.Expr, s *scope) (args []logical.Expr, names []string) {
	for _, e := range written {
		if star, ok := e.(*unresolved.Star); ok {
			for _, t := range a.star(star, s) {
				args, names = append(args, t.expr()), append(names, t.name)
			}
		} else {
			args, names = append(args, a.expr(e, s)), append(names, fieldName(e))
		}
	}
	return args, names
}

// fieldName returns the name that an argument gives to a struct's field, or nothing.
func fieldName(e unresolved.Expr) string {
	switch n := e.(type) {
	case *unresolved.Name:
		return n.Parts[len(n.Parts)-1]
	case *unresolved.Alias:
		return n.Names[0]
	case *unresolved.Field:
		return n.Name
	case *unresolved.Call:
		return pathName(n)
	case *unresolved.Index:
		if key, ok := n.Key.(*unresolved.Literal); ok && key.Value.Type == types.String && !key.Value.IsNull(0) {
			return string(key.Value.Bytes(0))
		}
	}
	return ""
}

// arguments resolves the arguments of a function. Lambdas come last, since their parameters depend on the others.
func (a *analyzer) arguments(f *builtin.Function, written []unresolved.Expr, s *scope) ([]logical.Expr, []string) {
	written = a.builtinByPosition(f, written)
	if f.LambdaParams == nil {
		return a.expanded(written, s)
	}
	args := make([]logical.Expr, len(written))
	call := &builtin.Call{Env: a.Env, Function: f, Args: make([]builtin.Arg, len(written))}
	plain := written
	written = withImpliedLambdas(f, written)
	for i, e := range written {
		if lambda, ok := e.(*unresolved.Lambda); ok {
			call.Args[i].Arity = len(lambda.Params)
		} else {
			args[i] = a.expr(e, s)
			call.Args[i] = a.describe(args[i])
		}
	}
	for i, e := range written {
		if lambda, ok := e.(*unresolved.Lambda); ok {
			if args[i] = placeholder; a.err != nil {
				continue
			}
			offered, err := f.LambdaParams(call, i)
			for e != plain[i] && err != nil && len(lambda.Params) < mostLambdaParams {
				lambda.Params = append(lambda.Params, strings.Repeat(" ", len(lambda.Params)))
				call.Args[i].Arity++
				offered, err = f.LambdaParams(call, i)
			}
			if a.ok(err) {
				args[i] = a.lambda(lambda, offered, s)
				call.Args[i].Type = args[i].Type()
			}
		}
	}
	return args, nil
}

const mostLambdaParams = 3

// withImpliedLambdas takes a plain expression where a function wants a lambda for one that ignores its parameters.
func withImpliedLambdas(f *builtin.Function, written []unresolved.Expr) []unresolved.Expr {
	written = slices.Clone(written)
	for i, param := range strings.Split(f.Sig, ", ") {
		if i < len(written) && strings.Contains(param, " LAMBDA") {
			if _, ok := written[i].(*unresolved.Lambda); !ok {
				written[i] = &unresolved.Lambda{Params: []string{""}, Body: written[i]}
			}
		}
	}
	return written
}

func (a *analyzer) describe(e logical.Expr) builtin.Arg {
	if lambda, ok := e.(*logical.Lambda); ok {
		return builtin.Arg{Type: e.Type(), Arity: len(lambda.Params)}
	}
	_, isLiteral := e.(*logical.Literal)
	return builtin.Arg{Type: e.Type(), Constant: a.fold(e).value, Literal: isLiteral}
}

// bind checks a call, and casts its arguments to the types that the function asks for.
func (a *analyzer) bind(f *builtin.Function, args []logical.Expr, names []string) ([]logical.Expr, types.Type) {
	if slices.ContainsFunc(args, collate.IsCollated) {
		return a.bindCollated(f, args, names)
	}
	return a.bindAsTyped(f, args, names)
}

func (a *analyzer) bindAsTyped(f *builtin.Function, args []logical.Expr, names []string) ([]logical.Expr, types.Type) {
	if a.err != nil {
		return args, types.Null
	}
	call := &builtin.Call{Env: a.Env, Function: f, Args: mapped(args, a.describe)}
	for i, name := range names {
		call.Args[i].Name = name
	}
	params, result, err := f.Resolve(call)
	if a.checkSize(result); !a.ok(err) {
		return args, types.Null
	}
	bound := make([]logical.Expr, len(args))
	for i, arg := range args {
		if lambda, ok := arg.(*logical.Lambda); ok {
			bound[i] = &logical.Lambda{Params: lambda.Params, Body: a.cast(lambda.Body, params[i])}
		} else {
			bound[i] = a.cast(arg, params[i])
		}
	}
	return bound, result
}
