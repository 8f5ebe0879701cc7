package command_test

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

func isNoTable(err error) bool { return errors.Is(err, warehouse.ErrNoTable) }

func TestTwoProcessesLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var writers []*exec.Cmd
	for w := range 2 {
		statements := []string{"CREATE DATABASE IF NOT EXISTS d", "CREATE TABLE IF NOT EXISTS d.t (n INT, p INT) PARTITIONED BY (p)"}
		for i := range 15 {
			statements = append(statements, fmt.Sprintf("INSERT INTO d.t VALUES (%[1]d, 0), (%[1]d, 1)", 15*w+i),
				fmt.Sprintf("ALTER TABLE d.t SET TBLPROPERTIES (k%d = 'v')", 15*w+i))
		}
		writers = append(writers, writer(t, dir, 0, statements...))
	}
	var running sync.WaitGroup
	for _, w := range writers {
		running.Go(func() {
			if out, err := w.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	running.Wait()
	s := open(t, dir)
	s.expect("SELECT count(*), count(DISTINCT n) FROM d.t", "60|30")
	if got := strings.Count(s.run("SHOW TBLPROPERTIES d.t"), "|v"); got != 30 {
		t.Errorf("%d of 30 properties were kept", got)
	}
}

func TestQueryDuringOverwriteSeesNoMixture(t *testing.T) {
	dir := t.TempDir()
	overwrite := func(version int) string {
		return fmt.Sprintf("INSERT OVERWRITE t SELECT %d, id %% 4 FROM range(40)", version)
	}
	s := open(t, dir)
	s.run("CREATE TABLE t (version INT, p INT) PARTITIONED BY (p)", overwrite(0))
	var statements []string
	for version := range 20 {
		statements = append(statements, overwrite(version))
	}
	done := make(chan error)
	go func() { done <- writer(t, dir, 0, statements...).Run() }()
	for {
		rows, err := s.try(t.Context(), "SELECT count(*), count(DISTINCT version) FROM t")
		if err != nil && !errors.Is(err, types.ErrorClass("FAILED_READ_FILE.FILE_NOT_EXIST")) || err == nil && rows != "40|1" {
			t.Errorf("got %q, %v", rows, err)
		}
		select {
		case err := <-done:
			if err != nil {
				t.Fatal(err)
			}
			return
		default:
		}
	}
}

func TestWriteThatWouldUndoAnotherIsRefused(t *testing.T) {
	for _, c := range []struct{ slow, meanwhile, want string }{
		{"INSERT OVERWRITE t SELECT n + 10 FROM t", "INSERT INTO t VALUES (2)", "1, 2"},
		{"CREATE OR REPLACE TABLE t AS SELECT n + 10 AS n FROM t", "INSERT INTO t VALUES (2)", "1, 2"},
		{"INSERT INTO t SELECT * FROM VALUES (2) AS v(n) ANTI JOIN t USING (n)", "INSERT INTO t VALUES (2)", "1, 2"},
		{"INSERT INTO t SELECT max(n) + 1 FROM v", "INSERT INTO t VALUES (2)", "1, 2"},
		{"INSERT INTO t SELECT max(n) + 1 FROM cached", "INSERT INTO t VALUES (2)", "1, 2"},
		{"INSERT INTO t SELECT (SELECT max(n) + 1 FROM '$DIR/warehouse/t')", "INSERT INTO t VALUES (2)", "1, 2"},
		{"INSERT INTO t SELECT n + 10 FROM cached", "TRUNCATE TABLE t", ""},
		{"INSERT OVERWRITE t SELECT n + 10 FROM cached", "TRUNCATE TABLE t", ""},
		{"INSERT INTO t VALUES (2)", "CREATE OR REPLACE TABLE t AS SELECT 'text' AS n", "text"},
	} {
		s := open(t, t.TempDir())
		s.run("CREATE TABLE t AS SELECT 1 AS n", "CREATE VIEW v AS TABLE t", "CACHE TABLE cached AS TABLE t")
		reached := s.atStep(2, func() error {
			_, err := open(t, s.dir).try(t.Context(), c.meanwhile)
			return commit.WriteError(err)
		})
		s.expectError(c.slow, warehouse.ErrConflict)
		reached()
		s.expect("TABLE t", c.want)
	}
}

func TestWritesThatUndoNothingBothCommit(t *testing.T) {
	for _, c := range []struct{ slow, want string }{
		{"INSERT INTO t VALUES (3, 1)", "1|1, 2|2, 3|1"},
		{"INSERT INTO t SELECT n + 10, 1 FROM '$DIR/warehouse/t/p=1'", "11|1, 1|1, 2|2"},
		{"INSERT OVERWRITE t PARTITION (p = 1) SELECT n + 10 FROM t", "11|1, 2|2"},
	} {
		s := open(t, t.TempDir())
		s.run("CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS n, 1 AS p")
		s.atStep(2, func() error {
			_, err := open(t, s.dir).try(t.Context(), "INSERT INTO t VALUES (2, 2)")
			return err
		})
		s.run(c.slow)
		s.expect("TABLE t", c.want)
	}
}

func TestFilesThatAReadPassesOverAreNoConflict(t *testing.T) {
	s := open(t, t.TempDir())
	s.run("CREATE TABLE t USING csv AS SELECT 1 AS n WHERE false", "INSERT INTO t SELECT count(*) FROM t",
		"INSERT INTO t SELECT count(*) FROM t",
		"CREATE TEMPORARY VIEW few (n INT) USING csv OPTIONS (path '$DIR/warehouse/t', pathGlobFilter 'none*')",
		"INSERT INTO t SELECT count(*) + 5 FROM few")
	s.expect("TABLE t", "0, 1, 5")
}

func TestTwoSavesToANewPathDoNotBothWrite(t *testing.T) {
	for _, c := range []struct {
		format, path string
		mode         unresolved.SaveMode
	}{{"parquet", "out", unresolved.ErrorIfExists}, {"parquet", "out", unresolved.Ignore}, {"", "out/a.csv", unresolved.ErrorIfExists}} {
		dir := t.TempDir()
		path := filepath.Join(dir, c.path)
		save := func(ctx context.Context, query string) error {
			plan := must(sql.Parse(query))(t).(*unresolved.Query).Plan
			_, err := open(t, dir).Execute(ctx, engine.Request{Statement: &unresolved.Save{Query: plan, Path: path, Format: c.format, Mode: c.mode}})
			return err
		}
		// The first save has found nothing there, and is about to make the folder.
		saveAnother := sync.OnceValue(func() error { return save(t.Context(), "SELECT 2 AS n") })
		ctx := commit.WithHook(t.Context(), func(string) error { return saveAnother() })
		if err := save(ctx, "SELECT 1 AS n"); errors.Is(err, types.ErrorClass("PATH_ALREADY_EXISTS")) == (c.mode == unresolved.Ignore) {
			t.Errorf("%+v gives %v", c, err)
		}
		open(t, dir).expect("FROM '$DIR/"+c.path+"'", "2")
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
