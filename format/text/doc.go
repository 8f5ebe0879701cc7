// Package text holds what the CSV and JSON formats share. It is part of the engine's inside, and may change.
//
// A Document is a file seen as UTF-8 records. It is cut into splits at the ends of records, a Stream reads a split in
// chunks of whole records, and a format's Parser turns a chunk into Rows, whose strings point into the chunk.
//
// There are two ways to read. Spark's follows its options to the letter. Detection, which serves FROM 'path', finds
// how values are spelled (guess.go), and raises an error for whatever does not fit. Start at format.go, then stream.go.
package text
