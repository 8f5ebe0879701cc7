// Package statistics declares the aggregates other than those of package aggregate. It is part of the engine's inside,
// and may change.
//
// Most are built on one of two accumulators: fixed.go keeps a small struct per group, and bag.go keeps the values.
// Each sort key of WITHIN GROUP arrives as three further arguments: the key, whether it descends, and whether NULLs
// come first.
package statistics
