// Package variant reads and builds the values of the type VARIANT, in the binary encoding that Spark and Parquet share.
// It is part of the engine's inside, and may change.
//
// The encoding has two parts: the metadata, which lists the names that objects use, and the value. A row of a vector
// holds the one and then the other. Bytes from outside pass Check on their way in, so nothing that reads a row looks for
// damage again. Start at value.go, which has the layout.
package variant
