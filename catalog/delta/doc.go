// Package delta reads and writes Delta Lake tables. It is part of the engine's inside, and may change.
//
// A table is Parquet files, and a log of numbered commits whose actions add and remove them. Replaying the log, from a
// checkpoint if there is one, gives a snapshot, which never changes. A session keeps the latest of each table, and reads
// only the commits that came since. A Table is a snapshot as one statement uses it: it keeps the contract of package
// table, so rows are read and written by the same code as a plain folder's.
//
// A commit creates the next log file if that is absent. If another writer came first, it tries the number after, unless
// the winner changed something that the statement depends on. A file is deleted only when it is certain that no commit
// names it. Whatever the log says that this package cannot honour is refused by name, and damage is an error.
//
// To follow a read, start at logs.go, then snapshot.go and scan.go. To follow a write, start at commit.go.
package delta
