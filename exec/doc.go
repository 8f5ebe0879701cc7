// Package exec runs physical plans. Each stage becomes an RDD whose blocks are batches: a task builds its own tree of
// operators once, and pulls the partitions that it claims through it, into a shuffle writer or the reader of the result.
//
// Start at compile.go, which maps each plan node to its operator. The package is the engine's inside, and may change.
package exec
