package bench

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/flint/flint"
)

// peers are Flint and DuckDB, in UTC. In their statements, $DIR is a folder that they share.
type peers struct {
	testing.TB
	dir   string
	flint *flint.Session
	duck  *sql.DB
}

func openPeers(t testing.TB, more ...flint.Option) *peers {
	p := &peers{TB: t, dir: filepath.ToSlash(t.TempDir())}
	var err error
	options := []flint.Option{flint.Warehouse(p.dir), flint.MemoryLimit(1 << 30), flint.Conf("spark.sql.session.timeZone", "UTC")}
	p.flint, err = flint.Open(append(options, more...)...)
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

func race(b *testing.B, ours, theirs func()) { raceAs(b, "flint", "duckdb", ours, theirs) }

// raceAs reports the best times of two functions, which take turns, and their ratio.
func raceAs(b *testing.B, ourName, theirName string, ours, theirs func()) {
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, run := range []func(){ours, theirs} {
			start := time.Now()
			run()
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best[0].Seconds(), ourName+"-s")
	b.ReportMetric(best[1].Seconds(), theirName+"-s")
	b.ReportMetric(best[0].Seconds()/best[1].Seconds(), "ratio")
}
