// Package sequential reads the formats whose files state their columns, and give batches of rows from first to last.
// It is part of the engine's inside, and may change.
//
// A format supplies a File. This package matches the columns of several files by name, and makes each file one split.
// Start at opener.go.
package sequential
