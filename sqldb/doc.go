// Package sqldb lets a session read and write the tables of any database that has a driver for database/sql.
//
//	s, err := flint.Open(sqldb.Database("shop", db, sqldb.PostgreSQL))
//	...
//	orders := s.Read().Format("jdbc").Option("url", "shop").Load("orders")
//
// The format jdbc then works as in Spark: in DataFrames, and in CREATE TEMPORARY VIEW ... USING jdbc. This package links
// no driver. docs/databases.md has the options, the types, and which filters are pushed down.
package sqldb
