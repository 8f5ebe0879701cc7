package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

func TestWarehouseOfVersion1OpensWhole(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	archive, err := zip.OpenReader("../testdata/warehouse/version1.zip")
	check(err)
	check(os.CopyFS(dir, archive))
	check(archive.Close())

	// An external table's location is absolute, so it has to follow the files.
	path := filepath.Join(dir, "warehouse", "outside", "_flint_table.json")
	definition, err := os.ReadFile(path)
	check(err)
	location, err := json.Marshal(filepath.Join(dir, "outside"))
	check(err)
	check(os.WriteFile(path, bytes.Replace(definition, []byte(`"/srv/outside"`), location, 1), 0o666))

	sqltest.RunFolder(t, "../testdata/warehouse", sqltest.Default, flint.Warehouse(filepath.Join(dir, "warehouse")))
}

func TestIgnoredSettingsAreWarnedOf(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"spark.sql.shufle.partitions", "3", "did you mean spark.sql.shuffle.partitions?"},
		{"spark.sql.legacy.allowHashOnMapType", "true", "answers may differ"},
		{"spark.sql.legacy.allowHashOnMapType", "FALSE", ""},
		{"spark.sql.codegen.wholeStage", "false", ""},
		{"spark.executor.memory", "1g", ""},
		{"spark.sql.optimizer.excludedRules", "FoldConstants,ReorderJoin", "did you mean ReorderJoins?"},
		{"spark.sql.optimizer.excludedRules", "InlineCTE", "is required"},
		{"spark.sql.optimizer.excludedRules", "*", ""},
	} {
		var log strings.Builder
		session := sqltest.Default.Open(t, flint.Conf(c.key, c.value), flint.Logger(slog.New(slog.NewTextHandler(&log, nil))))
		if _, err := session.Exec(t.Context(), "SET "+c.key+"="+c.value); err != nil {
			t.Fatal(err)
		}
		if got := log.String(); c.want == "" && got != "" || c.want != "" && strings.Count(got, c.want) != 2 {
			t.Errorf("%s=%s: got %q, want %q when opening and at SET", c.key, c.value, got, c.want)
		}
	}
}
