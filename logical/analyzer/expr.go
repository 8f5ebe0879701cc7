package analyzer

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	errMismatch       types.ErrorClass = "DATATYPE_MISMATCH"
	errFilterType                      = errMismatch + ".FILTER_NOT_BOOLEAN"
	errInputType                       = errMismatch + ".UNEXPECTED_INPUT_TYPE"
	errArgumentCount  types.ErrorClass = "WRONG_NUM_ARGS.WITHOUT_SUGGESTION"
	errMisplaced      types.ErrorClass = "UNSUPPORTED_EXPR_FOR_OPERATOR"
	errPipeAggregates types.ErrorClass = "PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION"
)

func (a *analyzer) exprs(list []unresolved.Expr, s *scope) []logical.Expr {
	return mapped(list, func(e unresolved.Expr) logical.Expr { return a.expr(e, s) })
}

func (a *analyzer) expr(e unresolved.Expr, s *scope) logical.Expr {
	if !a.descend() {
		return placeholder
	}
	resolved := a.exprNode(e, s)
	if a.ascend(); a.err != nil {
		return placeholder
	}
	return resolved
}

func (a *analyzer) exprNode(e unresolved.Expr, s *scope) logical.Expr {
	switch n := e.(type) {
	case *unresolved.Invalid:
		a.ok(n.Err)
		return placeholder
	case *unresolved.Name:
		value, _ := a.name(n, s)
		return value
	case *unresolved.Literal:
		return &logical.Literal{Value: n.Value}
	case *unresolved.TypedLiteral:
		return a.typedLiteral(n)
	case *unresolved.Parameter:
		return a.parameter(n, s)
	case *unresolved.Alias:
		return a.expr(n.Input, s)
	case *unresolved.Binary:
		return a.binary(n, s)
	case *unresolved.Unary:
		return a.operator(unaryFunctions[n.Op], a.expr(n.Input, s))
	case *unresolved.And:
		return &logical.And{Terms: a.booleans(a.exprs(n.Terms, s), "AND")}
	case *unresolved.Or:
		return &logical.Or{Terms: a.booleans(a.exprs(n.Terms, s), "OR")}
	case *unresolved.Not:
		return &logical.Not{Input: a.boolean(a.expr(n.Input, s), "NOT")}
	case *unresolved.IsNull:
		return &logical.IsNull{Input: a.expr(n.Input, s), Negated: n.Negated}
	case *unresolved.Between:
		return a.between(a.expr(n.Input, s), a.expr(n.Low, s), a.expr(n.High, s))
	case *unresolved.In:
		return a.inList(n, s)
	case *unresolved.Like:
		args := []logical.Expr{a.expr(n.Input, s), a.expr(n.Pattern, s)}
		if n.Escape != "" {
			args = append(args, logical.Text(n.Escape))
		}
		return a.operator(n.Op, args...)
	case *unresolved.LikeAny:
		return a.likeAny(n, s)
	case *unresolved.Case:
		return a.caseExpr(n, s)
	case *unresolved.Cast:
		input := a.expr(n.Input, s)
		if n.IfNeeded && input.Type().Equal(n.To) {
			return input
		}
		return a.explicitCast(input, n.To, n.Try)
	case *unresolved.Number:
		return a.number(a.expr(n.Input, s), n.Form)
	case *unresolved.Field:
		return a.field(a.expr(n.Input, s), n.Name)
	case *unresolved.UpdateField:
		return a.updateField(n, s)
	case *unresolved.Index:
		s.indexed = n.Input
		resolved := a.index(a.expr(n.Input, s), a.expr(n.Key, s))
		if _, isField := resolved.(*logical.GetField); isField {
			a.forms[n] = &form{"$.$", []unresolved.Expr{n.Input, n.Key}}
		}
		return resolved
	case *unresolved.Row:
		return a.scalar(builtin.Lookup("struct"), n.Items, s)
	case *unresolved.Call:
		return a.call(n, s)
	case *unresolved.Subquery:
		return a.scalarSubquery(n, s)
	case *unresolved.Exists:
		return a.exists(n, s)
	case *unresolved.InSubquery:
		return a.inSubquery(n, s)
	case *unresolved.Ordinal:
		return logical.Integer(types.Int, int64(n.Position))
	case *unresolved.Star:
		return a.fail("INVALID_USAGE_OF_STAR_OR_REGEX", "* cannot be used here, in %s", s.clause)
	case *unresolved.Lambda:
		return a.fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "only a higher-order function takes a lambda")
	case *unresolved.TableArgument:
		return a.fail(types.UnsupportedFeature+".TABLE_ARGUMENT", "only a table function in Python, in a FROM clause, takes a table")
	case *unresolved.NamedArg:
		return a.fail("NAMED_PARAMETERS_NOT_SUPPORTED", "the function does not take %s by name", quoted(n.Name))
	}
	return a.fail(types.InternalError, "the analyzer does not know the expression %T", e)
}

