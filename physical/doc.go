// Package physical decides how a logical plan will run: the strategy of each join, the phases of each aggregate, and
// where rows must be exchanged and sorted. It is part of the engine's inside, and may change.
//
// A physical plan is plain data: a tree of [Node]s. They are logical.Plans too, so one rewriter and one set of
// estimates serve both kinds of plan. Start at node.go, then planner.go and ensure.go.
//
// # Properties
//
// Each node declares the distribution and the order that it requires of each input, and those that it gives. The
// planner chooses nodes from the leaves up, and puts an exchange or a sort under one only where a requirement is unmet.
// In
//
//	SELECT count(*) OVER (PARTITION BY c) FROM t JOIN u ON a = c
//
// a sort-merge join has both inputs hashed and sorted by its keys. Its rows are then hashed and sorted by a and by c
// alike, so the window needs nothing more. The runtime learns what it may do with a stage from stage.go, which asks the
// nodes in the same way.
//
// # Joins
//
// A side that is small enough is broadcast, and may be the side that the join preserves. Otherwise the join is a
// sort-merge, which becomes a broadcast or a shuffled hash join if the true sizes fit. The keys of the build side go
// to the scans of the other side as runtime filters, and a top-n tells its scan the worst key that it still wants. Both
// follow a column down by the sources that nodes declare.
//
// The broadcast tables of a stage are all alive at once, and cannot spill. Where together they would take too much, the
// stage is cut in two, and a nested loop whose one table would is run in chunks (tables.go).
//
// # Planning again
//
// Once finished stages have taken the places of some exchanges, [Unplan] turns the rest back into a plan that the
// optimizer's rules and the planner take. That is how adaptive execution works.
package physical
