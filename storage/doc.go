// Package storage finds files and reads their bytes. It is part of the engine's inside, and may change.
//
// A Storage is a tree of files: the local ones, or an fs.FS. A Listing expands files, folders and globs into Files,
// by Hadoop's conventions: hidden names are passed over, and name=value folders are partitions. A File is pinned to
// what was listed, so a read fails once it has changed. Package commit, below, changes a local folder all at once.
// Start at storage.go, then list.go.
package storage