var unaryFunctions = map[string]string{"-": "negative", "+": "positive", "~": "~"}

var comparisons = map[string]logical.Comparison{
	"=": logical.Equal, "<>": logical.NotEqual, "<": logical.Less, "<=": logical.LessOrEqual,
	">": logical.Greater, ">=": logical.GreaterOrEqual, "<=>": logical.NullSafeEqual,
}

func (a *analyzer) binary(n *unresolved.Binary, s *scope) logical.Expr {
	left, right := a.expr(n.Left, s), a.expr(n.Right, s)
	if comparison, ok := comparisons[n.Op]; ok {
		return a.compare(comparison, left, right)
	}
	if form := timeForm(n, left.Type(), right.Type()); form != nil {
		a.forms[n] = form
	}
	return a.operator(n.Op, left, right)
}

// condition resolves the test of a clause, such as WHERE.
func (a *analyzer) condition(e unresolved.Expr, s *scope, notBoolean types.ErrorClass) logical.Expr {
	resolved := a.expr(e, s)
	if t := resolved.Type(); t != types.Boolean && t != types.Null {
		return a.fail(notBoolean, "%s takes a BOOLEAN, not %s", s.clause, t)
	}
	return a.cast(resolved, types.Boolean)
}

func (a *analyzer) typedLiteral(n *unresolved.TypedLiteral) logical.Expr {
	value, err := cast.Constant(a.Env, vector.ConstantText(types.String, n.Text), n.Type, cast.Store)
	if coerce.IsInterval(n.Type) && !a.ok(err) {
		return placeholder
	} else if err != nil || value.IsNull(0) {
		return a.fail("INVALID_TYPED_LITERAL", "%q is not a valid %s", n.Text, n.Type)
	}
	a.texts[n] = a.valueText(value)
	return &logical.Literal{Value: value}
}

func (a *analyzer) parameter(n *unresolved.Parameter, s *scope) logical.Expr {
	value := s.parameters.Named[n.Name]
	if n.Name == "" && n.Position < len(s.parameters.Positional) {
		value = s.parameters.Positional[n.Position]
	}
	if value == nil && n.Name == "" {
		return a.fail("UNBOUND_SQL_PARAMETER", "there is no value for ? number %d", n.Position+1)
	} else if value == nil {
		return a.fail("UNBOUND_SQL_PARAMETER", "there is no value for :%s", n.Name)
	}
	resolved := a.expr(value, surroundings{parameters: &unresolved.Parameters{}}.over(noColumns(), "a parameter"))
	a.texts[n] = a.text(value)
	return resolved
}

func (a *analyzer) index(input, key logical.Expr) logical.Expr {
	t := input.Type()
	literal, isLiteral := key.(*logical.Literal)
	isName := isLiteral && key.Type() == types.String && !literal.Value.IsNull(0)
	switch {
	case isName && t.Kind() != types.KindMap:
		return a.field(input, string(literal.Value.Bytes(0)))
	case t.Kind() == types.KindStruct:
		return a.fail("INVALID_EXTRACT_FIELD_TYPE", "a struct's field is named by a string literal")
	}
	return a.operator("[]", input, key)
}
