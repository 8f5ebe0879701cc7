// Package folder makes one source out of many files, whatever their format. It is part of the engine's inside, and may
// change.
//
// An Opener lists the files, finds their format in the registry, and takes partition columns from the names of folders.
// The Source prunes by those, and leaves the inside of each file to a format.Decoding. A table with a log gives its own
// list of files, and a Manifest, by which the Source also skips files and masks deleted rows. Package write, below,
// fills a folder. Start at open.go, then source.go.
package folder
