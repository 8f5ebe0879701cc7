// Package aggregate has the hash aggregates. A partial one merges rows before a shuffle for as long as that pays, and
// never spills. A final or a complete one, once memory is short, makes no more groups and spills the rows of others by
// hash (overflow.go). A DISTINCT call does the same with its values, and states that go on growing are sorted to disk
// (spilled_states.go). The functions themselves are accumulators from builtin. Start at aggregate.go.
// It is part of the engine's inside, and may change.
package aggregate
