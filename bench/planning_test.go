package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"

	fn "github.com/flint/flint/functions"
)

func (p *peers) plan(query string) {
	p.Helper()
	_, err := p.flint.SQL(query).Explain(p.Context(), flint.ExplainSimple)
	p.check(err)
}

// BenchmarkPlanTPCDS gives the median, over the queries, of the best time from text to a printed physical plan.
func BenchmarkPlanTPCDS(b *testing.B) {
	p := openPeers(b)
	p.inDuckDB("CALL dsdgen(sf = 0.1); EXPORT DATABASE '$DIR/ds' (FORMAT parquet)")
	paths, _ := filepath.Glob(p.expand("$DIR/ds/*.parquet"))
	for _, path := range paths {
		p.inFlint("CREATE TEMP VIEW " + strings.TrimSuffix(filepath.Base(path), ".parquet") + " AS SELECT * FROM parquet.`" + path + "`")
	}
	all := p.askDuckDB("SELECT string_agg(query, chr(1)) FROM tpcds_queries()")
	queries := strings.Split(strings.ReplaceAll(all, `"`, "`"), "\x01")
	best := slices.Repeat([]time.Duration{time.Hour}, len(queries))
	for b.Loop() {
		for i, query := range queries {
			start := time.Now()
			p.plan(query)
			best[i] = min(best[i], time.Since(start))
		}
	}
	slices.Sort(best)
	b.ReportMetric(best[len(best)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(best[len(best)-1].Seconds()*1000, "slowest-ms")
}

func repeated(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

// BenchmarkPlanLarge gives the time to plan 5,000 of something as a multiple of the time for 500.
func BenchmarkPlanLarge(b *testing.B) {
	p := openPeers(b)
	for name, frame := range map[string]func(n int) *flint.DataFrame{
		"Projections": func(n int) *flint.DataFrame {
			df := p.flint.Range(0, 10)
			for i := range n {
				df = df.Select(fn.Col("id").Add(i).As("id"))
			}
			return df
		},
		"Unions": func(n int) *flint.DataFrame {
			return p.flint.SQL(repeated(n, " UNION ALL ", func(i int) string { return fmt.Sprintf("SELECT id + %d FROM range(9) WHERE id > 1", i) }))
		},
		"InValues": func(n int) *flint.DataFrame {
			return p.flint.SQL("SELECT * FROM range(9) WHERE id IN (" + repeated(n, ", ", strconv.Itoa) + ")")
		},
	} {
		planner := func(n int) func() {
			return func() {
				_, err := frame(n).Explain(b.Context(), flint.ExplainSimple)
				p.check(err)
			}
		}
		b.Run(name, func(b *testing.B) { raceAs(b, "5000", "500", planner(5000), planner(500)) })
	}
}

// BenchmarkPlan40Joins joins a chain of tables, in which each also meets the one three before it.
func BenchmarkPlan40Joins(b *testing.B) {
	p := openPeers(b)
	query := "SELECT count(*) FROM range(100) t0 " + repeated(39, " ", func(i int) string {
		return fmt.Sprintf("JOIN range(%d) t%d ON t%[2]d.id = t%d.id %% 50 AND t%[2]d.id %% 7 = t%[4]d.id %% 7", 100+i*i*37, i+1, i, max(i-2, 0))
	})
	for b.Loop() {
		p.plan(query)
	}
}

// BenchmarkChainedWithColumn builds, plans and runs 5,000 steps, which each replace one of ten columns.
func BenchmarkChainedWithColumn(b *testing.B) {
	p := openPeers(b)
	name := func(i int) string { return "c" + strconv.Itoa(i%10) }
	for b.Loop() {
		df := p.flint.Range(0, 1000).SelectExpr(strings.Split(repeated(10, ",", func(i int) string { return "id AS " + name(i) }), ",")...)
		for i := range 5000 {
			df = df.WithColumn(name(i), fn.Col(name(i+9)).Add(1))
		}
		rows, err := flint.Collect[flint.Row](b.Context(), df)
		if p.check(err); rows[1][9] != int64(5001) {
			b.Fatalf("got %v", rows[1])
		}
	}
}
