// Package server lets PySpark, and any other client of Spark Connect, run on a Flint session.
//
//	s, err := server.New(session)
//	listener, err := net.Listen("tcp", "127.0.0.1:15002")
//	err = s.Serve(listener)
//
// Each client gets a child of the session, so it sees the session's tables and Go functions, and shares its memory and
// cores. Whoever can connect can run any Python as the server's user; docs/pyspark.md has the details.
//
// A request's path is service.go, then execute.go or analyze.go, which have relation.go and expr.go translate it into the
// plans that SQL and DataFrames build. operation.go holds the responses until the client has them.
package server
