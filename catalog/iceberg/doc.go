// Package iceberg reads and writes Apache Iceberg tables. It is part of the engine's inside, and may change.
//
// A table's metadata has its schemas, its partition specs and its snapshots. A snapshot has a list of manifests, and a
// manifest names data files or files of deletes, with their partitions and bounds. None of these ever changes, so they
// are kept between statements. A Table is one snapshot as one statement uses it: it keeps the contract of package table,
// so rows are read and written by the same code as a plain folder's. Columns are matched by field id.
//
// Deletes by position become the masks of files. Deletes by value are handed to the engine, which joins them, so they
// can spill. Paths are compared as they are stored, and located only to be opened, since a table may have been moved.
//
// Only a catalog commits. A commit asks it to move the main branch on, if no other writer has; otherwise it is built
// again on the winner's snapshot, unless that changed something that the statement depends on. A file is deleted only
// when it is certain that no commit names it. Whatever this package cannot honour is refused by name.
//
// To follow a read, start at lake.go, then table.go and scan.go. To follow a write, start at layout.go, then commit.go.
package iceberg
