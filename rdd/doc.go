// Package rdd computes over collections of Go values that are cut into partitions, as Spark's RDDs do. It needs no
// SQL: [Open] gives a [Context] of its own, and a Flint session lends one that shares its cores and memory.
//
// An [RDD] is a recipe. Building one does no work and cannot fail; an action, such as [RDD.Collect], runs it and
// returns any error. What keeps the type of the records is a method, and what changes it, or needs a [Pair], is a
// function. Your functions are called on many goroutines, perhaps more than once for a record, and must not change the
// records that they are given. An error or a panic in one fails the job.
//
// Records that are shuffled, or kept on disk, are copied as bytes, unexported fields included. They may hold no
// function or channel, and in an interface only basic values. Keys are made of numbers, booleans and strings.
package rdd
