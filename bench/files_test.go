package bench

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/flint/flint"
)

var lineitemScale = flag.Float64("lineitem-scale", 1, "the TPC-H scale factor of BenchmarkFiles")

// peers are Flint and DuckDB, in UTC. In their statements, $DIR is a folder that they share.
type peers struct {
	testing.TB
	dir   string
	flint *flint.Session
	duck  *sql.DB
}

func openPeers(t testing.TB) *peers {
	p := &peers{TB: t, dir: filepath.ToSlash(t.TempDir())}
	var err error
	p.flint, err = flint.Open(flint.Warehouse(p.dir), flint.MemoryLimit(1<<30), flint.Conf("spark.sql.session.timeZone", "UTC"))
	p.check(err)
	p.duck, err = sql.Open("duckdb", "")
	p.check(err)
	t.Cleanup(func() {
		p.check(p.flint.Close())
		p.check(p.duck.Close())
	})
	return p
}

func (p *peers) check(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *peers) expand(text string) string { return strings.ReplaceAll(text, "$DIR", p.dir) }

func (p *peers) inFlint(text string) {
	p.Helper()
	_, err := p.flint.Exec(p.Context(), p.expand(text))
	p.check(err)
}

func (p *peers) inDuckDB(text string) {
	p.Helper()
	_, err := p.duck.ExecContext(p.Context(), p.expand(text))
	p.check(err)
}

// askFlint returns the one value of a query, as text.
func (p *peers) askFlint(query string) string {
	p.Helper()
	var out bytes.Buffer
	var result struct{ Rows [][]string }
	p.check(p.flint.SQL(p.expand(query)).Print(p.Context(), &out, flint.PrintOptions{Format: "json-strings"}))
	p.check(json.Unmarshal(out.Bytes(), &result))
	return result.Rows[0][0]
}

func (p *peers) askDuckDB(query string) (value string) {
	p.Helper()
	p.check(p.duck.QueryRowContext(p.Context(), p.expand("SELECT ("+query+")::VARCHAR")).Scan(&value))
	return value
}

// everyColumn reads all of lineitem, and has an answer that is exact, and the same in both engines.
const everyColumn = `SELECT concat_ws(' ', count(*), sum(l_orderkey + l_partkey + l_suppkey + l_linenumber),
	round(max(l_quantity + l_extendedprice + l_discount + l_tax) * 100)::BIGINT, max(l_returnflag), max(l_linestatus), max(l_shipdate),
	max(l_commitdate), max(l_receiptdate), max(l_shipinstruct), max(l_shipmode), max(l_comment)) FROM `

// BenchmarkFiles gives Flint's time as a share of DuckDB's, from the best of runs that take turns. Reading includes
// finding the dialect and the types, and writing includes reading the Parquet. Only Flint syncs what it writes.
func BenchmarkFiles(b *testing.B) {
	p := openPeers(b)
	p.inDuckDB(fmt.Sprintf("CALL dbgen(sf = %g)", *lineitemScale))
	for _, format := range []string{"parquet", "csv", "jsonl"} {
		p.inDuckDB("COPY lineitem TO '$DIR/lineitem." + format + "'")
	}
	p.inDuckDB("COPY (SELECT *, rowid % 10000 AS part FROM lineitem LIMIT 100000) TO '$DIR/small' (FORMAT parquet, PARTITION_BY part)")
	p.inDuckDB("DROP TABLE lineitem")
	want := p.askDuckDB(everyColumn + "'$DIR/lineitem.parquet'")

	for _, c := range []struct{ name, file string }{
		{"ReadCSV", "lineitem.csv"}, {"ReadJSONLines", "lineitem.jsonl"}, {"Read10000Files", "small/*/*.parquet"},
	} {
		b.Run(c.name, func(b *testing.B) {
			query := everyColumn + "'$DIR/" + c.file + "'"
			var ours, theirs string
			race(b, func() {
				_ = os.Chtimes(filepath.Join(p.dir, c.file), time.Now(), time.Now()) // Flint would remember the types
				ours = p.askFlint(query)
			}, func() { theirs = p.askDuckDB(query) })
			if ours != theirs {
				b.Errorf("Flint read %q, and DuckDB %q", ours, theirs)
			}
		})
	}
	for _, c := range []struct{ name, file string }{{"WriteParquet", "out.parquet"}, {"WriteCSV", "out.csv"}} {
		b.Run(c.name, func(b *testing.B) {
			const copyTo = "COPY (SELECT * FROM '$DIR/lineitem.parquet') TO '$DIR/"
			race(b, func() { p.inFlint(copyTo + "flint-" + c.file + "'") }, func() { p.inDuckDB(copyTo + c.file + "'") })
			if got := p.askDuckDB(everyColumn + "'$DIR/flint-" + c.file + "'"); got != want {
				b.Errorf("Flint wrote %q, want %q", got, want)
			}
		})
	}
}

func race(b *testing.B, ours, theirs func()) {
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, run := range []func(){ours, theirs} {
			start := time.Now()
			run()
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best[0].Seconds(), "flint-s")
	b.ReportMetric(best[1].Seconds(), "duckdb-s")
	b.ReportMetric(best[0].Seconds()/best[1].Seconds(), "ratio")
}
