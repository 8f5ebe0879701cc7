package sql_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// Any text is read or refused with a class, and splitting it loses nothing.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"WITH RECURSIVE r(n) AS (VALUES 1 UNION ALL SELECT n + 1 FROM r) SELECT /*+ BROADCAST(r) */ * EXCEPT (n) FROM r LIMIT 3;",
		"SELECT sum(a) FILTER (WHERE b) OVER (ORDER BY c ROWS 1 PRECEDING), x -> x[0].y::int, INTERVAL '1-2' YEAR TO MONTH",
		"FROM t PIVOT (max(a) FOR b IN (1 AS x)) |> SET c = 1e3BD |> AGGREGATE count(*) GROUP BY `d``e`",
		`SELECT r'\', "\u00e9", X'0f', DATE '2024-02-29', IDENTIFIER('a.b'), ?, :name -- ;`,
		"CREATE TABLE IF NOT EXISTS t (a MAP<INT, STRUCT<b: DECIMAL(5, 2)>> DEFAULT NULL) USING csv OPTIONS (k 'v') PARTITIONED BY (a)",
		"CREATE TEMP FUNCTION f(x INT DEFAULT 1) RETURNS TABLE (y INT) RETURN SELECT x",
		"INSERT OVERWRITE t PARTITION (a = 1) SELECT CASE a WHEN 1 THEN trim(BOTH 'x' FROM b) END FROM u GROUP BY CUBE (a, b)",
		"ALTER TABLE t ADD COLUMNS (b INT); SET TIME ZONE INTERVAL 1 HOUR; EXPLAIN ANALYZE TABLE t",
		"BEGIN DECLARE x = :p; DECLARE EXIT HANDLER FOR SQLSTATE '22012' SET x = 1; l: FOR r AS TABLE IDENTIFIER(x) DO LEAVE l; END FOR; END",
		"BEGIN CASE 1 WHEN 2 THEN REPEAT EXECUTE IMMEDIATE ? INTO a USING 1 b; UNTIL c END REPEAT; ELSE IF a THEN VACUUM t; END IF; END CASE; END",
		"MERGE INTO t USING u VERSION AS OF 1 ON a WHEN MATCHED AND b THEN UPDATE SET s.a = 1 WHEN NOT MATCHED THEN INSERT (a) VALUES (DEFAULT)",
		"a INT, b ARRAY<STRING>",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		statement, rest, found := sql.Cut(text)
		if found && statement+";"+rest != text || !found && statement != text {
			t.Fatalf("%q is cut into %q and %q", text, statement, rest)
		}
		parsed, err := sql.Parse(statement)
		if (parsed == nil) == (err == nil) {
			t.Fatalf("%q gives %v and %v", statement, parsed, err)
		}
		_, exprErr := sql.ParseExpr(text)
		_, schemaErr := sql.ParseSchema(text)
		for _, err := range []error{err, exprErr, schemaErr} {
			if _, named := errors.AsType[*types.Error](err); err != nil && !named {
				t.Fatalf("the error for %q has no class: %v", text, err)
			}
		}
	})
}

func TestSizeIsLimited(t *testing.T) {
	_, err := sql.Parse("SELECT '" + strings.Repeat("x", 16<<20) + "'")
	if !errors.Is(err, types.ErrorClass("FAILED_TO_PARSE_TOO_COMPLEX")) {
		t.Errorf("got %v", err)
	}
}
