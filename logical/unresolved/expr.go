package unresolved

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Expr is a pointer to one of the expression nodes of this package.
type Expr interface {
	// Spelling points to the SQL of an expression that was given as text on its own, for a backend with a parser of its
	// own. It is empty for any other node.
	Spelling() *string
}

type spelling struct{ sql string }

// Spelling implements Expr.
func (s *spelling) Spelling() *string { return &s.sql }

// Name is a column, a lambda's parameter or a struct's field, with any qualifiers: a, t.a, t.a.b.
type Name struct {
	spelling
	Parts []string
	// Origin, if set, is the plan node among the inputs whose column is meant. It tells the sides of a self join apart.
	Origin Plan
}

// Star is all the columns of the input, of one table or of one struct, but for those in Except.
type Star struct {
	spelling
	Qualifier []string
	Except    [][]string
	// Matching, if set, keeps only the columns whose names match.
	Matching func(name string) bool
	// Origin is as in Name.
	Origin Plan
}

// Ordinal is a position in the select list, from 1, as a key of GROUP BY or ORDER BY.
type Ordinal struct {
	spelling
	Position int
}

// Literal is a constant of one row.
type Literal struct {
	spelling
	Value *vector.Vector
}

// TypedLiteral is a constant such as DATE '2024-02-29', whose value may depend on the session's time zone.
type TypedLiteral struct {
	spelling
	Type types.Type
	Text string
}

// Parameter is :name or, if it has no name, the ? at a position, counted from 0 through the statement.
type Parameter struct {
	spelling
	Name     string
	Position int
}

// Alias names an item of a select list. Only a generator takes several names.
type Alias struct {
	spelling
	Input Expr
	Names []string
	// Metadata is JSON that a client attaches to a column. Only schemas show it.
	Metadata string
}

// Binary applies one of + - * / % div & | ^ || << >> >>> = <> < <= > >= <=>.
type Binary struct {
	spelling
	Op          string
	Left, Right Expr
}

// Unary applies one of - + ~.
type Unary struct {
	spelling
	Op    string
	Input Expr
}

// And joins two or more conditions.
type And struct {
	spelling
	Terms []Expr
}

// Or joins two or more conditions.
type Or struct {
	spelling
	Terms []Expr
}

// Not negates a condition. NOT IN, NOT LIKE and NOT BETWEEN are written with it too.
type Not struct {
	spelling
	Input Expr
}

// IsNull is IS NULL, or with Negated, IS NOT NULL.
type IsNull struct {
	spelling
	Input   Expr
	Negated bool
}

// Between is Input BETWEEN Low AND High.
type Between struct {
	spelling
	Input, Low, High Expr
}

// In is Input IN (List).
type In struct {
	spelling
	Input Expr
	List  []Expr
}

// Like matches text with a pattern. Op is like, ilike or rlike.
type Like struct {
	spelling
	Op             string
	Input, Pattern Expr
	// Escape is one character, or empty for the default.
	Escape string
}

// LikeAny is Input [NOT] LIKE ANY (Patterns), or with All, LIKE ALL. Op is like or ilike.
type LikeAny struct {
	spelling
	Op           string
	All, Negated bool
	Input        Expr
	Patterns     []Expr
}

// Case is CASE [Input] WHEN Conditions[i] THEN Results[i] [ELSE Else] END.
type Case struct {
	spelling
	Input               Expr
	Conditions, Results []Expr
	Else                Expr
}

// Cast is CAST, or with Try, TRY_CAST.
type Cast struct {
	spelling
	Input Expr
	To    types.Type
	Try   bool
	// IfNeeded leaves a value that has the type as it is, so that a CHAR column stays one.
	IfNeeded bool
}

// Number is a value as MySQL takes it where it wants a number: a BOOLEAN is an INT, a date, time or timestamp is its
// digits, and a STRING is the number that it starts with, or 0.
type Number struct {
	spelling
	Input Expr
	Form  NumberForm
}

// NumberForm is the kind of number that is wanted.
type NumberForm uint8

const (
	// AnyNumber leaves other values as they are. A STRING gives a DOUBLE.
	AnyNumber NumberForm = iota
	// WideNumber also makes an integer a BIGINT.
	WideNumber
	// WholeNumber is a BIGINT: a number is rounded, and a STRING ends at its point. It is NULL if it does not fit.
	WholeNumber
)

// Field is Input.Name, where Input is not a plain name.
type Field struct {
	spelling
	Input Expr
	Name  string
}

// Index is Input[Key], on an array, a map or a struct.
type Index struct {
	spelling
	Input, Key Expr
}

// Row is a struct written as (a, b AS c) or STRUCT(a, b AS c). Items may be Alias and Star.
type Row struct {
	spelling
	Items []Expr
	// Keyword tells that it was written with STRUCT.
	Keyword bool
}

// Nulls is what a call says of NULL inputs.
type Nulls uint8

// The treatments of NULL.
const (
	DefaultNulls Nulls = iota
	IgnoreNulls
	RespectNulls
)

// Call applies a function of any kind. count(*) has one argument, a Star.
type Call struct {
	spelling
	Name string
	// Function, if set, is called in place of whatever the name means.
	Function    *builtin.Function
	Args        []Expr
	Distinct    bool
	WithinGroup []SortKey
	Filter      Expr
	Nulls       Nulls
	Over        *Window
	// PathEnd is set for a call of variant_get that was written as v:path. It is the last name in the path, if any.
	PathEnd *string
}

// NamedArg is an argument written as Name => Value.
type NamedArg struct {
	spelling
	Name  string
	Value Expr
}

// Lambda is (Params) -> Body, an argument of a higher-order function.
type Lambda struct {
	spelling
	Params []string
	Body   Expr
}

// Subquery is a query that gives one value.
type Subquery struct {
	spelling
	Plan Plan
}

// TableArgument is TABLE(Plan) among the arguments of a table function, with the way in which its rows are shared out.
type TableArgument struct {
	spelling
	Plan            Plan
	SinglePartition bool
	PartitionBy     []Expr
	OrderBy         []SortKey
}

// Exists is EXISTS (Plan).
type Exists struct {
	spelling
	Plan Plan
}

// InSubquery is Input IN (Plan). For several columns, Input is a Row.
type InSubquery struct {
	spelling
	Input Expr
	Plan  Plan
}

// SortKey is one term of an ordering.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Window is an OVER clause. If it has a Name, it stands for the window of that name in the WINDOW clause.
type Window struct {
	Name        string
	PartitionBy []Expr
	OrderBy     []SortKey
	// Frame is nil for the default.
	Frame *Frame
}

// Frame is ROWS, or RANGE, BETWEEN Start AND End.
type Frame struct {
	Range      bool
	Start, End Bound
}

// BoundKind is where one end of a frame lies.
type BoundKind uint8

// The kinds of bound, in order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame. Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}
