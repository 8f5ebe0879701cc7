package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	literals "github.com/pingcap/tidb/pkg/parser/test_driver"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// MySQL has no booleans: a test gives 1 or 0, and any number can be tested. Here a test is a BOOLEAN where it is used
// as a condition, which the optimizer can read, and an INT anywhere else.

func (t *translator) condition(n ast.ExprNode) unresolved.Expr {
	e, isTest := t.expr(n)
	if isTest {
		return e
	}
	return truth(e)
}

func (t *translator) value(n ast.ExprNode) unresolved.Expr {
	e, isTest := t.expr(n)
	if isTest {
		return cast(e, types.Int)
	}
	return e
}

func (t *translator) values(list []ast.ExprNode) []unresolved.Expr { return mapped(list, t.value) }

func (t *translator) expr(node ast.ExprNode) (e unresolved.Expr, isTest bool) {
	defer t.ascend()
	if !t.descend() {
		return unresolved.Null(), false
	}
	if n, ok := node.(*ast.ParenthesesExpr); ok {
		return t.expr(n.Expr)
	} else if e = t.test(node); e != nil {
		return e, true
	}
	return t.operand(node), false
}

var comparisons = map[opcode.Op]string{
	opcode.EQ: "=", opcode.NE: "<>", opcode.LT: "<", opcode.LE: "<=", opcode.GT: ">", opcode.GE: ">=", opcode.NullEQ: "<=>",
}

// test returns nil if the node is not a test.
func (t *translator) test(node ast.ExprNode) unresolved.Expr {
	switch n := node.(type) {
	case *ast.BinaryOperationExpr:
		switch {
		case n.Op == opcode.LogicAnd:
			return &unresolved.And{Terms: t.terms(n)}
		case n.Op == opcode.LogicOr:
			return &unresolved.Or{Terms: t.terms(n)}
		case n.Op == opcode.LogicXor:
			return binary("<>", t.condition(n.L), t.condition(n.R))
		case comparisons[n.Op] != "":
			return t.compare(comparisons[n.Op], t.value(n.L), t.value(n.R))
		}
	case *ast.UnaryOperationExpr:
		if n.Op == opcode.Not || n.Op == opcode.Not2 {
			return not(true, t.condition(n.V))
		}
	case *ast.IsNullExpr:
		return &unresolved.IsNull{Input: t.value(n.Expr), Negated: n.Not}
	case *ast.IsTruthExpr:
		return not(n.Not, binary("<=>", t.condition(n.Expr), unresolved.Bool(n.True != 0)))
	case *ast.BetweenExpr:
		return not(n.Not, &unresolved.Between{Input: t.value(n.Expr), Low: t.value(n.Left), High: t.value(n.Right)})
	case *ast.PatternInExpr:
		return not(n.Not, t.in(n))
	case *ast.PatternLikeOrIlikeExpr:
		like := &unresolved.Like{Op: "ilike", Input: t.value(n.Expr), Pattern: t.value(n.Pattern)}
		if n.IsLike {
			like.Op = "like"
		}
		if n.Escape != '\\' {
			like.Escape = string(rune(n.Escape))
		}
		return not(n.Not, like)
	case *ast.PatternRegexpExpr:
		return not(n.Not, &unresolved.Like{Op: "rlike", Input: t.value(n.Expr), Pattern: javaPattern(t.value(n.Pattern))})
	case *ast.ExistsSubqueryExpr:
		return not(n.Not, &unresolved.Exists{Plan: t.query(n.Sel)})
	case *ast.FuncCallExpr:
		if n.FnName.L == "regexp_like" {
			return t.function(n)
		}
	case *ast.CompareSubqueryExpr:
		return t.quantified(n)
	}
	return nil
}

// terms flattens a chain of AND or of OR, which TiDB nests on the left.
func (t *translator) terms(n *ast.BinaryOperationExpr) (terms []unresolved.Expr) {
	for {
		terms = append(terms, t.condition(n.R))
		left, ok := n.L.(*ast.BinaryOperationExpr)
		if !ok || left.Op != n.Op {
			terms = append(terms, t.condition(n.L))
			slices.Reverse(terms)
			return terms
		}
		n = left
	}
}

