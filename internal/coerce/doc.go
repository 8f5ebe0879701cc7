// Package coerce decides which types values are cast to when nobody wrote a cast, as Spark 4.1 does with and without
// ANSI mode. It looks only at types and converts nothing. It is part of the engine's inside, and may change.
// Start at common.go.
package coerce
