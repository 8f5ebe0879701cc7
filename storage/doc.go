// Package storage finds, reads and writes files, on a disk or in a store. It is part of the engine's inside, and may
// change.
//
// A session's Stores turn a path into the Storage that holds it, and keep the fence. A Storage wraps a store.Store with
// what all of them need: it repeats failed requests, resumes bodies and counts. A Listing expands files, folders and
// globs into Files, by Hadoop's conventions: hidden names are passed over, and name=value folders are partitions. A File
// is pinned to what was listed, so a read fails once it has changed. A ReadAhead fetches what a scan will want, before
// its decoders ask. A Stage holds a write until its commit, which package commit, below, makes atomic on a disk.
// Start at stores.go, then storage.go, list.go and file.go.
package storage
