// Package analyzer turns an unresolved query into a logical plan. It is part of the engine's inside, and may change.
//
// It makes one pass, inputs first. Each plan node becomes a relation: a logical plan, and the names by which its
// columns are known. Each expression is resolved in a scope: the relation that it reads, and the scopes around it.
// Types, casts, column names and error classes are Spark's. Grouping sets, pivots, USING, QUALIFY, pipes and the like
// come out as the few nodes of package logical; subqueries, lateral joins and CTEs are left for the optimizer.
//
// The first error is kept, and from then on every step returns a placeholder: NULL, or a relation with no columns.
// Start at analyzer.go, then plan.go, select.go and expr.go.
package analyzer
