// Package core is the untyped RDD: partitioned data, its lineage, and the scheduler that computes it. It is part of
// the engine's inside, and may change.
//
// It moves opaque blocks, and knows no SQL. A job is cut into stages at its shuffles. A stage runs as at most one task
// per core; each task claims one partition after another, in order, and keeps its sink for all of them. Between
// partitions, and while it waits for a reader, a task gives its core to other jobs. Start at rdd.go, then scheduler.go.
//
// Those tasks are never tried again. RDD jobs, and all jobs on executors, are planned by the package dag, which can
// recover; they keep their outputs with the package blocks, and take their cores from the Scheduler here.
package core
