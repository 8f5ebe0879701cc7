// Package keys gives the distinct values of some columns dense numbers, for grouping, joins and IN. It is part of the
// engine's inside, and may change.
//
// Each column becomes lanes of integers: a number is its own lane, a string is interned, and NULL has a lane to
// itself. Lanes are packed into as few words as their ranges need, so most keys are one word, and a small word indexes
// an array with no hashing; others use open addressing.
// NULL is a key like any other. Start at table.go; load.go and worker_pool.go fill a table on
// several cores.
package keys
