// Package adaptive runs an optimized plan, stage by stage, and plans the rest again as true sizes come in. It is
// part of the engine's inside, and may change.
//
// Scalar subqueries, shared CTEs and recursions run first, and their results take their places. Of the stages that are
// then ready, the smallest runs next, so that a join often needs no shuffle of its larger side; small broadcast tables
// are made together. How a finished shuffle is read is settled last, when its reader starts.
// Start at runner.go, then stages.go.
package adaptive
