// Package numeric declares the mathematical functions: rounding, powers and angles, other bases, and random numbers.
// It is part of the engine's inside, and may change. Start at real.go.
package numeric
