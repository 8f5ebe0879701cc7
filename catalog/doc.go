// Package catalog says where rows come from: sources, and the tables and views that name them. It is part of the
// engine's inside, and may change.
//
// A Source is cut into splits, and a Reader walks a split in runs of rows, decoding only the columns and rows that it
// is asked for. The engine evaluates every filter itself; a source uses predicates only to skip what cannot match.
// The file formats are in the packages below this one. Start at source.go.
package catalog
