// Package eval compiles expressions to kernels over batches. It is part of the engine's inside, and may change.
//
// A compiled expression belongs to one goroutine, and its result is a loan until its next call. A branch of CASE,
// COALESCE, AND or OR sees only the rows that reach it. An expression over one coded column is computed once per
// dictionary entry, and a column of dates is given a dictionary for that purpose. An expression that is written twice
// is computed once. pacer.go bounds the memory of a batch. Start at eval.go, then compile.go.
package eval
