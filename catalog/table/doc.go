// Package table is the contract that every kind of table keeps: scan a snapshot, and commit a change. It is part of the
// engine's inside, and may change.
//
// All kinds read through a folder.Source and write through a write.Job, so they differ only in how they find their files
// and how they commit. Folder, here, is the kind whose files are whatever lies in a folder. Package delta has a kind that
// is Logged, whose single rows can be changed. Package iceberg has one that is also Versioned, and comes from a Lake.
// Start at table.go.
package table
