package logical

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// The two boolean literals.
var (
	True  Expr = &Literal{Value: vector.ConstantOf(types.Boolean, true)}
	False Expr = &Literal{Value: vector.ConstantOf(types.Boolean, false)}
)

// Bool returns True or False.
func Bool(value bool) Expr {
	if value {
		return True
	}
	return False
}

// Null returns a NULL of a type.
func Null(t types.Type) Expr { return &Literal{Value: vector.ConstantNull(t)} }

// Integer returns a literal of a type that is stored as an integer.
func Integer(t types.Type, value int64) Expr {
	return &Literal{Value: vector.ConstantInteger(t, value)}
}

// Text returns a STRING literal.
func Text(value string) Expr { return &Literal{Value: vector.ConstantText(types.String, value)} }

// IsBool reports whether e is the given boolean literal.
func IsBool(e Expr, value bool) bool {
	literal, ok := e.(*Literal)
	return ok && literal.Type() == types.Boolean && !literal.Value.IsNull(0) && literal.Value.Bool(0) == value
}

// IsNullLiteral reports whether e is a NULL literal.
func IsNullLiteral(e Expr) bool {
	literal, ok := e.(*Literal)
	return ok && literal.Value.IsNull(0)
}

// Conjuncts returns the terms that must all hold for e, which may be nil, to hold. The caller may change the list.
func Conjuncts(e Expr) []Expr {
	switch n := e.(type) {
	case nil:
		return nil
	case *And:
		terms := make([]Expr, 0, len(n.Terms))
		for _, term := range n.Terms {
			terms = append(terms, Conjuncts(term)...)
		}
		return terms
	}
	return []Expr{e}
}

// AllOf joins terms with AND. It returns nil if there are none.
func AllOf(terms ...Expr) Expr {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return &And{Terms: slices.Clone(terms)}
}

// AnyOf joins one or more terms with OR.
func AnyOf(terms ...Expr) Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return &Or{Terms: slices.Clone(terms)}
}

// Where returns input filtered by the terms, if there are any.
func Where(input Plan, terms ...Expr) Plan {
	if len(terms) == 0 {
		return input
	}
	return &Filter{Condition: AllOf(terms...), Input: input}
}

// Keep returns a projection that passes some columns of input through.
func Keep(input Plan, columns []Column) *Project {
	return &Project{Exprs: Refs(columns), Columns: columns, Input: input}
}

// Rename returns a projection that gives the columns of input other identities, by position.
func Rename(input Plan, columns []Column) *Project {
	return &Project{Exprs: Refs(input.Output()), Columns: columns, Input: input}
}

// Distinct returns input without repeated rows. The input must have columns.
func Distinct(input Plan) *Aggregate {
	return &Aggregate{Keys: Refs(input.Output()), Columns: input.Output(), Input: input}
}

// OneRow returns the input of a SELECT that has no FROM clause.
func OneRow() *Values { return &Values{Rows: &vector.Batch{Len: 1}} }

// Empty returns a plan with columns and no rows.
func Empty(columns []Column) *Values {
	return &Values{Rows: vector.NewBatch(nil, TypesOf(columns)), Columns: columns}
}

// Flipped returns the comparison that holds with the operands swapped.
func (c Comparison) Flipped() Comparison {
	return [...]Comparison{Equal, NotEqual, Greater, GreaterOrEqual, Less, LessOrEqual, NullSafeEqual}[c]
}

// String returns the operator as SQL writes it.
func (c Comparison) String() string { return [...]string{"=", "<>", "<", "<=", ">", ">=", "<=>"}[c] }
