// Package vector holds columns of values, and batches of columns. It is part of the engine's inside, and may change.
//
// A vector that is handed over is a read-only loan, good until its producer is called again. Reference, Slice and
// Gather make cheap vectors that share storage with their source, and so last only as long as that loan. Append and
// Scatter copy, and are how rows are kept. Batches are dense: a filter gathers the rows that pass, so no kernel ever
// sees a row that was not selected.
//
// A vector is flat, constant, coded with a dictionary, or a long decimal whose values fit 64 bits. NULL is a byte per
// row, which Go tests and gathers faster than a bit, and types do not say whether they can be NULL. Strings are 16-byte
// views. Buffers come from the slabs of internal/memory, which tests poison when they are freed.
//
// Hash, Compare and AppendKey work on every type, and treat all NaNs, and both zeros, as one value.
// Start at vector.go, then layout.go for how each SQL type is stored.
package vector
