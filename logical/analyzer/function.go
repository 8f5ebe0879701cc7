package analyzer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (a *analyzer) userFunction(name string, in surroundings) *Function {
	if in.catalog == nil {
		return nil
	}
	f, err := in.catalog.Function(a.ctx, strings.ToLower(name))
	if !a.ok(err) {
		return nil
	}
	return f
}

// CheckFunction resolves the body of a function that is written in SQL.
func CheckFunction(ctx context.Context, f *unresolved.CreateFunction, query *Query) error {
	user := &Function{SQL: f}
	a, top := newAnalyzer(ctx, query)
	for i, p := range f.Params {
		sameName := func(other unresolved.ColumnDefinition) bool { return strings.EqualFold(other.Name, p.Name) }
		if slices.ContainsFunc(f.Params[:i], sameName) {
			a.fail("DUPLICATE_ROUTINE_PARAMETER_NAMES", "the function has two parameters called %s", quoted(p.Name))
		} else if i > 0 && p.Default == nil && f.Params[i-1].Default != nil {
			a.fail("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION", "%s follows a default, and needs one", quoted(p.Name))
		}
	}
	call := &unresolved.Call{Name: strings.Join(f.Name, ".")}
	for _, p := range f.Params {
		call.Args = append(call.Args, cmp.Or[unresolved.Expr](p.Default, unresolved.Null()))
	}
	if s := top.over(noColumns(), "a default"); f.Query != nil {
		a.sqlTableFunction(user, call, s)
	} else {
		a.sqlFunction(user, call, s)
	}
	return a.err
}

// enter resolves the arguments of a SQL function. It returns them, with the scope of the function's parameters.
func (a *analyzer) enter(user *Function, n *unresolved.Call, s *scope) ([]logical.Expr, *scope) {
	f := user.SQL
	a.checkPlainCall(n)
	inner := a.expand("the function "+quoted(f.Name...), "CYCLIC_FUNCTION_REFERENCE", s.surroundings)
	inner.catalog = cmp.Or(user.Catalog, inner.catalog)
	args, params := make([]logical.Expr, len(f.Params)), make([]logical.Column, len(f.Params))
	written := a.byPosition(n.Name, f.Params, n.Args)
	if slices.ContainsFunc(n.Args, is[*unresolved.NamedArg]) {
		a.forms[n] = &form{strings.ToLower(n.Name) + "($" + strings.Repeat(", $", max(0, len(written)-1)) + ")", written}
	}
	for i, e := range written {
		p := f.Params[i]
		if e == p.Default {
			args[i] = a.expr(e, inner.over(noColumns(), "a default"))
		} else {
			args[i] = a.expr(e, s)
		}
		args[i], params[i] = a.explicitCast(args[i], p.Type, false), a.IDs.Column(p.Name, p.Type)
	}
	return args, inner.over(relationOf(logical.Empty(params)).qualified(f.Name[len(f.Name)-1]), functionBody)
}

// wrongKind chooses the error for a function that is called in the wrong place. Spark does not even find a temporary one.
func wrongKind(f *unresolved.CreateFunction, ifTemporary, ifStored types.ErrorClass) types.ErrorClass {
	if f.Temporary {
		return ifTemporary
	}
	return ifStored
}

const functionBody = "the body of a function"

func (a *analyzer) sqlFunction(user *Function, n *unresolved.Call, s *scope) logical.Expr {
	f := user.SQL
	if f.Body == nil {
		return a.fail(wrongKind(f, "UNRESOLVED_ROUTINE", "NOT_A_SCALAR_FUNCTION"), "%s gives a table; call it in FROM", quoted(n.Name))
	} else if n.Over != nil {
		return a.fail("UNSUPPORTED_EXPR_FOR_WINDOW", "%s is neither an aggregate nor a window function", n.Name)
	}
	args, inner := a.enter(user, n, s)
	body := a.expr(f.Body, inner)
	if f.Returns != nil {
		body = a.explicitCast(body, *f.Returns, false)
	}
	if a.err != nil {
		return placeholder
	}
	if logical.HasSubquery(body) {
		return logical.Substitute(body, a.boundInPlan(n, inner, args))
	}
	values := map[logical.ColumnID]logical.Expr{}
	for i, t := range inner.input.attributes {
		if isRepeatable(args[i]) {
			values[t.column.ID] = args[i]
		} else {
			body = let(t.column, args[i], body)
		}
	}
	return logical.Substitute(body, values)
}

