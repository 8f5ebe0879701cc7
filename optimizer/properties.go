package optimizer

import (
	"math"
	"slices"
	"strings"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// CanFail reports whether e may raise an error for some row.
func CanFail(e logical.Expr) bool {
	fails := false
	logical.WalkExpr(e, func(e logical.Expr) bool {
		switch n := e.(type) {
		case *logical.Tentative:
			return false
		case *logical.Call:
			fails = fails || !n.Function.Total && !isSafeCall(n)
		case *logical.Cast:
			fails = fails || !n.Try && !isSafeCast(n.Input.Type(), n.To)
		}
		return !fails
	})
	return fails
}

func isSafeCall(n *logical.Call) bool {
	// A decimal result that was not cut to the most digits has room for any value.
	roomy := n.Result.IsFloating() || n.Result.Kind() == types.KindDecimal && n.Result.Precision() < types.MaxPrecision
	switch n.Function.Name {
	case "+", "-", "*", "negative", "abs":
		return roomy
	case "/", "%":
		divisor, ok := literalNumber(n.Args[1])
		return ok && divisor != 0 && (roomy || n.Function.Name == "%")
	case "like", "ilike":
		pattern, ok := literalText(n.Args[1])
		return ok && len(n.Args) == 2 && !strings.Contains(pattern, `\`)
	}
	return false
}

func isSafeCast(from, to types.Type) bool {
	return isExactWidening(from, to) || to == types.String || from == types.Null || from.IsNumeric() && to.IsFloating()
}

// isExactWidening reports whether a cast keeps every value, and so every comparison.
func isExactWidening(from, to types.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger():
		return from.Kind() <= to.Kind()
	case to.Kind() != types.KindDecimal:
		return from == types.Float && to == types.Double
	case from.IsInteger():
		digits := [...]int{3, 5, 10, 19}[from.Kind()-types.KindTinyInt]
		return digits <= to.Precision()-to.Scale()
	}
	return from.Kind() == types.KindDecimal && from.Scale() <= to.Scale() &&
		from.Precision()-from.Scale() <= to.Precision()-to.Scale()
}

// RequiredPrefix returns what the first argument of a call must start with for the call to be true, or "".
func RequiredPrefix(n *logical.Call) string {
	if len(n.Args) != 2 || n.Args[0].Type() != types.String {
		return ""
	}
	text, _ := literalText(n.Args[1])
	switch n.Function.Name {
	case "startswith":
		return text
	case "like":
		return text[:strings.IndexAny(text+"%", `%_\`)]
	}
	return ""
}

func literalText(e logical.Expr) (string, bool) {
	if literal, ok := e.(*logical.Literal); ok && literal.Type() == types.String && !literal.Value.IsNull(0) {
		return string(literal.Value.Bytes(0)), true
	}
	return "", false
}

// literalNumber returns the place of a literal on a line: its value, or its days or microseconds.
func literalNumber(e logical.Expr) (float64, bool) {
	if literal, ok := e.(*logical.Literal); ok {
		return numberOf(literal.Value)
	}
	return 0, false
}

func numberOf(v *vector.Vector) (float64, bool) {
	switch {
	case v == nil || v.IsNull(0):
		return 0, false
	case v.Type.Kind() == types.KindDecimal:
		digits := v.Unscaled(0)
		value := float64(int64(digits.Lo))
		if digits.Hi != int64(digits.Lo)>>63 {
			value = math.Ldexp(float64(digits.Hi), 64) + float64(digits.Lo)
		}
		return value / math.Pow10(v.Type.Scale()), true
	case v.Type.IsFloating():
		value := v.Floating(0)
		return value, !math.IsNaN(value - value)
	case v.Layout().IsInteger():
		return float64(v.Integer(0)), true
	}
	return 0, false
}

func isVolatile(e logical.Expr) bool { return !logical.IsDeterministic(e) }

// isMovable reports whether a condition may be tested on more rows, or more often, than it was written for.
func isMovable(e logical.Expr) bool { return logical.IsDeterministic(e) && !CanFail(e) }

func isLiteral(e logical.Expr) bool {
	_, ok := e.(*logical.Literal)
	return ok
}

// isTrivial reports whether computing e twice costs nothing.
func isTrivial(e logical.Expr) bool {
	switch n := e.(type) {
	case *logical.Ref, *logical.Literal:
		return true
	case *logical.GetField:
		return isTrivial(n.Input)
	}
	return false
}

// maxInlined is the most nodes of an expression that is copied into others. It keeps the rules linear in time.
const maxInlined = 64

func isSmall(e logical.Expr) bool {
	size := 0
	logical.WalkExpr(e, func(logical.Expr) bool {
		size++
		return size <= maxInlined
	})
	return size <= maxInlined
}

func containsExpr(list []logical.Expr, e logical.Expr) bool {
	return slices.ContainsFunc(list, func(other logical.Expr) bool { return logical.Same(e, other) })
}

func readsOnly(e logical.Expr, columns logical.ColumnSet) bool {
	return logical.References(e).SubsetOf(columns)
}

// definitions maps the first columns to the expressions that compute them, leaving out those passed through.
func definitions(columns []logical.Column, exprs []logical.Expr) map[logical.ColumnID]logical.Expr {
	defined := map[logical.ColumnID]logical.Expr{}
	for i, e := range exprs {
		if !isRefTo(e, columns[i]) {
			defined[columns[i].ID] = e
		}
	}
	return defined
}

func isRefTo(e logical.Expr, c logical.Column) bool {
	ref, ok := e.(*logical.Ref)
	return ok && ref.Column.ID == c.ID
}

// onlyKeeps reports whether a projection passes columns through, and does nothing else.
func onlyKeeps(n *logical.Project) bool { return slices.EqualFunc(n.Exprs, n.Columns, isRefTo) }

// withOutput returns p with exactly the given columns, which it has.
func withOutput(p logical.Plan, columns []logical.Column) logical.Plan {
	if slices.EqualFunc(p.Output(), columns, func(a, b logical.Column) bool { return a.ID == b.ID }) {
		return p
	}
	if n, ok := p.(*logical.Project); ok && onlyKeeps(n) {
		return withOutput(n.Input, columns)
	}
	return logical.Keep(p, columns)
}

// among returns the columns that are in a set.
func among(columns []logical.Column, set logical.ColumnSet) []logical.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c logical.Column) bool { return !set.Has(c.ID) })
}

// withColumn returns p with one more column.
func (q *Query) withColumn(p logical.Plan, name string, e logical.Expr) (logical.Plan, logical.Column) {
	output, column := slices.Clip(p.Output()), q.IDs.Column(name, e.Type())
	return &logical.Project{Exprs: append(logical.Refs(output), e), Columns: append(output, column), Input: p}, column
}

// hasAtMostOneRow reports whether that is certain.
func hasAtMostOneRow(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Values:
		return n.Rows.Len <= 1
	case *logical.Aggregate:
		return len(n.Keys) == 0
	case *logical.Limit:
		return n.Count == 0 || n.Count == 1 || hasAtMostOneRow(n.Input)
	case *logical.Project, *logical.Filter, *logical.Sort, *logical.Window:
		return hasAtMostOneRow(logical.Inputs(p)[0])
	}
	return false
}

// rewriteExprs applies f to each node of each expression in a plan, operands first.
func rewriteExprs(p logical.Plan, f func(logical.Expr) logical.Expr) logical.Plan {
	var visit func(logical.Expr) logical.Expr
	visit = func(e logical.Expr) logical.Expr { return f(logical.MapOperands(e, visit)) }
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan { return logical.MapExprs(p, visit) })
}

func nullSafeEqualities(left, right []logical.Column) []logical.Expr {
	terms := make([]logical.Expr, len(left))
	for i := range left {
		terms[i] = &logical.Compare{Op: logical.NullSafeEqual, Left: left[i].Ref(), Right: right[i].Ref()}
	}
	return terms
}

func ifElse(condition, then, otherwise logical.Expr) logical.Expr {
	return &logical.Case{Conditions: []logical.Expr{condition}, Results: []logical.Expr{then}, Else: otherwise}
}
