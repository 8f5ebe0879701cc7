// Package physical decides how a logical plan will run: the strategy of each join, the phases of each aggregate, and
// where rows must be exchanged. It is part of the engine's inside, and may change.
//
// A physical plan is plain data, and is the same kind of tree as a logical one: a node that needs no decision, such as
// a Filter, stays as it is. Planning can be repeated on its own result, once finished stages have taken the place of
// some exchanges, which is how adaptive execution works. Start at nodes.go, then planner.go.
package physical
