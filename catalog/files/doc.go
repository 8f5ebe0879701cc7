// Package files makes one source out of many files, whatever their format. It is part of the engine's inside, and may
// change.
//
// It expands folders and globs, takes partition columns from the names of folders, prunes by them, and leaves the
// inside of each file to a Format. Every read goes through a Storage. Start at source.go, then list.go.
package files
