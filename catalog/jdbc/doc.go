// Package jdbc reads and writes the tables of other databases through database/sql, with the options of Spark's JDBC
// source. It links no driver. It is part of the engine's inside, and may change.
//
// Three things always hold. Names are quoted and values bound. A database is sent only the predicates that it decides as
// Flint would, and the scan tests them again. A connection is held only while one split is read or one write is made.
//
// Start at table.go. What differs between databases is in postgresql.go and generic.go.
package jdbc
