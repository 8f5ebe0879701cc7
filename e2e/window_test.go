package e2e

import (
	"strings"
	"testing"

	"github.com/flint/flint"
)

// Partitions that are short, long or on disk are computed in three different ways, which must agree. The first is the
// one that the SQL tests compare with Spark.
func TestLongWindowPartitions(t *testing.T) {
	var calls []string
	for _, f := range []string{"row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()", "ntile(7)", "ntile(5000)"} {
		calls = append(calls, f+" OVER (PARTITION BY p ORDER BY k"+map[bool]string{true: ", id"}[f[1] == 'o' || f[1] == 't']+")")
	}
	for _, nulls := range []string{"", " IGNORE NULLS"} {
		for _, f := range []string{"lag(v)", "lead(v, 40, -1)", "lag(s, -3)", "lead(v, 0)"} {
			calls = append(calls, f+nulls+" OVER (PARTITION BY p ORDER BY id)")
		}
	}
	for _, frame := range []string{
		"", "ORDER BY k", "ORDER BY id ROWS UNBOUNDED PRECEDING", "ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 30 PRECEDING",
		"ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING", "ORDER BY id ROWS BETWEEN 100 PRECEDING AND 60 FOLLOWING",
		"ORDER BY id ROWS BETWEEN 9 FOLLOWING AND UNBOUNDED FOLLOWING", "ORDER BY k DESC RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING",
		"ORDER BY k RANGE BETWEEN CURRENT ROW AND 2 FOLLOWING",
	} {
		functions := []string{"sum(v)", "avg(v / 4)", "count(v)", "max(s)", "sum(v * 1.5) FILTER (WHERE id % 3 = 0)"}
		if strings.Contains(frame, "BY id") {
			functions = append(functions, "nth_value(v, 3)", "nth_value(s, 2) IGNORE NULLS", "first(s)", "last(v) IGNORE NULLS")
		}
		for _, f := range functions {
			calls = append(calls, f+" OVER (PARTITION BY p "+frame+")")
		}
	}
	results := func(rows int, options ...flint.Option) []flint.Row {
		query := "SELECT " + strings.Join(calls, ", ") + ` FROM (
			SELECT id, if(id < 700, sign(id - 3), id + 2) AS p, nullif(pmod(hash(id), 23), 0) AS k, nullif(pmod(hash(id, 1), 5), 0) AS v,
				if(id % 4 = 0, NULL, repeat(string(hash(id)), 2)) AS s FROM range(?)) ORDER BY id LIMIT 700`
		options = append(options, flint.Conf("spark.sql.shuffle.partitions", "1"))
		return must(flint.Collect[flint.Row](t.Context(), open(t, options...).SQL(query, rows)))(t)
	}
	want := results(800) // a hundred more partitions make them short on average
	for way, got := range map[string][]flint.Row{
		"long":    results(700, flint.Conf("flint.batch.rows", "300")),
		"on disk": results(700, flint.Conf("flint.spill.threshold", "0"), flint.Conf("flint.batch.rows", "16")),
	} {
		for i, call := range calls {
			for row := range want {
				if got[row][i] != want[row][i] {
					t.Errorf("%s: %s is %v in row %d, want %v", way, call, got[row][i], row, want[row][i])
					break
				}
			}
		}
	}
}

func TestSlidingSumsAreThoseOfTheirRows(t *testing.T) {
	// Whole numbers are summed by differences, up to the row where a fraction or a huge value ends that.
	for _, value := range []string{"id % 13 - 6", "double(id % 13)", "if(id = 9000, 0.5D, id)", "if(id = 9000, 100000000000000000L, id)"} {
		wantRows(t, open(t).SQL(`SELECT count_if(NOT total <=> aggregate(seen, nullif(x, x), (sum, v) -> coalesce(sum + v, v))) FROM (
			SELECT x, sum(x) OVER w AS total, collect_list(x) OVER w AS seen
			FROM (SELECT id, if(id % 7 < 3, NULL, `+value+`) AS x FROM range(12000))
			WINDOW w AS (PARTITION BY id div 5000 ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 4 FOLLOWING))`), "[[0]]")
	}
}
