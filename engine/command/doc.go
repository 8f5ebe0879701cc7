// Package command gives a session its names, and runs the statements that define, describe and fill databases, tables
// and views. It is part of the engine's inside, and may change.
//
// A Catalog is a session's: its temporary views, current database and cached tables, over a warehouse that others may
// share. A Statement is one use of it, which finds names for the analyzer and remembers what was read. Every check is
// made before anything is changed, and each change is one commit. Start at statement.go, then scope.go.
package command
