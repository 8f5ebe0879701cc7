package e2e

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

// The engine takes some ways only with more rows than the SQL tests have. Here plain Go works out the answers.

type reading struct {
	ID    int64    `parquet:"id"`
	Day   *int32   `parquet:"day"`
	Place *string  `parquet:"place,dict"`
	Note  string   `parquet:"note,plain"`
	Level *float64 `parquet:"level"`
}

func orNull[T any](r *rand.Rand, value T) *T {
	if r.IntN(9) == 0 {
		return nil
	}
	return &value
}

func drawReadings(n int) []reading {
	r, rows := rand.New(rand.NewPCG(1, 0)), make([]reading, n)
	for i := range rows {
		rows[i] = reading{
			int64(i), orNull(r, int32(i/100-400+r.IntN(30))), orNull(r, fmt.Sprint("a place called ", r.IntN(40))),
			fmt.Sprint("a note that starts as all the others do, and is long enough to fill a page ", r.IntN(n)), orNull(r, float64(r.IntN(4000)-2000)/4),
		}
	}
	rows[n/3].Level = new(math.NaN())
	return rows
}

// openReadings returns a session with more cores than the file has row groups, and a view of it.
func openReadings(t *testing.T, rows []reading, groupRows int64, pageBytes int, options ...flint.Option) *flint.Session {
	path := filepath.Join(t.TempDir(), "readings.parquet")
	err := parquet.WriteFile(path, rows, parquet.MaxRowsPerRowGroup(groupRows), parquet.PageBufferSize(pageBytes), parquet.Compression(&parquet.Snappy))
	if err != nil {
		t.Fatal(err)
	}
	s := open(t, append([]flint.Option{flint.Cores(5)}, options...)...)
	mustExec(t, s, "CREATE TEMPORARY VIEW readings AS FROM parquet.`"+filepath.ToSlash(path)+"` SELECT *")
	return s
}

func TestRowGroupsInParts(t *testing.T) {
	rows := drawReadings(70_000)
	rows[len(rows)/3].Level = nil
	wanted := slices.DeleteFunc(slices.Clone(rows), func(r reading) bool { return r.Level == nil || *r.Level < 400 })
	describe := func(rows []reading) (text []string) {
		for _, r := range rows {
			text = append(text, fmt.Sprint(r.ID, *cmp.Or(r.Day, new(int32(-999))), *cmp.Or(r.Place, new("")), r.Note, *cmp.Or(r.Level, new(0.1))))
		}
		return text
	}
	for name, s := range map[string]*flint.Session{
		"one page": openReadings(t, rows, 1e6, 1<<26), "many pages": openReadings(t, rows, 1e6, 1<<14),
		"no room to share": openReadings(t, rows, 1e6, 1<<26, flint.MemoryLimit(32<<20)),
	} {
		wantRows(t, s.SQL("SELECT count(*) FROM (SELECT *, monotonically_increasing_id() AS n FROM readings) WHERE n = id AND note <> ''"), "[[70000]]")
		for query, want := range map[string][]reading{"FROM readings SELECT *": rows, "SELECT * FROM readings WHERE level >= 400": wanted} {
			if got := must(flint.Collect[reading](t.Context(), s.SQL(query)))(t); !slices.Equal(describe(got), describe(want)) {
				t.Errorf("%s: %s gave other rows than were written", name, query)
			}
		}
		wantRows(t, s.SQL("SELECT id FROM readings WHERE note <> '' LIMIT 2"), "[[0] [1]]")
	}
}

// nullable compares as SQL does, with NaN above all numbers.
func nullable[T cmp.Ordered](a, b *T, descending, nullsFirst bool) int {
	sign := map[bool]int{true: -1, false: 1}
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return sign[nullsFirst]
	case b == nil:
		return -sign[nullsFirst]
	case fmt.Sprint(*a) == "NaN" || fmt.Sprint(*b) == "NaN":
		return -cmp.Compare(*a, *b) * sign[descending]
	}
	return cmp.Compare(*a, *b) * sign[descending]
}

