package tables_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/flint/flint/catalog/commit"
	"github.com/flint/flint/catalog/warehouse"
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
		{"INSERT INTO t VALUES (2)", "CREATE OR REPLACE TABLE t AS SELECT 'text' AS n", "text"},
	} {
		s := open(t, t.TempDir())
		s.run("CREATE TABLE t AS SELECT 1 AS n")
		reached := atStep(t, 2, func() error {
			_, err := open(t, s.dir).try(t.Context(), c.meanwhile)
			return commit.WriteError(err)
		})
		s.expectError(c.slow, warehouse.ErrConflict)
		reached()
		s.expect("TABLE t", c.want)
	}
}
