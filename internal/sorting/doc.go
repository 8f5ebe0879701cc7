// Package sorting orders the rows of vectors. It maps values to 64-bit words that order as they do, sorts by one word,
// and looks at the next only among ties. The package is the engine's inside, and may change.
package sorting
