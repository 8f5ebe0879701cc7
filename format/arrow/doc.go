// Package arrow reads and writes Arrow IPC: its files, which are also called Feather, and its streams. It is part of
// the engine's inside, and may change.
//
// Arrow's library does the framing, and package arrowio the values. Start at register.go.
package arrow
