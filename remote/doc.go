// Package remote runs a session's SQL and DataFrames on Apache Spark 4, through Spark Connect.
//
//	s, err := flint.Open(remote.Connect("sc://spark.example.com:15002"))
//
// Spark then parses, resolves and runs everything, with its own catalog and storage, and rows stream back as Arrow. What
// needs this process, such as a Go function or an RDD, is refused with the class UNSUPPORTED_FEATURE.REMOTE before a job
// starts. docs/remote.md has the details.
//
// A statement's path is statement.go, which has relation.go and expr.go translate it, and then execute.go, which
// reads the responses that operation.go fetches.
package remote
