// Package sql parses Spark SQL into the trees of package unresolved. It is part of the engine's inside, and may change.
//
// The parser descends recursively over a list of tokens. As in Spark, hardly any word is reserved, so it looks ahead
// where a word may be a keyword or a name. It keeps its first error and then sees only the end of the input, which
// ends every loop: no parsing method returns an error, and what one returns after a failure is never used.
// Start at parse.go, then query.go and expr.go.
package sql
