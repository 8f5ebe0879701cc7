package mysql_test

import (
	"testing"

	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/sql/mysql"
)

func TestSQL(t *testing.T) {
	sqltest.RunFolder(t, "../../testdata/mysql", sqltest.Default, mysql.Dialect())
}
