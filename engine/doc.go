// Package engine carries a statement through its life: analysis, optimization, planning and execution. It is part of
// the engine's inside, and may change.
//
// An Engine is what sessions share: the memory budget and the cores. A Session has settings, temporary views and
// functions, or else a Backend that runs its statements elsewhere. Start at session.go, then statement.go.
package engine
