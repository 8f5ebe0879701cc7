// Package flint is a SQL and DataFrame engine with Spark's model and Spark's answers, in pure Go.
//
// Open a Session, make a DataFrame with Session.SQL, and run it with an action such as DataFrame.Print. Making a
// DataFrame does no I/O and cannot fail; errors come from actions, and have the classes of package types.
package flint
