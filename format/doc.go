// Package format says what a file format is, and holds the registry of them. It is part of the engine's inside, and
// may change.
//
// A format turns the bytes of files into vectors and back, and knows nothing of tables. To read, a Scan says which
// columns and rows are wanted, a Decoding cuts each file into Splits, and a Reader walks a split in runs of rows. The
// engine evaluates every filter itself; predicates serve only to skip what cannot match. To write, an Encoding makes
// pieces in parallel and puts them together.
//
// A new format is a package below this one that calls Register, and a line in package all. Start at registry.go, then
// scan.go.
package format
