package limits

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

const mib = 1 << 20

// trial is some statements that make a view t, and a query over it.
type trial struct {
	Limit          int64
	Cores, Columns int
	Statements     []string
	// Shape describes the table, for people.
	Shape string
}

// table has the columns id, k, s, a, and c0 and on.
type table struct {
	rows, cellBytes, elements, columns int
	// One row in longEvery has a long cell and a long array. With hasHotKey, half of the rows have the same k.
	longEvery int
	hasHotKey bool
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func (t table) longestRow() int64 { return int64(t.cellBytes + 8*t.elements + 8*t.columns) }

// drawTable keeps a row under a sixteenth of the limit, so that one of a join is under an eighth.
func drawTable(r *rand.Rand, limit int64) table {
	for {
		t := table{
			cellBytes: pick(r, 8, 8, 300, 20_000, 1_000_000), elements: pick(r, 1, 1, 40, 4096, 100_000),
			columns: pick(r, 1, 1, 1, 30, 400, 3000), longEvery: pick(r, 1, 1, 50), hasHotKey: r.IntN(3) == 0,
		}
		averageRow := 64 + 8*t.columns + (t.cellBytes+8*t.elements)/t.longEvery
		t.rows = max(int(limit*int64(pick(r, 2, 5, 8))/4)/averageRow, 20)
		if t.longestRow() < limit/16 {
			return t
		}
	}
}

func (t table) query() string {
	key := fmt.Sprintf("id * 7919 %% %d", t.rows/3+1)
	if t.hasHotKey {
		key = fmt.Sprintf("if(id %% 2 = 0, 0, %s)", key)
	}
	// The long rows lie together, so that no average foretells them.
	isLong := fmt.Sprintf("id >= %d", t.rows-t.rows/t.longEvery)
	columns := []string{
		"id", key + " AS k",
		fmt.Sprintf("rpad(string(id * 7907 %% %d), if(%s, %d, 8), 'xyz') AS s", t.rows/2+1, isLong, t.cellBytes),
		fmt.Sprintf("sequence(id, id + if(%s, %d, 0)) AS a", isLong, t.elements-1),
	}
	for i := range t.columns {
		columns = append(columns, fmt.Sprintf("id + %d AS c%d", i, i))
	}
	return fmt.Sprintf("SELECT %s FROM range(0, %d, 1, 8)", strings.Join(columns, ", "), t.rows)
}

// queries have answers that do not depend on the order of their input.
var queries = []string{
	"SELECT * FROM t",
	"SELECT id, upper(s), reverse(a) FROM t WHERE length(repeat(s, 2)) > 4",
	"SELECT transform(a, x -> x + id), filter(a, x -> x % 2 = 0), string(a) FROM t",
	"SELECT id, rand(1) < 2, concat(s, '!') FROM t",
	"SELECT * FROM t ORDER BY s, id",
	"SELECT * FROM t ORDER BY -id LIMIT 50",
	"SELECT * FROM t ORDER BY k, id LIMIT 200000",
	"SELECT * FROM t DISTRIBUTE BY k",
	"SELECT k, count(*), max(s), min(a), sum(c0) FROM t GROUP BY k",
	"SELECT s, count(*) FROM t GROUP BY s",
	"SELECT DISTINCT * FROM t",
	"SELECT id % 100000, sort_array(collect_list(s)) FROM t WHERE id < 1000000 GROUP BY id, 1",
	"SELECT count(DISTINCT s), count(DISTINCT a), count(DISTINCT k) FROM t",
	"SELECT k % 3, median(id), percentile(c0, 0.9), count(DISTINCT s) FROM t GROUP BY 1",
	"SELECT k, s, count(*) FROM t GROUP BY ROLLUP (k, s)",
	"SELECT * FROM t x JOIN t y USING (id)",
	"SELECT /*+ MERGE(x) */ x.*, y.s FROM t x FULL JOIN t y ON x.k = y.id",
	"SELECT /*+ SHUFFLE_HASH(x) */ x.s, x.a, y.s FROM t x JOIN t y ON x.k = y.id",
	"SELECT x.id, length(upper(y.s)), size(array_distinct(y.a)) FROM range(300) x JOIN (SELECT * FROM t ORDER BY -id LIMIT 2) y",
	"SELECT x.s, x.a FROM t x JOIN (SELECT * FROM t WHERE id < 2) y ON x.id + y.id < 100000000 AND x.s <> y.s",
	"SELECT * FROM t WHERE s NOT IN (SELECT s FROM t WHERE id % 3 = 0)",
	"SELECT id FROM t WHERE (k, s) NOT IN (SELECT k, s FROM t WHERE id % 3 = 0)",
	"SELECT * FROM t x WHERE EXISTS (SELECT 1 FROM t y WHERE y.k = x.k AND y.s <> x.s)",
	"SELECT s, a FROM t EXCEPT SELECT s, a FROM t WHERE id % 2 = 0",
	"SELECT * FROM t UNION ALL SELECT * FROM t UNION ALL SELECT * FROM t",
	"SELECT count(*), sum(x), max(octet_length(s)) FROM t LATERAL VIEW explode(a) AS x",
	"SELECT *, row_number() OVER (PARTITION BY k ORDER BY id) FROM t",
	"SELECT id, lag(s) OVER w, max(s) OVER (ORDER BY id ROWS 2 PRECEDING), last(a) OVER w FROM t WINDOW w AS (ORDER BY id)",
	"SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY s, id) r FROM t) WHERE r <= 2",
	"WITH u AS (SELECT * FROM t WHERE rand(1) < 2) SELECT * FROM u UNION ALL SELECT * FROM u",
	"WITH RECURSIVE r(l, s, a) AS (SELECT 0, s, a FROM t WHERE id < 300000 UNION ALL SELECT l + 1, s, a FROM r WHERE l < 2) SELECT * FROM r",
}

func draw(seed int, folder string) trial {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	tr := trial{Limit: pick[int64](r, 32, 32, 48, 64, 128, 192) * mib, Cores: pick(r, 1, 2, 4, 16)}
	t := drawTable(r, tr.Limit)
	tr.Columns = t.columns
	source := pick(r, "a view", "a view", "parquet", "parquet", "json", "a cache")
	tr.Shape = fmt.Sprintf("%+v from %s", t, source)
	switch path := filepath.Join(folder, "t."+source); source {
	case "a view":
		tr.Statements = []string{"CREATE TEMPORARY VIEW t AS " + t.query()}
	case "a cache":
		tr.Statements = []string{"CACHE TABLE t AS " + t.query()}
	default:
		tr.Statements = []string{
			fmt.Sprintf("COPY (%s) TO '%s'", t.query(), path),
			fmt.Sprintf("CREATE TEMPORARY VIEW t AS SELECT * FROM %s.`%s`", source, path),
		}
	}
	tr.Statements = append(tr.Statements, queries[seed%len(queries)])
	return tr
}
