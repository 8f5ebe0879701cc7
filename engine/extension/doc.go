// Package extension adapts code that a user wrote in Go to the engine's interfaces: functions and aggregates to
// kernels and accumulators, iterators to sources, and a Dataset's functions to transforms. It is part of the engine's
// inside, and may change.
//
// Values cross a batch at a time, through package encode. Every call into a user's code goes through guard, so that
// its panic is an error of the query. Start at function.go.
package extension
