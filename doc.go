// Package flint is a SQL and DataFrame engine with Spark's model and Spark's answers, in pure Go.
//
// [Open] a [Session]. Make a [DataFrame] from SQL, from files with [Session.Read], or from Go values with [FromSlice];
// build on it with its methods, and with the columns of package functions; and run it with an action, such as
// [Collect], [Rows], [DataFrame.Show] or [DataFrame.Write]. Building does no I/O and cannot fail. Errors come from
// actions, and have the classes of package types.
//
// [DataFrame.MergeInto] and [Session.Modify] change the rows of a Delta table.
//
// Go has no generic methods, so what changes the type of an element is a function: [As], [Map], [GroupByKey].
// [Func1] and [Source] bring Go code into SQL.
package flint
