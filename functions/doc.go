// Package functions offers the built-in SQL functions as columns of a DataFrame. It is usually imported as fn:
//
//	df.GroupBy(fn.Col("city")).Agg(fn.Round(fn.Avg(fn.Col("amount")), fn.Lit(2)).As("mean"))
//
// Every argument is a column, so that a string cannot be taken for a name, nor a name for a string; wrap a constant in
// [Lit]. Arguments that SQL lets one leave out come last, as more. They are checked, like all else, at an action.
package functions

//go:generate go run ./internal/generate
