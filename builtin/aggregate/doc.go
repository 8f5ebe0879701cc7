// Package aggregate declares the aggregates that the optimizer itself builds with (count, sum, avg, min, max, first
// and last), and the functions that need a window. It is part of the engine's inside, and may change.
package aggregate
