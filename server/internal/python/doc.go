// Package python runs the functions that a PySpark client sends, in child processes. It never opens a pickle itself.
//
// A Function becomes a kernel, or a transform of partitions (function.go). Each call borrows a worker from a Pool, and
// exchanges Arrow batches with worker.py in turns (worker.go), so no goroutine is needed and neither pipe can fill.
// A session's Environment chooses the pool, and holds the modules that it has added. table.go prepares table functions.
package python
