// Package transform computes the partition values of Iceberg from the values of a column, as its specification defines
// them. It is part of the engine's inside, and may change.
//
// A write calls a transform as a hidden function, and a scan applies the same code to the constants of its filters, so
// the two cannot disagree. Start at transform.go.
package transform
