// Package unresolved holds queries and statements as people write them: with names in place of columns, tables and
// functions, and without types. It is part of the engine's inside, and may change.
//
// The parsers and the DataFrame API build these trees, and the analyzer turns them into logical plans. They are plain
// data, and nothing changes one once it is built, so a view's tree may be analyzed many times, also concurrently.
// Start at plan.go, expr.go and statement.go.
package unresolved
