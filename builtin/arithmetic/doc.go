// Package arithmetic declares the arithmetic and bitwise operators, for numbers, dates, timestamps and intervals.
// It is part of the engine's inside, and may change.
//
// The common operators first run a loop that only notes whether some row may have overflowed, and go through the rows
// with exact checks if one may have. Start at operators.go; loops.go has the loops.
package arithmetic
