// Package sketch declares the functions of sketches: small summaries of many values, which are stored as BINARY and can be
// merged later. It is part of the engine's inside, and may change.
//
// The bytes are those that Spark reads and writes. HyperLogLog, theta and KLL sketches are Apache DataSketches', whose
// library trusts its input, so each family checks what could make it allocate without bound, and turns its panics into
// errors. Start at accumulator.go, which keeps a sketch for each group.
package sketch
