// Package exec runs physical plans on the runtime of rdd/core. A plan with no exchange inside it is a stage, which is a
// core.RDD; its program is the plan compiled into operators, and ends in an exchange's writer, in files, or in the
// stream that the caller reads. Start at query.go, and then stage.go and program.go. The operators are in the packages
// below this one, behind the contract of exec/operator. It is part of the engine's inside, and may change.
//
// In one process a stage has a task for each core. A task claims partition after partition, keeps its operators and
// its sink across them, and gives its core away between them. On a cluster a task has a run of neighbouring partitions,
// and the stage travels as plain data (ship.go).
//
// A stage stays in the query's lineage after its rows are freed, so a lost or corrupt block is computed again, and
// only that block. A cached table is a stage that outlasts its query.
package exec
