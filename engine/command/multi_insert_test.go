package command_test

import "testing"

func TestMultiInsertCommitsEachInsert(t *testing.T) {
	s := open(t, t.TempDir())
	s.run("CREATE TABLE t (i INT)", "FROM range(3) INSERT INTO t SELECT id WHERE id = 0 INSERT INTO t SELECT id WHERE id > 0")
	if s.outcome.RowsWritten != 3 {
		t.Errorf("%d rows were reported, want 3", s.outcome.RowsWritten)
	}
	s.expectError("FROM range(1) INSERT INTO t SELECT 7 INSERT INTO t SELECT 1 / id", "DIVIDE_BY_ZERO")
	s.expect("TABLE t", "0, 1, 2, 7")
}
