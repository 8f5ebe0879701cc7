// Package adaptive runs an optimized plan, stage by stage, and plans the rest again as true sizes come in. It is
// part of the engine's inside, and may change. Start at runner.go, then stages.go.
//
// Scalar subqueries, shared CTEs and recursions run first, and their results take their places. Then one large stage
// runs at a time, on all cores, smallest first: each informs the next choice, so that a join often needs no shuffle of
// its larger side. Broadcast tables that are too small to fill the cores are made side by side. A stage's inputs are
// freed once it has run.
//
// There are three moments to adapt at, and a rule that is weighed leaves a decision with its numbers:
//
//   - Before a stage starts, an equal one that has finished may stand in for it (reuse.go).
//   - After it, work on an empty stage is dropped, and joins are ordered and given strategies again (replan.go).
//   - When the reader of a shuffle starts, its partitions are merged, split or read where they lie (reads.go), as far
//     as the nodes above do not rely on them.
package adaptive
