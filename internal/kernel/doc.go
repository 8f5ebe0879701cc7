// Package kernel says what a kernel is, and turns a function of plain values into one, by dealing with NULLs, constants
// and the result's storage. It is part of the engine's inside, and may change.
//
// The kernels that it returns hold no state, so a declaration can share one between tasks if the body holds none
// either. They cost a call per row: a hot operator spells its loop out. Start at kernel.go, then strict.go.
package kernel
