// Package variant reads and builds the values of the type VARIANT, in the binary encoding that Spark and Parquet share.
// It is part of the engine's inside, and may change.
//
// The encoding has two parts: the metadata, which lists the names that objects use, and the value. A row of a vector
// holds the one and then the other. Its metadata is sound, and its value is not empty. The value is checked only when
// it is read, so that a path costs no more than its own steps. A Value comes only from such a check, and so its methods
// look for no damage. Start at value.go, which has the layout.
package variant
