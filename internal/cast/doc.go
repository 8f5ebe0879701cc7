// Package cast converts values between SQL types, as CAST and TRY_CAST do in Spark 4.1 with and without ANSI mode.
// It is part of the engine's inside, and may change.
//
// Package calendar reads and writes dates and intervals, and package decimal decimals; the text of other values is
// here. Start at cast.go.
package cast
