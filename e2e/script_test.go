package e2e

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/types"
)

func TestScriptIsCancelledDespiteItsHandler(t *testing.T) {
	s := sqltest.Default.Open(t)
	for _, loop := range []string{"l: LOOP ITERATE l; END LOOP", "SELECT sum(hash(id)) FROM range(1e15)"} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := s.Exec(ctx, "BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION SELECT 1; "+loop+"; END")
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", loop, err)
		}
	}
}

func TestScriptHoldsRowsWithinTheBudget(t *testing.T) {
	s := sqltest.Default.Open(t, flint.MemoryLimit(16<<20))
	wantError(t, s.SQL("BEGIN FOR SELECT * FROM range(10000000) DO SELECT 1; END FOR; END"), types.OutOfMemory, "script")
	must(s.Exec(t.Context(), "BEGIN SELECT * FROM range(10000000); END"))(t)
}

func TestNamesFromArguments(t *testing.T) {
	s := sqltest.Default.Open(t)
	must(s.Exec(t.Context(), "CREATE TABLE IDENTIFIER(?) AS SELECT ? AS IDENTIFIER(?)", "t", 5, "n"))(t)
	wantCell(t, s.SQL("SELECT IDENTIFIER(?) * ? AS v FROM IDENTIFIER(?)", "n", 2, "t").Select(fn.Col("v").Add(1)), "11")
}

func TestVariablesBelongToTheirSession(t *testing.T) {
	s := sqltest.Default.Open(t)
	execAll(t, s, "DECLARE n = 1")
	child := s.NewSession()
	execAll(t, child, "SET VAR n = n + 1")
	wantCell(t, child.SQL("SELECT n"), "2")
	wantCell(t, s.SQL("SELECT n"), "1")
}

func TestStoredDefinitionsWorkFromAnotherFolder(t *testing.T) {
	warehouse, project := flint.Warehouse(t.TempDir()), t.TempDir()
	const function = "CREATE FUNCTION total() RETURN SELECT sum(n) FROM 'data/n.csv'"
	t.Chdir(project)
	first := sqltest.Default.Open(t, warehouse)
	execAll(t, first, "COPY (SELECT id AS n FROM range(5)) TO 'data/n.csv'", function,
		"CREATE VIEW shares AS SELECT n / total() AS share FROM 'data/n.csv'")
	t.Chdir(t.TempDir())
	second := sqltest.Default.Open(t, warehouse)
	// Nothing of the session's reaches into what is stored.
	execAll(t, second, "CREATE TEMP FUNCTION total() RETURN 1", "DECLARE n = 100")
	wantCell(t, second.SQL("SELECT max(share) FROM shares"), "0.4")

	// A program that makes its functions each time that it starts goes on working.
	t.Chdir(project)
	third := sqltest.Default.Open(t, warehouse)
	execAll(t, third, function, "CREATE TEMP VIEW three AS SELECT 3 AS n", "CREATE FUNCTION own() RETURN SELECT max(n) FROM three",
		"CREATE DATABASE other", "USE other")
	wantCell(t, third.SQL("SELECT total()"), "10")
	wantError(t, first.SQL("SELECT own()"), "UNRESOLVED_ROUTINE")
}
