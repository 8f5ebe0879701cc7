// Package frames builds the plans of the DataFrame methods that have no SQL, such as filling NULLs or transposing, from
// the nodes of package unresolved. The Go API and the server both call it. It is part of the engine's inside, and may
// change.
//
// A plan whose shape depends on its input's columns is deferred to analysis (columns.go). One that depends on its
// input's rows is given a Collector (reshape.go).
package frames
