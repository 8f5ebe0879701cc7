package main

import (
	"strconv"
	"strings"
)

// rows is a script in which $N is the size, and $T a table of so many rows: k is id shuffled, g one of 50 groups, and s
// is k as text, behind a prefix that all rows share.
func rows(script string) func(n int) string {
	const table = `(SELECT id, k, id % 50 AS g, 'warehouse/shelf/' || (k + 1000000000) AS s
		FROM (SELECT id, id * 7919 % $N AS k FROM range($N)))`
	return func(n int) string {
		return strings.ReplaceAll(strings.ReplaceAll(script, "$T", table), "$N", strconv.Itoa(n))
	}
}

func join(kind, condition string) func(n int) string {
	return rows("SELECT count(*), max(a.k) FROM $T a " + kind + " JOIN $T b ON " + condition)
}

func where(condition string) func(n int) string {
	return rows("SELECT count(*) FROM $T a WHERE " + condition)
}

func window(call string) func(n int) string {
	return rows("SELECT max(w) FROM (SELECT " + call + " AS w FROM $T)")
}

func setOperation(operator string) func(n int) string {
	return rows("SELECT count(*) FROM (SELECT k, g FROM $T " + operator + " SELECT id, g FROM $T)")
}

func scan(format string) func(n int) string {
	return rows("CREATE TABLE t USING " + format + " AS SELECT * FROM $T; SELECT max(k), max(s) FROM t")
}

// operators grow in rows. None has a result, or needs a step, that is larger than a multiple of its input.
var operators = []workload{
	{"write-and-scan/parquet", 200_000, scan("parquet")},
	{"write-and-scan/csv", 100_000, scan("csv")},
	{"write-and-scan/json", 100_000, scan("json")},
	{"filter", 500_000, where("k % 3 = 0 AND s LIKE '%77%'")},

	{"join/inner", 300_000, join("", "a.id = b.k")},
	{"join/strings", 100_000, join("", "a.s = b.s")},
	{"join/left", 300_000, join("LEFT", "a.id = b.k * 2")},
	{"join/right", 300_000, join("RIGHT", "a.id = b.k * 2")},
	{"join/full", 300_000, join("FULL", "a.id = b.k * 2")},
	{"join/semi", 300_000, join("SEMI", "a.g = b.g")},
	{"join/anti", 300_000, join("ANTI", "a.id = b.k * 2")},
	{"join/sort-merge", 200_000, rows("SELECT /*+ MERGE(b) */ count(*) FROM $T a JOIN $T b ON a.id = b.k")},
	{"join/cross", 500_000, rows("SELECT max(a.k + b.id) FROM $T a CROSS JOIN range(20) b")},
	{"join/range", 50_000, join("", "a.k BETWEEN b.id AND b.id + 2")},
	{"join/range-of-strings", 10_000, join("", "a.s BETWEEN b.s AND b.s || 'z'")},
	{"join/or", 10_000, join("", "a.id = b.k OR a.k = b.id + 1")},
	{"join/array-contains", 10_000, join("", "array_contains(array(b.id, b.k), a.id)")},
	{"join/lateral", 100_000, rows("SELECT max(m) FROM $T a, LATERAL (SELECT max(b.id) AS m FROM $T b WHERE b.k = a.id)")},

	{"aggregate/few-groups", 2_000_000, rows("SELECT g, sum(k), avg(id) FROM $T GROUP BY g")},
	{"aggregate/many-groups", 200_000, rows("SELECT max(n) FROM (SELECT sum(id) AS n FROM $T GROUP BY s)")},
	{"aggregate/rollup", 200_000, rows("SELECT max(n) FROM (SELECT sum(id) AS n FROM $T GROUP BY ROLLUP (g, k))")},
	{"aggregate/median", 300_000, rows("SELECT median(k) FROM $T")},
	{"aggregate/collect", 300_000, rows("SELECT size(collect_list(k)), size(collect_set(k)) FROM $T")},
	{"distinct/rows", 300_000, rows("SELECT count(*) FROM (SELECT DISTINCT k, g FROM $T)")},
	{"distinct/counts", 100_000, rows("SELECT count(DISTINCT k), count(DISTINCT s) FROM $T")},
	{"sort/numbers", 300_000, rows("SELECT id FROM $T ORDER BY k OFFSET $N - 1")},
	{"sort/strings", 100_000, rows("SELECT id FROM $T ORDER BY s OFFSET $N - 1")},
	{"top-n/ten", 2_000_000, rows("SELECT id FROM $T ORDER BY id DESC, k LIMIT 10")},
	{"top-n/a-tenth", 300_000, rows("SELECT max(id) FROM (SELECT id FROM $T ORDER BY k LIMIT int($N / 10))")},

	{"window/rank", 200_000, window("rank() OVER (PARTITION BY g ORDER BY k)")},
	{"window/lag", 200_000, window("lag(id) OVER (ORDER BY k)")},
	{"window/running-sum", 200_000, window("sum(id) OVER (ORDER BY k)")},
	{"window/wide-sliding-max", 100_000, window("max(id) OVER (ORDER BY k RANGE BETWEEN $N / 10 PRECEDING AND CURRENT ROW)")},
	{"window/shrinking-min", 100_000, window("min(id) OVER (ORDER BY k ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)")},
	{"window/running-percentile", 10_000, window("percentile(k, 0.9) OVER (ORDER BY id)")},
	{"window/running-approx-percentile", 10_000, window("percentile_approx(k, 0.9) OVER (ORDER BY id)")},

	{"generator/many-arrays", 500_000, rows("SELECT max(e) FROM $T LATERAL VIEW explode(array(id, k, g)) AS e")},
	{"generator/one-array", 500_000, rows("SELECT max(e) FROM (SELECT explode(sequence(1, $N)) AS e)")},
	{"set/union", 200_000, setOperation("UNION")},
	{"set/intersect", 200_000, setOperation("INTERSECT")},
	{"set/intersect-all", 200_000, setOperation("INTERSECT ALL")},
	{"set/except", 200_000, setOperation("EXCEPT")},
	{"set/except-all", 200_000, setOperation("EXCEPT ALL")},

	{"subquery/scalar", 200_000, where("k > (SELECT avg(b.id) FROM $T b WHERE b.k = a.id)")},
	{"subquery/in", 300_000, where("id IN (SELECT k * 2 FROM $T)")},
	{"subquery/not-in", 300_000, where("id NOT IN (SELECT k * 2 FROM $T)")},
	{"subquery/not-in-pairs", 10_000, where("(id, g) NOT IN (SELECT k, g FROM $T)")},
	{"subquery/exists-unequal", 50_000, where("EXISTS (SELECT * FROM $T b WHERE b.g = a.g AND b.k <> a.k)")},
	{"subquery/not-exists-unequal", 50_000, where("NOT EXISTS (SELECT * FROM $T b WHERE b.g = a.g AND b.k <> a.k)")},
	{"subquery/in-unequal", 50_000, where("g IN (SELECT b.g FROM $T b WHERE b.k <> a.k)")},

	{"recursion/levels", 500, rows(`WITH RECURSIVE r(i) MAX RECURSION LEVEL 1000000 AS
		(SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < $N) SELECT max(i) FROM r`)},
	{"recursion/rows", 100_000, rows(`SET spark.sql.cteRecursionRowLimit = -1; WITH RECURSIVE r(k, level) AS
		(SELECT k, 0 FROM $T UNION ALL SELECT k + 1, level + 1 FROM r WHERE level < 5) SELECT max(k) FROM r`)},
}
