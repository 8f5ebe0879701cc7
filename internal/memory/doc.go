// Package memory keeps a session inside its budget. It is part of the engine's inside, and may change.
//
// A Budget counts the bytes in use and pools large slabs, which are mapped outside the Go heap so that the collector
// neither scans them nor doubles them. Slabs must hold no Go pointers. An Arena is one owner's share: an operator's
// hash table, a map task's output.
//
// Nothing is allocated before it is reserved, so the amount in use cannot pass the limit. An owner that can spill
// reserves its next step with Fits, and spills if that says no. Any allocation that no such reservation covers makes its
// own, and if that is refused, unwinds with a Refusal: to an expression, which tries again with fewer rows, or else to
// the task, which fails. So an arena is always released by defer or by its task, and a lock around an allocation is
// unlocked by defer. Start at arena.go.
package memory