func (t *translator) compare(op string, left, right unresolved.Expr) unresolved.Expr {
	l, leftIsRow := left.(*unresolved.Row)
	r, rightIsRow := right.(*unresolved.Row)
	switch {
	case leftIsRow && rightIsRow && len(l.Items) == len(r.Items):
		return t.compareRows(op, l.Items, r.Items)
	case leftIsRow || rightIsRow:
		return t.refuse("comparing a row with anything but a row of the same length")
	case isNumber(right):
		left = number(left)
	case isNumber(left):
		right = number(right)
	}
	return binary(op, left, right)
}

// compareRows goes column by column: unlike a struct's field, a NULL in a row makes the answer unknown.
func (t *translator) compareRows(op string, left, right []unresolved.Expr) unresolved.Expr {
	if len(left) == 1 {
		return t.compare(op, left[0], right[0])
	}
	rest := t.compareRows(op, left[1:], right[1:])
	switch op {
	case "=", "<=>":
		return and(t.compare(op, left[0], right[0]), rest)
	case "<>":
		return or(t.compare(op, left[0], right[0]), rest)
	}
	return or(t.compare(op[:1], left[0], right[0]), and(t.compare("=", left[0], right[0]), rest))
}

func (t *translator) in(n *ast.PatternInExpr) unresolved.Expr {
	input := t.value(n.Expr)
	if n.Sel != nil {
		return &unresolved.InSubquery{Input: input, Plan: t.query(n.Sel)}
	}
	list := t.values(n.List)
	if _, isRow := input.(*unresolved.Row); isRow {
		return or(append(mapped(list, func(row unresolved.Expr) unresolved.Expr { return t.compare("=", input, row) }), unresolved.Bool(false))...)
	} else if isNumber(list[0]) {
		input = number(input)
	}
	return &unresolved.In{Input: input, List: list}
}

