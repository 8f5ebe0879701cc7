// Package arrowio copies batches to and from Apache Arrow. It is part of the engine's inside, and may change.
//
// What goes out has the Arrow types that Spark uses. What comes in may have any type that a SQL type holds without loss,
// but for nanoseconds, which are rounded down to microseconds. Neither side shares memory with the other.
package arrowio
