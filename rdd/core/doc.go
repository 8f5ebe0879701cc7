// Package core is the one runtime, which SQL stages and typed RDDs share. It is part of the engine's inside, and may
// change.
//
// An RDD is all that lies between shuffles. The Scheduler makes a stage of it, and runs that as tasks on executors, of
// which the process itself is one. An Executor loads the stage's program once, for all its attempts. Each attempt fills
// an output through a ShuffleWriter, and the executor keeps that for later stages to read. If an output is lost, the
// lineage computes it again. Package dag takes those decisions, and package blocks stores the records.
//
// In process, the tasks of a SQL stage claim one partition after another, and keep their operators and their sink, so
// the scheduler sees an event for each attempt, not for each partition. Between partitions, and while it waits for a
// reader, a task gives its core to other jobs. Start at rdd.go, then scheduler.go.
package core
