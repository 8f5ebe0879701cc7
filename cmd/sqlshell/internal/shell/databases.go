package shell

import (
	_ "github.com/lib/pq" // the driver "postgres"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldb"
)

// databases lets USING jdbc reach PostgreSQL.
func databases() flint.Option { return sqldb.PostgreSQLURLs("postgres") }
