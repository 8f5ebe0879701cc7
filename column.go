package flint

import (
	"reflect"
	"slices"

	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// Column is an expression over the columns of a DataFrame. It never changes, and its mistakes show at an action.
// Package functions makes most of them. Where a method takes any, it takes a Column or a Go value, and a Go value, even
// a string, is always a literal.
type Column struct {
	node unresolved.Expr
	// order is set by Asc and its kin. Only an ordering reads it; to anything else the column is invalid.
	order *unresolved.SortKey
}

func column(e unresolved.Expr) Column { return Column{node: e} }

func invalid(format string, args ...any) *unresolved.Invalid {
	return &unresolved.Invalid{Err: errArgument.Errorf(format, args...)}
}

func (c Column) expr() unresolved.Expr {
	if c.node == nil {
		return invalid("a Column is the zero value")
	}
	return c.node
}

func mapped[A, B any](list []A, f func(A) B) (results []B) {
	for _, item := range list {
		results = append(results, f(item))
	}
	return results
}

func exprsOf(columns []Column) []unresolved.Expr { return mapped(columns, Column.expr) }

// Col returns the column with a name, such as a, t.a, a.field, * or t.*. Backquotes keep a dot inside a name.
func Col(name string) Column { return column(frames.Column(name, nil)) }

// Lit returns a Go value as a constant, and a Column as it is. Nil is NULL.
func Lit(value any) Column {
	if c, ok := value.(Column); ok {
		return c
	}
	constant, err := encode.Constant(value)
	if err != nil {
		return column(&unresolved.Invalid{Err: err})
	}
	return column(&unresolved.Literal{Value: constant})
}

func operand(value any) unresolved.Expr { return Lit(value).unnamed() }

// Expr parses an expression in Spark SQL, which may have an alias.
func Expr(text string) Column {
	e, err := sql.ParseExpr(text)
	if err != nil {
		e = &unresolved.Invalid{Err: err}
	}
	*e.Spelling() = text
	return column(e)
}

// Call applies the built-in or registered function with a name.
func Call(function string, args ...Column) Column {
	return column(unresolved.Apply(function, exprsOf(args)...))
}

// Lambda returns an argument for a higher-order function, such as transform. Its body reads its parameters with Col.
func Lambda(params []string, body Column) Column {
	return column(&unresolved.Lambda{Params: slices.Clone(params), Body: body.expr()})
}

// When starts a CASE, which is value where condition holds, and NULL unless more is added.
func When(condition Column, value any) Column {
	return column(&unresolved.Case{}).When(condition, value)
}

// When adds a branch to a column from When.
func (c Column) When(condition Column, value any) Column {
	n, ok := c.node.(*unresolved.Case)
	if !ok || n.Else != nil || n.Input != nil {
		return column(invalid("When must follow When"))
	}
	return column(&unresolved.Case{
		Conditions: append(slices.Clip(n.Conditions), condition.expr()), Results: append(slices.Clip(n.Results), operand(value)),
	})
}

// Otherwise ends a column from When with its value for all other rows.
func (c Column) Otherwise(value any) Column {
	n, ok := c.node.(*unresolved.Case)
	if !ok || n.Else != nil {
		return column(invalid("Otherwise must follow When"))
	}
	return column(&unresolved.Case{Input: n.Input, Conditions: n.Conditions, Results: n.Results, Else: operand(value)})
}

// As names the column. A generator, such as posexplode, takes a name for each of its columns.
func (c Column) As(name string, more ...string) Column {
	return column(&unresolved.Alias{Input: c.unnamed(), Names: append([]string{name}, more...)})
}

func (c Column) unnamed() unresolved.Expr {
	if alias, ok := c.node.(*unresolved.Alias); ok {
		return alias.Input
	}
	return c.expr()
}

// Cast converts to a type. A value that does not fit is an error.
func (c Column) Cast(to types.Type) Column {
	return column(&unresolved.Cast{Input: c.unnamed(), To: to})
}

// TryCast converts to a type. A value that does not fit is NULL.
func (c Column) TryCast(to types.Type) Column {
	return column(&unresolved.Cast{Input: c.unnamed(), To: to, Try: true})
}

// Field returns a field of a struct, or of each struct in an array.
func (c Column) Field(name string) Column {
	return column(&unresolved.Field{Input: c.unnamed(), Name: name})
}

// Item returns an element of an array, counted from 0, or the value of a map for a key.
func (c Column) Item(key any) Column {
	return column(&unresolved.Index{Input: c.unnamed(), Key: operand(key)})
}

func (c Column) sortKey() unresolved.SortKey {
	if c.order != nil {
		return *c.order
	}
	return unresolved.SortKey{Expr: c.unnamed(), NullsFirst: true}
}

func ordered(e unresolved.Expr, descending, nullsFirst bool) Column {
	return Column{invalid("Asc and Desc are only for orderings"), &unresolved.SortKey{Expr: e, Descending: descending, NullsFirst: nullsFirst}}
}

// Asc orders by the column from least to greatest, with NULL first.
func (c Column) Asc() Column { return ordered(c.sortKey().Expr, false, true) }

// Desc orders by the column from greatest to least, with NULL last.
func (c Column) Desc() Column { return ordered(c.sortKey().Expr, true, false) }

// NullsFirst moves NULL to the start of an ordering.
func (c Column) NullsFirst() Column { return ordered(c.sortKey().Expr, c.sortKey().Descending, true) }

// NullsLast moves NULL to the end of an ordering.
func (c Column) NullsLast() Column { return ordered(c.sortKey().Expr, c.sortKey().Descending, false) }

// withClause returns a changed copy of a call.
func (c Column) withClause(method string, change func(*unresolved.Call)) Column {
	call, ok := c.node.(*unresolved.Call)
	if !ok {
		return column(invalid("%s applies to the call of a function, before As", method))
	}
	changed := *call
	*changed.Spelling() = ""
	change(&changed)
	return column(&changed)
}

// Distinct makes an aggregate see each value once.
func (c Column) Distinct() Column {
	return c.withClause("Distinct", func(call *unresolved.Call) { call.Distinct = true })
}

// Filter makes an aggregate see only the rows for which a condition holds.
func (c Column) Filter(condition Column) Column {
	return c.withClause("Filter", func(call *unresolved.Call) { call.Filter = condition.unnamed() })
}

// WithinGroup gives an aggregate, such as listagg or percentile_cont, the order of its rows.
func (c Column) WithinGroup(keys ...Column) Column {
	return c.withClause("WithinGroup", func(call *unresolved.Call) { call.WithinGroup = mapped(keys, Column.sortKey) })
}

// IgnoreNulls makes a function such as first or lag pass over NULL.
func (c Column) IgnoreNulls() Column {
	return c.withClause("IgnoreNulls", func(call *unresolved.Call) { call.Nulls = unresolved.IgnoreNulls })
}

// Over computes an aggregate or a window function over a window.
func (c Column) Over(w Window) Column {
	return c.withClause("Over", func(call *unresolved.Call) { call.Over = &w.node })
}

func (c Column) binary(op string, other any) Column {
	return column(&unresolved.Binary{Op: op, Left: c.unnamed(), Right: operand(other)})
}

// Eq is c = other.
func (c Column) Eq(other any) Column { return c.binary("=", other) }

// Ne is c <> other.
func (c Column) Ne(other any) Column { return c.binary("<>", other) }

// Lt is c < other.
func (c Column) Lt(other any) Column { return c.binary("<", other) }

// Le is c <= other.
func (c Column) Le(other any) Column { return c.binary("<=", other) }

// Gt is c > other.
func (c Column) Gt(other any) Column { return c.binary(">", other) }

// Ge is c >= other.
func (c Column) Ge(other any) Column { return c.binary(">=", other) }

// EqNullSafe is c <=> other, under which NULL equals NULL.
func (c Column) EqNullSafe(other any) Column { return c.binary("<=>", other) }

// Add is c + other.
func (c Column) Add(other any) Column { return c.binary("+", other) }

// Sub is c - other.
func (c Column) Sub(other any) Column { return c.binary("-", other) }

// Mul is c * other.
func (c Column) Mul(other any) Column { return c.binary("*", other) }

// Div is c / other, which does not round integers.
func (c Column) Div(other any) Column { return c.binary("/", other) }

// Mod is c % other.
func (c Column) Mod(other any) Column { return c.binary("%", other) }

// Neg is -c.
func (c Column) Neg() Column { return column(unresolved.Apply("negative", c.unnamed())) }

// And is c AND other.
func (c Column) And(other Column) Column {
	return column(&unresolved.And{Terms: []unresolved.Expr{c.unnamed(), other.unnamed()}})
}

// Or is c OR other.
func (c Column) Or(other Column) Column {
	return column(&unresolved.Or{Terms: []unresolved.Expr{c.unnamed(), other.unnamed()}})
}

// Not is NOT c.
func (c Column) Not() Column { return column(&unresolved.Not{Input: c.unnamed()}) }

// IsNull is c IS NULL.
func (c Column) IsNull() Column { return column(&unresolved.IsNull{Input: c.unnamed()}) }

// IsNotNull is c IS NOT NULL.
func (c Column) IsNotNull() Column {
	return column(&unresolved.IsNull{Input: c.unnamed(), Negated: true})
}

// Between is c BETWEEN low AND high, which includes both.
func (c Column) Between(low, high any) Column {
	return column(&unresolved.Between{Input: c.unnamed(), Low: operand(low), High: operand(high)})
}

// In is c IN (values). A slice that is the only value stands for its elements. With none, it is false.
func (c Column) In(values ...any) Column {
	list := mapped(spread(values), operand)
	if len(list) == 0 {
		return Lit(false)
	}
	return column(&unresolved.In{Input: c.unnamed(), List: list})
}

// spread returns the elements of a slice or an array that is the only value, and otherwise the values.
func spread(values []any) (elements []any) {
	if len(values) != 1 {
		return values
	}
	list := reflect.ValueOf(values[0])
	if list.Kind() != reflect.Array && (list.Kind() != reflect.Slice || list.Type().Elem().Kind() == reflect.Uint8) {
		return values
	}
	for _, element := range list.Seq2() {
		elements = append(elements, element.Interface())
	}
	return elements
}

// Like matches a pattern in which % is any text, and _ any character.
func (c Column) Like(pattern any) Column {
	return column(&unresolved.Like{Op: "like", Input: c.unnamed(), Pattern: operand(pattern)})
}

// ILike is Like without regard to case.
func (c Column) ILike(pattern any) Column {
	return column(&unresolved.Like{Op: "ilike", Input: c.unnamed(), Pattern: operand(pattern)})
}

// RLike searches for a Java regular expression.
func (c Column) RLike(pattern any) Column {
	return column(&unresolved.Like{Op: "rlike", Input: c.unnamed(), Pattern: operand(pattern)})
}

// WithField returns a struct with one field replaced, or added at the end. The name may be a path, such as a.b.
func (c Column) WithField(name string, value Column) Column {
	return c.updateField(name, value.unnamed())
}

// DropField returns a struct without a field, if it has one of that name, which may be a path.
func (c Column) DropField(name string) Column { return c.updateField(name, nil) }

func (c Column) updateField(name string, value unresolved.Expr) Column {
	path, err := frames.SplitName(name)
	if err != nil {
		return column(&unresolved.Invalid{Err: err})
	}
	return column(&unresolved.UpdateField{Input: c.unnamed(), Path: path, Value: value})
}
