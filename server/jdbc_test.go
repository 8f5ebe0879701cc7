package server

import (
	"testing"

	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/sqldb"
	"github.com/flint/flint/sqldriver"
)

func TestJDBCNeedsNoPath(t *testing.T) {
	db := sqldriver.Open(open(t))
	t.Cleanup(func() { check(t, db.Close()) })
	_, err := db.Exec("CREATE VIEW t AS SELECT 42 AS a")
	check(t, err)
	c := connect(t, open(t, sqldb.Database("shop", db, sqldb.MySQL)))
	options := map[string]string{"url": "shop", "dbtable": "t"}
	read := &wire.Relation{Read: &wire.Read{Files: &wire.Read_Files{Format: "jdbc", Options: options}}}
	c.want(&wire.Plan{Root: read}, "42")
	_, err = c.run(&wire.Plan{Command: &wire.Command{Write: &wire.Write{Input: read, Format: "jdbc", Options: options}}})
	wantError(t, err, "jdbc t already exists")
}
