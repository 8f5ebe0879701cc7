// Package murmur is the 32-bit MurmurHash3, in steps, since Spark treats the end of its input in a way of its own.
// It is part of the engine's inside, and may change.
package murmur
