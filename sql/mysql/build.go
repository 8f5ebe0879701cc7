package mysql

import (
	"slices"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// call calls a built-in function, which a user's cannot hide.
func call(name string, args ...unresolved.Expr) unresolved.Expr {
	return &unresolved.Call{Name: name, Function: builtin.Lookup(name), Args: args}
}

func binary(op string, left, right unresolved.Expr) unresolved.Expr {
	return &unresolved.Binary{Op: op, Left: left, Right: right}
}

func and(terms ...unresolved.Expr) unresolved.Expr { return &unresolved.And{Terms: terms} }

func or(terms ...unresolved.Expr) unresolved.Expr { return &unresolved.Or{Terms: terms} }

func not(negated bool, e unresolved.Expr) unresolved.Expr {
	if negated {
		return &unresolved.Not{Input: e}
	}
	return e
}

func integer(n int64) unresolved.Expr { return unresolved.Integer(types.Int, n) }

func cast(e unresolved.Expr, to types.Type) unresolved.Expr {
	return &unresolved.Cast{Input: e, To: to}
}

func tryCast(e unresolved.Expr, to types.Type) unresolved.Expr {
	return &unresolved.Cast{Input: e, To: to, Try: true}
}

func number(e unresolved.Expr) unresolved.Expr {
	if _, done := e.(*unresolved.Number); done || isNumber(e) {
		return e
	}
	return &unresolved.Number{Input: e}
}

// wide makes an operand that is an integer a BIGINT.
func wide(e unresolved.Expr) unresolved.Expr {
	if n, ok := e.(*unresolved.Number); ok && n.Form == unresolved.AnyNumber {
		return &unresolved.Number{Input: n.Input, Form: unresolved.WideNumber}
	} else if literal, ok := e.(*unresolved.Literal); ok && literal.Value.Type == types.Int {
		return unresolved.Integer(types.BigInt, literal.Value.Integer(0))
	}
	return e
}

// whole rounds to a BIGINT.
func whole(e unresolved.Expr) unresolved.Expr {
	return &unresolved.Number{Input: e, Form: unresolved.WholeNumber}
}

// negative keeps an integer literal one, for the functions that take only a constant.
func negative(e unresolved.Expr) unresolved.Expr {
	if literal, ok := e.(*unresolved.Literal); ok && literal.Value.Type.IsInteger() {
		return unresolved.Integer(literal.Value.Type, -literal.Value.Integer(0))
	}
	return &unresolved.Unary{Op: "-", Input: number(e)}
}

func texts(list []unresolved.Expr) []unresolved.Expr {
	return mapped(list, func(e unresolved.Expr) unresolved.Expr { return cast(e, types.String) })
}

// alike makes all the results of a choice strings if one is written as a string.
func alike(results []unresolved.Expr) []unresolved.Expr {
	if slices.ContainsFunc(results, func(e unresolved.Expr) bool { _, ok := constantText(e); return ok }) {
		return texts(results)
	}
	return results
}

func truth(e unresolved.Expr) unresolved.Expr { return cast(number(e), types.Boolean) }

func isNumber(e unresolved.Expr) bool {
	literal, ok := e.(*unresolved.Literal)
	return ok && literal.Value.Type.IsNumeric()
}

func constantText(e unresolved.Expr) (string, bool) {
	if literal, ok := e.(*unresolved.Literal); ok && literal.Value.Type == types.String {
		return string(literal.Value.Bytes(0)), true
	}
	return "", false
}

// with computes values once, for a body that reads them several times. Written out, nested calls would grow
// exponentially.
func with(values []unresolved.Expr, body func(named []unresolved.Expr) unresolved.Expr) unresolved.Expr {
	const name = "the arguments"
	named, fields := make([]unresolved.Expr, len(values)), make([]unresolved.Expr, len(values))
	for i, value := range values {
		field := "_" + strconv.Itoa(i)
		named[i], fields[i] = &unresolved.Name{Parts: []string{name, field}}, unresolved.Named(value, field)
		if _, isLiteral := value.(*unresolved.Literal); isLiteral {
			named[i] = value
		}
	}
	lambda := &unresolved.Lambda{Params: []string{name}, Body: body(named)}
	return &unresolved.Index{Input: call("transform", call("array", call("struct", fields...)), lambda), Key: integer(0)}
}
