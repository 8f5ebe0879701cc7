// Package bench times Flint beside other engines, and checks that files go both ways between it and them. It is a
// module of its own, since DuckDB needs cgo. It has only tests and benchmarks.
package bench