func TestTopRowsSkipWhatCannotWin(t *testing.T) {
	rows := drawReadings(12_000)
	s := openReadings(t, rows, 1500, 1<<12, flint.Conf("flint.batch.rows", "500"))
	for column, compare := range map[string]func(a, b reading, descending, nullsFirst bool) int{
		"id":    func(a, b reading, d, n bool) int { return nullable(&a.ID, &b.ID, d, n) },
		"day":   func(a, b reading, d, n bool) int { return nullable(a.Day, b.Day, d, n) },
		"note":  func(a, b reading, d, n bool) int { return nullable(&a.Note, &b.Note, d, n) },
		"level": func(a, b reading, d, n bool) int { return nullable(a.Level, b.Level, d, n) },
	} {
		for _, order := range []string{"ASC NULLS FIRST", "ASC NULLS LAST", "DESC NULLS FIRST", "DESC NULLS LAST"} {
			sorted := slices.DeleteFunc(slices.Clone(rows), func(r reading) bool { return r.Place == nil && r.ID != 4000 })
			slices.SortFunc(sorted, func(a, b reading) int {
				return cmp.Or(compare(a, b, order[0] == 'D', strings.HasSuffix(order, "FIRST")), cmp.Compare(b.ID, a.ID))
			})
			var want [][]int64
			for _, r := range sorted[:30] {
				want = append(want, []int64{r.ID})
			}
			wantRows(t, s.SQL(fmt.Sprintf("SELECT id FROM readings WHERE place IS NOT NULL OR id = 4000 ORDER BY %s %s, id DESC LIMIT 30", column, order)), fmt.Sprint(want))
		}
	}
}

func TestFunctionsOfManyDates(t *testing.T) {
	rows := drawReadings(60_000)
	var sum, sundays, last int
	for _, r := range rows {
		if r.Day != nil {
			date := time.Unix(int64(*r.Day)*86400, 0).UTC()
			sum, last = sum+(date.Year()*100+int(date.Month()))*int(r.ID%7), max(last, date.YearDay())
			if date.Weekday() == time.Sunday {
				sundays++
			}
		}
	}
	// The exchange keeps the optimizer from moving the functions to the integers.
	dates := flint.FromSlice(open(t), rows).SelectExpr("id", "date_from_unix_date(day) AS d").Repartition(2)
	wantRows(t, dates.SelectExpr("sum((year(d) * 100 + month(d)) * (id % 7))", "count(*) FILTER (WHERE dayofweek(d) = 1)", "max(int(date_format(d, 'D')))"),
		fmt.Sprintf("[[%d %d %d]]", sum, sundays, last))
}

func TestWindowsOverWholePartitions(t *testing.T) {
	const n, text = 600_000, `SELECT sum(size), sum(most - id), sum(rest) FROM (SELECT id, count(*) OVER w AS size, max(id) OVER w AS most,
		count(*) FILTER (WHERE id < 7) OVER () AS rest FROM range(600000) WINDOW w AS (PARTITION BY nullif(id % 3, 0)))`
	s := open(t, flint.Conf("flint.optimizer.validate", "true"))
	wantRows(t, s.SQL(text), fmt.Sprintf("[[%d %d %d]]", n*(n/3), 3*3*(n/3)*(n/3-1)/2, 7*n))
	if plan := fmt.Sprint(must(flint.Collect[flint.Row](t.Context(), s.SQL("EXPLAIN "+text)))(t)); !strings.Contains(plan, "Join") {
		t.Errorf("no window became a join:\n%s", plan)
	}
}

func TestClusteredGroupsAndLargePercentiles(t *testing.T) {
	s := open(t, flint.Cores(1))
	wantRows(t, s.SQL("SELECT count(*), min(n), max(n), sum(k) FROM (SELECT id DIV 3 AS k, count(*) AS n FROM range(0, 300000, 1, 2) GROUP BY 1)"),
		"[[100000 3 3 4999950000]]")
	// 7919 is prime to 20001, so the values are 0 to 20000, shuffled.
	wantRows(t, s.SQL(`SELECT median(v), percentile(double(v), 0.25), percentile(v DIV 10000, 0.75), percentile_disc(0.001) WITHIN GROUP (ORDER BY v DESC)
		FROM (SELECT id * 7919 % 20001 AS v FROM range(0, 20001, 1, 3))`), "[[10000 5000 1 19980]]")
}

type span struct {
	ID, Kind  int64
	Low, High *int64
}

