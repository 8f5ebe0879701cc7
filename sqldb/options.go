package sqldb

import (
	"database/sql"
	"slices"

	"github.com/flint/flint"
	"github.com/flint/flint/catalog/jdbc"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/types"
)

const errArgument types.ErrorClass = "INVALID_ARGUMENT"

// Dialect says how to speak to a database, and which of its comparisons are the same as Flint's.
type Dialect uint8

const (
	// Generic suits a database that takes names in double quotes and ? for a parameter, as SQLite does.
	Generic Dialect = iota
	// PostgreSQL suits PostgreSQL.
	PostgreSQL
	// MySQL is Generic with backticks around names, and MySQL's types for the columns of a new table.
	MySQL
)

var dialects = [...]*jdbc.Dialect{Generic: jdbc.Generic, PostgreSQL: jdbc.PostgreSQL, MySQL: jdbc.MySQL}

// Database lets statements reach a database, by giving its name as the option url. They can do all that its account may.
// The pool stays the caller's to close, after the session.
func Database(name string, db *sql.DB, dialect Dialect) flint.Option {
	return func(o *engine.Choices) error {
		if name == "" || db == nil || int(dialect) >= len(dialects) {
			return errArgument.Errorf("a database needs a name, a *sql.DB and one of the dialects")
		}
		databasesOf(o).Add(name, db, dialects[dialect])
		return nil
	}
}

// PostgreSQLURLs lets statements connect to any PostgreSQL, by a URL such as jdbc:postgresql://host:5432/shop. The program
// has to link the driver with this name: "postgres" for lib/pq, or "pgx".
func PostgreSQLURLs(driver string) flint.Option {
	return func(o *engine.Choices) error {
		if !slices.Contains(sql.Drivers(), driver) {
			return errArgument.Errorf("database/sql has no driver %q; the program has to import it", driver)
		}
		databasesOf(o).PostgreSQLDriver = driver
		return nil
	}
}

func databasesOf(o *engine.Choices) *jdbc.Databases {
	if o.Databases == nil {
		o.Databases = &jdbc.Databases{}
	}
	return o.Databases
}
