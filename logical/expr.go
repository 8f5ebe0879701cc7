package logical

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Expr is a scalar expression.
type Expr interface {
	// Type returns the type of the result.
	Type() types.Type
	// Fields shows the visitor each operand, and returns the node with what the visitor put in their places.
	Fields(v Visitor) Expr
}

// Ref reads a column or a lambda's parameter.
type Ref struct{ Column Column }

// Literal is a constant of one row, which it owns.
type Literal struct{ Value *vector.Vector }

// Call applies a scalar function or an operator to arguments of the types that it asked for.
type Call struct {
	Function *builtin.Function
	Args     []Expr
	Result   types.Type
}

// Cast converts a value. A value that does not convert gives NULL if Try is set, and otherwise what
// spark.sql.ansi.enabled says.
type Cast struct {
	Input Expr
	To    types.Type
	Try   bool
	// Store marks the cast of a value that is written to a table, which is checked whatever that setting says.
	Store bool
}

// Comparison is an operator of Compare.
type Comparison uint8

// The comparisons. NullSafeEqual is <=>, which is never NULL.
const (
	Equal Comparison = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	NullSafeEqual
)

// Compare compares two values whose types are the same, but for the names of struct fields.
type Compare struct {
	Op          Comparison
	Left, Right Expr
}

// And is true if all of its two or more terms are. A term sees only the rows that no earlier term made false.
type And struct{ Terms []Expr }

// Or is true if any of its two or more terms is. A term sees only the rows that no earlier term made true.
type Or struct{ Terms []Expr }

// Not negates a boolean.
type Not struct{ Input Expr }

// IsNull is IS NULL, or with Negated, IS NOT NULL.
type IsNull struct {
	Input   Expr
	Negated bool
}

// In compares a value with each of a list of one or more, all of its type.
type In struct {
	Value Expr
	List  []Expr
}

// Case gives Results[i] for the first of Conditions that is true, or else Else. All results have one type.
type Case struct {
	Conditions, Results []Expr
	Else                Expr
}

// Coalesce gives the first of its arguments, which have one type, that is not NULL. Later ones are not evaluated.
type Coalesce struct{ Args []Expr }

// GetField reads a field of a struct, or of each struct in an array, which gives an array.
type GetField struct {
	Input Expr
	Index int
}

// Lambda is an argument of a higher-order function. Its type is that of its body.
type Lambda struct {
	Params []Column
	Body   Expr
}

// SubqueryKind is what a Subquery asks of its plan.
type SubqueryKind uint8

const (
	// ScalarSubquery gives the one column of the one row; NULL if there is no row, and an error if there are several.
	ScalarSubquery SubqueryKind = iota
	// ExistsSubquery tells whether there is a row.
	ExistsSubquery
	// InSubquery compares Values, one per column and of its type, with each row.
	InSubquery
)

// Subquery is a plan inside an expression. The traversals of expressions do not enter it.
type Subquery struct {
	Kind   SubqueryKind
	Values []Expr
	Plan   Plan
}
