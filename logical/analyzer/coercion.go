package analyzer

import (
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// cast converts e, unless it has the type already.
func (a *analyzer) cast(e logical.Expr, to types.Type) logical.Expr {
	switch {
	case e.Type().Equal(to):
		return e
	case logical.IsNullLiteral(e):
		return logical.Null(to)
	}
	return &logical.Cast{Input: e, To: to}
}

func (a *analyzer) castAll(list []logical.Expr, to types.Type) []logical.Expr {
	return mapped(list, func(e logical.Expr) logical.Expr { return a.cast(e, to) })
}

func (a *analyzer) explicitCast(e logical.Expr, to types.Type, try bool) logical.Expr {
	mode := cast.Default
	if try {
		mode = cast.Try
	}
	a.checkSize(to)
	a.ok(cast.Check(a.Env.ANSI, e.Type(), to, mode))
	// A cast literal must not pass for a literal, which takes other types beside a decimal, nor a cast CHAR for a CHAR.
	if _, isLiteral := e.(*logical.Literal); e.Type().Equal(to) && !isLiteral && a.charsOf(e) == nil &&
		!to.HasCollation() {
		return e
	}
	return &logical.Cast{Input: e, To: to, Try: try}
}

// number converts a value as unresolved.Number says.
func (a *analyzer) number(e logical.Expr, form unresolved.NumberForm) logical.Expr {
	switch t := e.Type(); {
	case form != unresolved.AnyNumber && (t == types.Boolean || t.IsInteger()):
		return a.cast(e, types.BigInt)
	case t == types.Boolean:
		return a.cast(e, types.Int)
	case t == types.Date:
		return a.cast(a.operator("date_format", e, logical.Text("yyyyMMdd")), types.BigInt)
	case coerce.IsTimestamp(t):
		return a.cast(a.operator("date_format", e, logical.Text("yyyyMMddHHmmss")), types.BigInt)
	case coerce.IsTime(t):
		digits := a.operator("replace", a.cast(a.cast(e, types.Time(0)), types.String), logical.Text(":"))
		return a.cast(digits, types.BigInt)
	case t == types.String && form == unresolved.WholeNumber:
		return a.explicitCast(a.leading(e, `[-+]?\d+`), types.BigInt, true)
	case t == types.String:
		return a.cast(a.leading(e, `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`), types.Double)
	case form == unresolved.WholeNumber:
		return a.explicitCast(a.explicitCast(e, types.Decimal(types.MaxPrecision, 0), true), types.BigInt, true)
	}
	return e
}

// leading returns the start of a string that a pattern matches, or 0.
func (a *analyzer) leading(text logical.Expr, pattern string) logical.Expr {
	digits := a.operator("regexp_extract", text, logical.Text(`^\s*`+pattern), logical.Integer(types.Int, 0))
	return a.once(digits, func(digits logical.Expr) logical.Expr {
		isEmpty := a.compare(logical.Equal, digits, logical.Text(""))
		return a.choice("a number", []logical.Expr{isEmpty}, []logical.Expr{logical.Text("0")}, digits)
	})
}

// common returns the type that all of some values can take.
func (a *analyzer) common(found []types.Type, place string) types.Type {
	t, ok := a.rules.Common(found...)
	if !ok {
		a.fail(errMismatch+".DATA_DIFF_TYPES", "%s mixes the types %s", place, typeList(found))
		return types.Null
	}
	return t
}

// typeList names the first few different types.
func typeList(found []types.Type) string {
	const most = 8
	var names []string
	for _, t := range found {
		if len(names) < most && !slices.Contains(names, t.String()) {
			names = append(names, t.String())
		}
	}
	return strings.Join(names, ", ")
}

func holdsMap(t types.Type) bool { return coerce.Holds(t, types.KindMap) }

// namedLike returns t with the names of its fields, at any depth, taken by position from a model.
func namedLike(t, model types.Type) types.Type {
	if !t.IsNested() || t.Kind() != model.Kind() || len(t.Fields()) != len(model.Fields()) {
		return t
	}
	fields := slices.Clone(model.Fields())
	for i, f := range t.Fields() {
		fields[i].Type = namedLike(f.Type, fields[i].Type)
	}
	return format.WithFields(t, fields)
}
