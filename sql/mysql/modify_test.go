package mysql_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/sql/mysql"
	"github.com/flint/flint/types"
)

func TestUpdateAndDelete(t *testing.T) {
	s := sqltest.Default.Open(t, mysql.Dialect())
	if _, err := s.Exec(t.Context(), "CREATE TABLE t (id INT, a INT, b INT) USING delta"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		statement string
		args      []any
		affected  int64
		want      string
	}{
		{"INSERT INTO t VALUES (1, 0, 5), (2, 4, 6), (3, 8, 7)", nil, 3, "[[1 0 5] [2 4 6] [3 8 7]]"},
		// A number is a condition, a test is a number, and b is read before it is assigned.
		{"UPDATE t SET a = a + b, b = b > 6 WHERE a", nil, 2, "[[1 0 5] [2 10 0] [3 15 1]]"},
		{"UPDATE t AS x SET x.b = ? DIV a WHERE x.id < ? # why", []any{30, 3}, 2, "[[1 0 <nil>] [2 10 3] [3 15 1]]"},
		{"UPDATE t SET a = 1, b = (SELECT max(o.a) FROM t o) WHERE id = 1", nil, 1, "[[1 1 15] [2 10 3] [3 15 1]]"},
		{"WITH c AS (SELECT ? AS n) DELETE FROM t WHERE id IN (SELECT n FROM c)", []any{2}, 1, "[[1 1 15] [3 15 1]]"},
		{"MERGE INTO t USING range(2) r ON t.id = r.id WHEN MATCHED THEN DELETE", nil, 1, "[[3 15 1]]"},
		{"DELETE QUICK FROM t", nil, 1, "[]"},
	} {
		result, err := s.Exec(t.Context(), c.statement, c.args...)
		if err != nil {
			t.Fatalf("%s: %v", c.statement, err)
		}
		rows, err := flint.Collect[flint.Row](t.Context(), s.SQL("SELECT * FROM t ORDER BY id"))
		if err != nil || result.Rows != c.affected || fmt.Sprint(rows) != c.want {
			t.Fatalf("%s affects %d rows, and leaves %v (%v)", c.statement, result.Rows, rows, err)
		}
	}
}

func TestRefusedChanges(t *testing.T) {
	s := sqltest.Default.Open(t, mysql.Dialect())
	for statement, reason := range map[string]string{
		"UPDATE t SET a = 1 ORDER BY b":                        "UPDATE with ORDER BY",
		"UPDATE t SET a = 1 LIMIT 1":                           "UPDATE with LIMIT",
		"UPDATE IGNORE t SET a = 1":                            "UPDATE IGNORE",
		"UPDATE t, u SET a = 1":                                "several tables",
		"UPDATE t JOIN u USING (id) SET a = 1":                 "several tables",
		"UPDATE (SELECT 1 a) q SET a = 1":                      "a query",
		"UPDATE t PARTITION (p) SET a = 1":                     "PARTITION",
		"UPDATE t SET a = a + 1, b = A":                        "reads A after",
		"UPDATE d.t SET t.a = 1, b = d.t.a":                    "reads d.t.a after",
		"UPDATE t x SET a = 1, b = (SELECT x.a)":               "reads x.a after",
		"UPDATE t SET s.f = 1, b = s.f":                        "reads s.f after",
		"DELETE FROM t ORDER BY a":                             "DELETE with ORDER BY",
		"DELETE FROM t LIMIT 1":                                "DELETE with LIMIT",
		"DELETE t FROM t JOIN u USING (id)":                    "several tables",
		"DELETE FROM t USING t, u WHERE t.id = u.id":           "several tables",
		"EXPLAIN DELETE FROM t WHERE a > 1 ORDER BY a LIMIT 1": "DELETE with ORDER BY",
	} {
		_, err := s.Exec(t.Context(), statement)
		if !errors.Is(err, types.UnsupportedFeature) || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s gives %v, want a refusal with %q", statement, err, reason)
		}
	}
	// Spark's grammar could read this one, but would give its SET another meaning.
	_, err := s.Exec(t.Context(), "UPDATE t SET a = 1, b = a::int")
	if !errors.Is(err, types.ErrorClass("PARSE_SYNTAX_ERROR")) {
		t.Errorf("got %v", err)
	}
}
