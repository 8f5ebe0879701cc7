// Package declared holds the Go functions and jobs that a program has named, so that its executors, which are the same
// program, can find them. It is part of the engine's inside, and may change.
package declared
