// Package write puts rows into the files of a folder, all or nothing. It is part of the engine's inside, and may
// change.
//
// A Job is one write. Its tasks gather rows, encode them in parallel, and add the pieces to files in a stage, which
// package commit then moves in. Rows that are not partitioned keep their order. Start at job.go, then task.go.
package write
