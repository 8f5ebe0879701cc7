// Package blocks keeps the output of a task on disk. It is part of the engine's inside, and may change.
//
// An output is frames of opaque bytes, each in a bucket. It is a data file, with the frames as they came, and an index
// file, which lists them by bucket. Every frame and every entry has a checksum. No file stays open between reads, and
// no index stays in memory. Start at file.go.
package blocks