// boundInPlan returns the value of each parameter, for a function whose body is or holds a query.
func (a *analyzer) boundInPlan(n *unresolved.Call, inner *scope, args []logical.Expr) map[logical.ColumnID]logical.Expr {
	values := map[logical.ColumnID]logical.Expr{}
	for i, t := range inner.input.attributes {
		if !logical.IsDeterministic(args[i]) || logical.HasSubquery(args[i]) {
			a.fail(types.UnsupportedFeature, "%s holds a query, and takes no subquery or random value as an argument", n.Name)
		}
		values[t.column.ID] = args[i]
	}
	return values
}

func (a *analyzer) sqlTableFunction(user *Function, n *unresolved.Call, s *scope) *relation {
	f := user.SQL
	if f.Query == nil {
		return a.failPlan(wrongKind(f, "UNRESOLVABLE_TABLE_VALUED_FUNCTION", "NOT_A_TABLE_FUNCTION"),
			"%s gives a value, not a table", quoted(n.Name))
	}
	args, inner := a.enter(user, n, s)
	r := a.plan(f.Query, inner.inside())
	if a.err != nil {
		return r
	}
	if f.Columns != nil {
		columns := mapped(f.Columns, func(c unresolved.ColumnDefinition) logical.Column { return a.IDs.Column(c.Name, c.Type) })
		if len(columns) != len(r.visible()) {
			return a.failPlan("USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH",
				"%s declares %d columns, and its query has %d", n.Name, len(columns), len(r.visible()))
		}
		project := &logical.Project{Columns: columns, Input: r.plan}
		for i, t := range r.visible() {
			project.Exprs = append(project.Exprs, a.explicitCast(t.expr(), columns[i].Type, false))
		}
		r = relationOf(project)
	}
	return r.over(logical.SubstitutePlan(r.plan, a.boundInPlan(n, inner, args))).qualified(f.Name[len(f.Name)-1])
}

// byPosition returns an argument for each parameter: the one at its position, the one with its name, or its default.
func (a *analyzer) byPosition(function string, params []unresolved.ColumnDefinition, written []unresolved.Expr) []unresolved.Expr {
	args, named := make([]unresolved.Expr, len(params)), false
	for i, e := range written {
		arg, isNamed := e.(*unresolved.NamedArg)
		if isNamed {
			e, named = arg.Value, true
			i = slices.IndexFunc(params, func(p unresolved.ColumnDefinition) bool { return strings.EqualFold(p.Name, arg.Name) })
		}
		switch {
		case i < 0:
			a.fail("UNRECOGNIZED_PARAMETER_NAME", "%s has no parameter %s", function, quoted(arg.Name))
		case named && !isNamed:
			a.fail("UNEXPECTED_POSITIONAL_ARGUMENT", "argument %d of %s follows one with a name, and needs one too", i+1, function)
		case i >= len(params):
			a.fail(errArgumentCount, "%s takes %d arguments, not %d", function, len(params), len(written))
		case args[i] != nil:
			a.fail("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", "%s gets %s twice", function, quoted(params[i].Name))
		default:
			args[i] = e
		}
	}
	for i, p := range params {
		if args[i] = cmp.Or(args[i], p.Default); args[i] == nil && !named {
			a.fail(errArgumentCount, "%s needs a value for %s", function, quoted(p.Name))
		} else if args[i] == nil {
			a.fail("REQUIRED_PARAMETER_NOT_FOUND", "%s needs a value for %s", function, quoted(p.Name))
		}
	}
	return args
}

// namedParameters holds the built-in functions that take arguments by name.
var namedParameters = map[string][]unresolved.ColumnDefinition{
	"explode": {{Name: "collection"}}, "posexplode": {{Name: "collection"}}, "inline": {{Name: "input"}},
	"variant_explode":  {{Name: "input"}},
	"count_min_sketch": {{Name: "column"}, {Name: "epsilon"}, {Name: "confidence"}, {Name: "seed"}},
	"mask": {
		{Name: "str"}, {Name: "upperChar", Default: unresolved.Text("X")}, {Name: "lowerChar", Default: unresolved.Text("x")},
		{Name: "digitChar", Default: unresolved.Text("n")}, {Name: "otherChar", Default: unresolved.Null()},
	},
}

func (a *analyzer) builtinByPosition(f *builtin.Function, written []unresolved.Expr) []unresolved.Expr {
	if params := namedParameters[f.Name]; params != nil && slices.ContainsFunc(written, is[*unresolved.NamedArg]) {
		return a.byPosition(f.Name, params, written)
	}
	return written
}
