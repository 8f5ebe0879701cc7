package mysql

import "testing"

// Any text gives either a statement or an error.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"SELECT IFNULL(a, 0), GROUP_CONCAT(DISTINCT b ORDER BY 1 SEPARATOR '-') FROM t GROUP BY a WITH ROLLUP LIMIT 1, 2",
		"SELECT DATE_FORMAT(DATE_ADD(d, INTERVAL '1 2' DAY_HOUR), '%Y-%j'), STR_TO_DATE(s, '%e %M'), TRIM(LEADING 'ab' FROM s) FROM `t`",
		"WITH RECURSIVE r AS (SELECT 1 n UNION ALL SELECT n + 1 FROM r) SELECT RANK() OVER w FROM r WINDOW w AS (ORDER BY n)",
		"CREATE TEMPORARY VIEW v (a) AS SELECT CAST(x AS DECIMAL(5, 2)) FROM (SELECT 0x1f) AS d (x) WHERE x > ALL (SELECT ?)",
		"INSERT INTO t (a) VALUES (1), (-2.5e3)",
		"WITH c AS (SELECT 1 n) UPDATE d.t AS x SET x.a = a + 1, b = (SELECT n FROM c) WHERE a",
		"DELETE FROM t WHERE a IN (SELECT ?)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if statement, err := parse(text); (statement == nil) == (err == nil) {
			t.Fatalf("%q gives %v and %v", text, statement, err)
		}
	})
}
