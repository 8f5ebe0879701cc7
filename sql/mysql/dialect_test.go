package mysql_test

import (
	"testing"

	"github.com/flint/flint/internal/sqltest"
	"github.com/flint/flint/sql/mysql"
)

func TestSQL(t *testing.T) {
	sqltest.RunFolder(t, "../../testdata/mysql", sqltest.Default, mysql.Dialect())
}
