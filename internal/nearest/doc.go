// Package nearest finds the known name that a misspelt one most resembles. It is part of the engine's inside, and may
// change.
package nearest
