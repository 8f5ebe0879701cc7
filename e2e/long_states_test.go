package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
)

// Results do not depend on where their rows come in the input, so any two ways to compute them agree.
var longStateCalls = []string{
	"median(v)", "percentile(v, array(0, 0.3, 1), id % 3)", "percentile_approx(v, 0.7)", "mode(v)", "mode(s)", "mode(v, true)",
	"mode() WITHIN GROUP (ORDER BY v DESC)", "percentile_disc(0.2) WITHIN GROUP (ORDER BY v DESC)",
	"percentile_cont(0.2) WITHIN GROUP (ORDER BY v)", "median(v) FILTER (WHERE id % 5 = 0)", "max(s)", "min_by(s, id)",
	"approx_count_distinct(v)", "collect_list(v)", "collect_set(s)",
}

const longStateRows = `(SELECT id, if(id < 400, 0, id % 9) AS g, nullif(pmod(hash(id), 97), 0) AS v,
	repeat(string(nullif(pmod(hash(id, 1), 61), 0)), 70) AS s FROM range(600))`

// selectList returns the calls with a suffix, and with their collections sorted.
func selectList(calls []string, suffix string) string {
	var list []string
	for _, call := range calls {
		if strings.HasPrefix(call, "collect") {
			list = append(list, "array_sort("+call+suffix+")")
		} else {
			list = append(list, call+suffix)
		}
	}
	return strings.Join(list, ", ")
}

func wantSameCells(t *testing.T, calls []string, got, want []flint.Row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i, call := range calls {
		for row := range want {
			if g, w := fmt.Sprint(got[row][i]), fmt.Sprint(want[row][i]); g != w {
				t.Errorf("%s in row %d: got %.80s, want %.80s", call, row, g, w)
				break
			}
		}
	}
}

func alwaysSpilling(t *testing.T) *flint.Session {
	return open(t, flint.Conf("flint.spill.threshold", "0"), flint.Conf("flint.batch.rows", "16"), flint.Conf("spark.sql.shuffle.partitions", "2"))
}

func TestSpilledStates(t *testing.T) {
	distinct := append([]string{"count(DISTINCT v)", "sum(DISTINCT id)", "collect_list(DISTINCT s)"}, longStateCalls...)
	for _, calls := range [][]string{longStateCalls, distinct} {
		for _, grouping := range []string{"", " GROUP BY g ORDER BY g", " GROUP BY id % 100 ORDER BY id % 100"} {
			query := "SELECT " + selectList(calls, "") + " FROM " + longStateRows + grouping
			want := must(flint.Collect[flint.Row](t.Context(), open(t).SQL(query)))(t)
			got := must(flint.Collect[flint.Row](t.Context(), alwaysSpilling(t).SQL(query)))(t)
			wantSameCells(t, calls, got, want)
		}
	}
}

// Each frame is also made a group, by a join.
func TestLongStatesOverFrames(t *testing.T) {
	for frame, condition := range map[string]string{
		"":            "true",
		"ORDER BY id": "id <= own",
		"ORDER BY id RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING":         "id BETWEEN own - 2 AND own + 1",
		"ORDER BY id RANGE BETWEEN 70 PRECEDING AND 9 FOLLOWING":        "id BETWEEN own - 70 AND own + 9",
		"ORDER BY id RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING": "id >= own",
	} {
		calls := longStateCalls
		if frame != "" { // Spark allows these no ORDER BY
			calls = slices.DeleteFunc(slices.Clone(calls), func(call string) bool {
				return strings.HasPrefix(call, "median") || strings.HasPrefix(call, "percentile_") && strings.Contains(call, "WITHIN")
			})
		}
		grouped := "SELECT " + selectList(calls, "") + " FROM " + longStateRows + " JOIN (SELECT id AS own, g FROM " + longStateRows +
			") USING (g) WHERE " + condition + " GROUP BY own ORDER BY own"
		want := must(flint.Collect[flint.Row](t.Context(), open(t).SQL(grouped)))(t)
		query := "SELECT " + selectList(calls, " OVER (PARTITION BY g "+frame+")") + " FROM " + longStateRows + " ORDER BY id"
		t.Run(frame, func(t *testing.T) {
			for _, session := range []*flint.Session{open(t), alwaysSpilling(t)} {
				wantSameCells(t, calls, must(flint.Collect[flint.Row](t.Context(), session.SQL(query)))(t), want)
			}
		})
	}
}

func TestLongStatesWithinLimit(t *testing.T) {
	const long = "(SELECT id, rpad(lpad(string(id), 6, '0'), 20000, 'x') AS s FROM range(3000))"
	for query, want := range map[string]string{
		"SELECT median(id) FROM range(1500000)":                                                                 "749999.5",
		"SELECT max(length(repeat(string(id), 20000))) FROM range(3000)":                                        "80000",
		"SELECT left(max(s), 6) FROM " + long:                                                                   "002999",
		"SELECT sum(size(l)) FROM (SELECT collect_list(s) AS l FROM " + long + " GROUP BY id % 100)":            "3000",
		"SELECT count(DISTINCT s) + count(DISTINCT id) FROM " + long + " GROUP BY id < 0":                       "6000",
		"SELECT sum(size(l)) FROM (SELECT collect_set(id) OVER (PARTITION BY id % 2) AS l FROM range(8000))":    "32000000",
		"SELECT sum(size(l)) FROM (SELECT collect_list(id) OVER (ORDER BY id) AS l FROM range(4000))":           "8002000",
		"SELECT sum(length(m)) FROM (SELECT max(s) OVER (ORDER BY id ROWS 9 PRECEDING) AS m FROM " + long + ")": "60000000",
	} {
		session := open(t, flint.MemoryLimit(32<<20), flint.Cores(2))
		rows, err := flint.Collect[flint.Row](t.Context(), session.SQL(query))
		if err != nil || fmt.Sprint(rows[0][0]) != want {
			t.Errorf("%s: got %v, %v; want %s", query, rows, err, want)
		}
	}
}
