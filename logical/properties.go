package logical

import (
	"reflect"
	"slices"

	"github.com/flint/flint/internal/vector"
)

// References returns the columns that expressions read from outside themselves, through subqueries too.
func References(exprs ...Expr) ColumnSet {
	var set ColumnSet
	add := func(c Column) { set.Add(c.ID) }
	for _, e := range exprs {
		EachReference(e, add)
	}
	return set
}

// EachReference calls f for every read that e, which may be nil, makes of a column from outside itself.
func EachReference(e Expr, f func(Column)) {
	switch n := e.(type) {
	case nil, *Literal:
		return
	case *Ref:
		f(n.Column)
		return
	}
	WalkExpr(e, func(e Expr) bool {
		switch n := e.(type) {
		case *Ref:
			f(n.Column)
		case *Lambda:
			EachReference(n.Body, func(c Column) {
				if IndexOf(n.Params, c.ID) < 0 {
					f(c)
				}
			})
			return false
		case *Subquery:
			for _, c := range FreeColumns(n.Plan) {
				f(c)
			}
		}
		return true
	})
}

// FreeColumns returns, once each, the columns that a plan reads and does not define: its correlation.
func FreeColumns(p Plan) []Column {
	var known ColumnSet
	var read []Column
	define := Visitor{column: func(c Column) Column {
		known.Add(c.ID)
		return c
	}}
	Walk(p, func(p Plan) bool {
		MapExprs(p, func(e Expr) Expr {
			EachReference(e, func(c Column) { read = append(read, c) })
			return e
		})
		p.Fields(define)
		return true
	})
	return slices.DeleteFunc(read, func(c Column) bool {
		seen := known.Has(c.ID)
		known.Add(c.ID)
		return seen
	})
}

// IsDeterministic reports whether e always gives the same value for the same row.
func IsDeterministic(e Expr) bool {
	return !Contains(e, func(e Expr) bool {
		switch n := e.(type) {
		case *Call:
			return n.Function.Volatile
		case *Subquery:
			return !IsDeterministicPlan(n.Plan)
		}
		return false
	})
}

// IsDeterministicPlan reports whether a logical plan always gives the same rows.
func IsDeterministicPlan(p Plan) bool {
	deterministic := true
	Walk(p, func(p Plan) bool {
		_, isOpaque := p.(*Transform)
		deterministic = deterministic && !isOpaque && !slices.ContainsFunc(Exprs(p), func(e Expr) bool { return !IsDeterministic(e) })
		return deterministic
	})
	return deterministic
}

// HasSubquery reports whether e holds a subquery.
func HasSubquery(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		_, ok := e.(*Subquery)
		return ok
	})
}

// Same reports whether two expressions, which may be nil, are written alike.
func Same(a, b Expr) bool {
	if a == b {
		return true
	}
	return a != nil && b != nil && sameNode(a, b) && slices.EqualFunc(Operands(a), Operands(b), Same)
}

// sameNode compares everything but the operands.
func sameNode(a, b Expr) bool {
	switch x := a.(type) {
	case *Ref:
		return alike(b, func(y *Ref) bool { return x.Column.ID == y.Column.ID })
	case *Literal:
		return alike(b, func(y *Literal) bool { return x.Type().Equal(y.Type()) && sameValue(x.Value, y.Value) })
	case *Call:
		return alike(b, func(y *Call) bool { return x.Function == y.Function && x.Result.Equal(y.Result) })
	case *Cast:
		return alike(b, func(y *Cast) bool { return x.To.Equal(y.To) && x.Try == y.Try && x.Store == y.Store })
	case *Compare:
		return alike(b, func(y *Compare) bool { return x.Op == y.Op })
	case *IsNull:
		return alike(b, func(y *IsNull) bool { return x.Negated == y.Negated })
	case *GetField:
		return alike(b, func(y *GetField) bool { return x.Index == y.Index })
	case *Lambda:
		return alike(b, func(y *Lambda) bool { return slices.Equal(x.Params, y.Params) })
	case *Subquery:
		return alike(b, func(y *Subquery) bool { return x.Kind == y.Kind && x.Plan == y.Plan })
	}
	return reflect.TypeOf(a) == reflect.TypeOf(b)
}

func alike[T Expr](e Expr, test func(T) bool) bool {
	node, ok := e.(T)
	return ok && test(node)
}

// sameValue tells the two zeros apart, which compare as equal but print differently.
func sameValue(a, b *vector.Vector) bool {
	return vector.Compare(a, 0, b, 0) == 0 && sameSigns(a, b)
}

func sameSigns(a, b *vector.Vector) bool {
	if a.Type.IsFloating() {
		return slices.Equal(vector.Values[uint8](a), vector.Values[uint8](b)) || a.Len() == 1 && a.IsNull(0)
	}
	return slices.EqualFunc(a.Children, b.Children, sameSigns)
}
