// Package memory keeps a session inside its budget. It is part of the engine's inside, and may change.
//
// A Budget counts the bytes in use and pools large slabs, which are mapped outside the Go heap so that the collector
// neither scans them nor doubles them. An Arena is one owner's share: an operator's hash table, a map task's output.
// Allocating never fails; instead an operator asks its arena before a large step and after each batch, and stops or
// spills when the budget is spent. Slabs must hold no Go pointers. Start at budget.go.
package memory
