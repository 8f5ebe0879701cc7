package functions

import "github.com/flint/flint"

// Column is an expression over the columns of a DataFrame.
type Column = flint.Column

// Col is [flint.Col].
func Col(name string) Column { return flint.Col(name) }

// Lit is [flint.Lit].
func Lit(value any) Column { return flint.Lit(value) }

// Expr is [flint.Expr].
func Expr(text string) Column { return flint.Expr(text) }

// When is [flint.When].
func When(condition Column, value any) Column { return flint.When(condition, value) }

// Lambda is [flint.Lambda].
func Lambda(params []string, body Column) Column { return flint.Lambda(params, body) }

// CountDistinct counts the different values, or combinations of values, that hold no NULL.
func CountDistinct(value Column, more ...Column) Column { return Count(value, more...).Distinct() }
