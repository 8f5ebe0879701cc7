package e2e

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/flint/flint/e2e/sqltest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSQL(t *testing.T) {
	for _, config := range sqltest.Configs {
		t.Run(config.Name, func(t *testing.T) { sqltest.RunFolder(t, "../testdata/sql", config) })
	}
}

func TestExplain(t *testing.T) { sqltest.RunFolder(t, "../testdata/explain", sqltest.Default) }