func TestJoinsOnInequalities(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var sides [2][]span
	for i := range 270 {
		low := r.Int64N(200) - 100
		sides[min(i%3, 1)] = append(sides[min(i%3, 1)], span{int64(i), r.Int64N(2), orNull(r, low), orNull(r, low+r.Int64N(1<<r.IntN(6)))})
	}
	less := func(a, b *int64, slack int64) bool { return a != nil && b != nil && *a < *b+slack }
	conditions := map[string]func(a, b span) bool{
		"a.low BETWEEN b.low AND b.high":                         func(a, b span) bool { return less(b.Low, a.Low, 1) && less(a.Low, b.High, 1) },
		"a.low < b.high AND b.low < a.high AND a.kind = b.kind":  func(a, b span) bool { return less(a.Low, b.High, 0) && less(b.Low, a.High, 0) && a.Kind == b.Kind },
		"double(b.low) > a.high + 150 AND (a.id + b.id) % 4 = 0": func(a, b span) bool { return less(a.High, b.Low, -150) && (a.ID+b.ID)%4 == 0 },
		"string(a.low + 200) >= string(b.high + 300)":            func(a, b span) bool { return less(b.High, a.Low, -99) },
	}
	for _, config := range sqltest.Configs {
		s := config.Open(t)
		for i, name := range []string{"a", "b"} {
			if err := flint.FromSlice(s, sides[i]).CreateTempView(t.Context(), name); err != nil {
				t.Fatal(err)
			}
		}
		for condition, holds := range conditions {
			var pairs, checksum int64
			matched := [2]map[int64]bool{{}, {}}
			for _, a := range sides[0] {
				for _, b := range sides[1] {
					if holds(a, b) {
						pairs, checksum, matched[0][a.ID], matched[1][b.ID] = pairs+1, checksum+a.ID*b.ID, true, true
					}
				}
			}
			for _, hint := range []string{"", "/*+ BROADCAST(a) */", "/*+ BROADCAST(b) */"} {
				wantRows(t, s.SQL("SELECT "+hint+" count(a.id + b.id), sum(a.id * b.id), count(*) FROM a FULL JOIN b ON "+condition),
					fmt.Sprintf("[[%d %d %d]]", pairs, checksum, int(pairs)+270-len(matched[0])-len(matched[1])))
				wantRows(t, s.SQL("SELECT "+hint+" count(*) FROM a SEMI JOIN b ON "+condition), fmt.Sprintf("[[%d]]", len(matched[0])))
			}
		}
	}
}

// A side of an inequality may fail for a row that the terms before it never let through.
func TestInequalityIsComputedOnlyWhereReached(t *testing.T) {
	wantRows(t, open(t).SQL("SELECT count(*) FROM range(50) a FULL JOIN range(50) b ON a.id * b.id > 0 AND 100 DIV a.id < 100 DIV b.id WHERE a.id = 2"), "[[1]]")
	wantRows(t, open(t).SQL("SELECT count(a.id + b.id) FROM range(50) a FULL JOIN range(50) b ON a.id < b.id AND 100 DIV b.id > a.id * 99"), "[[49]]")
}

// Batches of a quarter of the size are four times as many, which must bring no more allocations.
func TestNothingIsAllocatedForEachBatch(t *testing.T) {
	const n, small, large = 64_000, 32, 128
	s := openReadings(t, drawReadings(n), 1e6, 1<<26, flint.Cores(1)) // with more, the number of tasks varies
	for _, query := range []string{
		"SELECT sum(level), max(note), count(day) FROM readings WHERE place LIKE '%1' OR level > 3",
		"SELECT place, day % 5, avg(level), min(id), sum(CASE WHEN id % 2 = 0 THEN id * 1.5 ELSE 0 END) FROM readings GROUP BY 1, 2",
		"SELECT count(*), sum(a.level) FROM readings a LEFT JOIN readings b ON a.note = b.note AND a.id < b.id",
		"SELECT count(DISTINCT note), max(length(upper(note) || place)), max(year(date_from_unix_date(day))) FROM readings",
		"SELECT id FROM readings ORDER BY note DESC, level LIMIT 5",
		"SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY place ORDER BY level) AS r FROM readings)",
	} {
		allocations := func(batchRows int) float64 {
			mustExec(t, s, fmt.Sprint("SET flint.batch.rows = ", batchRows))
			return testing.AllocsPerRun(1, func() { must(flint.Collect[flint.Row](t.Context(), s.SQL(query)))(t) })
		}
		if each := (allocations(small) - allocations(large)) / (n/small - n/large); each > 0.5 {
			t.Errorf("%.1f allocations for each batch of %s", each, query)
		}
	}
}

func TestCollectedRowsKeepTheirOrderAcrossPartitions(t *testing.T) {
	s := open(t, flint.Cores(4))
	wantRows(t, s.SQL(`SELECT count_if(ids = sequence(k, 399999, 1000)) FROM (
		SELECT id % 1000 AS k, collect_list(id) AS ids FROM range(0, 400000, 1, 40) GROUP BY k)`), "[[1000]]")
}

func TestExtremesAreTheEndsOfTheSortedValues(t *testing.T) {
	s := open(t)
	for _, value := range []string{
		"n % 2 = 0", "tinyint(n % 100)", "n * 1e16BD", "n * 0.5BD * 1e-19BD", "concat('same prefix, and ', n)",
		"struct(nullif(n % 5, 2), n)", "struct(n * 1e17BD, id)", "struct(if(n % 9 = 0, double('nan'), n / 3), id)",
	} {
		wantRows(t, s.SQL(`SELECT count_if(least = sorted[0] AND most = element_at(sorted, -1)) FROM (
			SELECT sort_array(collect_list(x)) AS sorted, min(x) AS least, max(x) AS most
			FROM (SELECT id % 40 AS k, if(id % 7 = 0, NULL, `+value+`) AS x FROM (SELECT id, hash(id) % 2000 AS n FROM range(20000)))
			GROUP BY k)`), "[[40]]")
	}
}
