// Package sqldriver lets database/sql run statements on Flint.
//
// [Open] makes a pool over a session that the program has already. Importing the package also registers the driver
// "flint", whose data source name is a query string of warehouse, memory-limit, temp-dir, allow-path (which may be
// repeated) and configuration keys:
//
//	db, err := sql.Open("flint", "warehouse=data&memory-limit=1GiB&spark.sql.session.timeZone=UTC")
//
// Each connection is a child session, with its own settings and temporary views; use DB.Conn to stay on one. Parameters
// are ? and :name, and may be any value that flint.Lit takes. There are no transactions: each statement is all or nothing.
// RowsAffected counts the rows that a statement wrote, or that an UPDATE, a DELETE or a MERGE affected.
package sqldriver
