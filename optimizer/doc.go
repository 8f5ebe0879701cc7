// Package optimizer turns a resolved logical plan into a cheaper one with the same columns and rows. It never edits
// its input, and no rule makes an expression raise an error on a row that it would not have seen.
//
// What comes out has no set operations, lateral joins or correlated subqueries. Rows that are computed once and read
// from several places, or from a scalar subquery, are defined by a chain of With nodes at the root.
//
// Start at batches.go, the list of all rules in order. The package is the engine's inside, and may change.
package optimizer