var opposites = map[string]string{"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// quantified is x > ANY (query) and its kin. The least and greatest values, and the counts, are enough to answer.
func (t *translator) quantified(n *ast.CompareSubqueryExpr) unresolved.Expr {
	x, plan, op := t.value(n.L), t.query(n.R), comparisons[n.Op]
	if n.All {
		op = opposites[op]
	}
	switch op {
	case "=":
		return not(n.All, &unresolved.InSubquery{Input: x, Plan: plan})
	case "", "<=>":
		return t.refuse("<=> with ANY or ALL")
	}
	c := unresolved.Column("c")
	summary := &unresolved.Subquery{Plan: &unresolved.Select{
		From: &unresolved.As{Name: "q", Columns: []string{"c"}, Input: plan},
		Items: []unresolved.Expr{
			call("struct", call("min", c), call("max", c), call("count", integer(1)), call("count", c)),
		},
	}}
	return not(n.All, with([]unresolved.Expr{x, summary}, func(v []unresolved.Expr) unresolved.Expr {
		part := func(field string) unresolved.Expr { return &unresolved.Field{Input: v[1], Name: field} }
		some := or(binary(op, v[0], part("col1")), binary(op, v[0], part("col2")))
		return &unresolved.Case{
			Conditions: []unresolved.Expr{binary("=", part("col3"), integer(0)), binary("=", part("col3"), part("col4"))},
			Results:    []unresolved.Expr{unresolved.Bool(false), some},
			Else:       or(some, unresolved.Null()),
		}
	}))
}

func (t *translator) operand(node ast.ExprNode) unresolved.Expr {
	switch n := node.(type) {
	case *literals.ParamMarkerExpr:
		return t.parameter(n.Offset)
	case *literals.ValueExpr:
		return t.literal(n)
	case *ast.ColumnNameExpr:
		return &unresolved.Name{Parts: columnName(n.Name)}
	case *ast.PositionExpr:
		if n.P == nil {
			return &unresolved.Ordinal{Position: n.N}
		}
	case *ast.BinaryOperationExpr:
		return t.arithmetic(n.Op, number(t.value(n.L)), number(t.value(n.R)))
	case *ast.UnaryOperationExpr:
		switch n.Op {
		case opcode.Minus:
			return negative(t.value(n.V))
		case opcode.Plus:
			return t.value(n.V)
		}
		return &unresolved.Unary{Op: "~", Input: whole(t.value(n.V))}
	case *ast.RowExpr:
		return &unresolved.Row{Items: t.values(n.Values)}
	case *ast.CaseExpr:
		return t.caseExpr(n)
	case *ast.SubqueryExpr:
		return &unresolved.Subquery{Plan: t.query(n)}
	case *ast.FuncCastExpr:
		return t.cast(n)
	case *ast.FuncCallExpr:
		return t.function(n)
	case *ast.AggregateFuncExpr:
		return t.aggregate(n.F, n.Args, n.Distinct, t.sortKeys(n.Order))
	case *ast.WindowFuncExpr:
		if n.FromLast {
			t.refuse("FROM LAST")
		}
		f := t.aggregate(n.Name, n.Args, n.Distinct, nil)
		if f.Over = t.window(n.Spec); n.IgnoreNull {
			f.Nulls = unresolved.IgnoreNulls
		}
		return f
	case *ast.TimeUnitExpr:
		return unresolved.Text(n.Unit.String())
	case *ast.TrimDirectionExpr:
		return unresolved.Text(n.Direction.String())
	case *ast.VariableExpr:
		return t.refuse("variables, such as @%s", n.Name)
	case *ast.SetCollationExpr:
		return t.refuse("COLLATE")
	}
	return t.refuse("%s", strings.TrimPrefix(fmt.Sprintf("%T", node), "*ast."))
}

// parameter returns the same node each time that a ? is met, as one in a named window may be.
func (t *translator) parameter(offset int) unresolved.Expr {
	if t.parameters[offset] == nil {
		t.parameters[offset] = &unresolved.Parameter{}
	}
	return t.parameters[offset]
}

func (t *translator) literal(n *literals.ValueExpr) unresolved.Expr {
	var text string
	switch n.Kind() {
	case literals.KindNull:
		return unresolved.Null()
	case literals.KindString, literals.KindBytes:
		return unresolved.Text(n.GetString())
	case literals.KindBinaryLiteral:
		return &unresolved.Literal{Value: vector.ConstantText(types.Binary, string(n.GetBinaryLiteral()))}
	case literals.KindFloat32, literals.KindFloat64:
		return &unresolved.Literal{Value: vector.ConstantOf(types.Double, n.GetFloat64())}
	default:
		text = fmt.Sprint(n.GetValue())
	}
	e, err := sql.ParseExpr(text)
	if err != nil {
		return t.fail(err)
	}
	return e
}

var bitOperators = map[opcode.Op]string{
	opcode.And: "&", opcode.Or: "|", opcode.Xor: "^", opcode.LeftShift: "<<", opcode.RightShift: ">>>",
}

// arithmetic works in 64 bits, and gives NULL for a division by zero.
func (t *translator) arithmetic(op opcode.Op, left, right unresolved.Expr) unresolved.Expr {
	switch op {
	case opcode.Plus:
		return binary("+", wide(left), wide(right))
	case opcode.Minus:
		return binary("-", wide(left), wide(right))
	case opcode.Mul:
		return binary("*", wide(left), wide(right))
	case opcode.Div:
		return call("try_divide", left, right)
	case opcode.Mod:
		return call("try_mod", left, right)
	case opcode.IntDiv:
		return binary("div", left, call("nullifzero", right))
	}
	if bitOperators[op] == "" {
		return t.refuse("the operator %s", op)
	}
	return binary(bitOperators[op], whole(left), whole(right))
}

func (t *translator) caseExpr(n *ast.CaseExpr) unresolved.Expr {
	e, when := &unresolved.Case{}, t.condition
	if n.Value != nil {
		e.Input, when = t.value(n.Value), t.value
	}
	for _, clause := range n.WhenClauses {
		e.Conditions, e.Results = append(e.Conditions, when(clause.Expr)), append(e.Results, t.value(clause.Result))
	}
	if n.ElseClause != nil {
		e.Else = t.value(n.ElseClause)
	}
	results := alike(append(e.Results, cmp.Or[unresolved.Expr](e.Else, unresolved.Null())))
	e.Results, e.Else = results[:len(e.Results)], results[len(e.Results)]
	return e
}
