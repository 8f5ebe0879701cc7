// Package logical holds resolved plans and expressions: what a query means, not how it runs. It is part of the
// engine's inside, and may change.
//
// Nodes are immutable, and a rewrite that changes nothing returns the same pointer. A column is known by its ID, which
// one node in a plan defines; names are for people. Every expression has a type, and every cast is explicit.
// A subquery is correlated if it refers to columns that nothing inside it defines.
//
// Start at plan.go and expr.go. Every traversal in rewrite.go is built on the Fields methods.
package logical
