package bench

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/flint/flint"
	"github.com/flint/flint/sqldriver"
)

type record struct {
	ID    int64
	Name  string
	Score float64
	Count int32
	Flag  bool
}

// BenchmarkValues moves 10 million structs into a table in memory, and out of it again.
func BenchmarkValues(b *testing.B) {
	p, ctx := openPeers(b, flint.MemoryLimit(4<<30)), b.Context()
	records := make([]record, 10_000_000)
	for i := range records {
		records[i] = record{int64(i), "name " + strconv.Itoa(i%100000), float64(i) / 8, int32(i % 1000), i%2 == 0}
	}
	conn, err := p.duck.Conn(ctx)
	p.check(err)
	defer func() { p.check(conn.Close()) }()
	table := p.flint.Range(0, 0).Cache()
	b.Run("In", func(b *testing.B) {
		race(b, func() {
			p.check(table.Unpersist(ctx))
			table = flint.FromSlice(p.flint, records).Cache()
			_, err := table.Count(ctx)
			p.check(err)
		}, func() {
			p.inDuckDB("CREATE OR REPLACE TABLE t (id BIGINT, name VARCHAR, score DOUBLE, count INT, flag BOOLEAN)")
			p.check(conn.Raw(func(raw any) error {
				appender, err := duckdb.NewAppenderFromConn(raw.(driver.Conn), "", "t")
				for i := 0; i < len(records) && err == nil; i++ {
					r := &records[i]
					err = appender.AppendRow(r.ID, r.Name, r.Score, r.Count, r.Flag)
				}
				return cmp.Or(err, appender.Close())
			}))
		})
	})
	b.Run("Out", func(b *testing.B) {
		var ours, theirs []record
		race(b, func() {
			ours, err = flint.Collect[record](ctx, table)
			p.check(err)
		}, func() {
			rows, err := p.duck.QueryContext(ctx, "SELECT * FROM t")
			p.check(err)
			theirs = make([]record, len(records))
			for i := 0; rows.Next(); i++ {
				if r := &theirs[i]; rows.Scan(&r.ID, &r.Name, &r.Score, &r.Count, &r.Flag) != nil {
					b.Fatal("cannot scan")
				}
			}
			p.check(rows.Close())
		})
		if !slices.Equal(ours, records) || !slices.Equal(theirs, records) {
			b.Error("the values did not come back as they went")
		}
	})
}

// BenchmarkServing has 64 clients ask, through database/sql, for one customer's orders in a Parquet file.
func BenchmarkServing(b *testing.B) {
	const clients, queriesEach, customers = 64, 20, 200_000
	p := openPeers(b)
	p.inDuckDB(`COPY (SELECT i // 10 AS customer, (hash(i) % 10000)::BIGINT AS amount, 'note ' || i AS note FROM range(2000000) t(i))
		TO '$DIR/orders.parquet'`)
	pool := sqldriver.Open(p.flint)
	defer func() { p.check(pool.Close()) }()
	query := p.expand("SELECT count(*), max(amount) FROM '$DIR/orders.parquet' WHERE customer = ? AND amount >= ?")
	var took [2]time.Duration
	var latencies [2][]time.Duration
	for b.Loop() {
		for engine, db := range []*sql.DB{pool, p.duck} {
			db.SetMaxIdleConns(clients)
			round, start := make([]time.Duration, clients*queriesEach), time.Now()
			var running sync.WaitGroup
			for own := range slices.Chunk(round, queriesEach) {
				running.Go(func() {
					for i := range own {
						var count, most int64
						asked := time.Now()
						if err := db.QueryRow(query, rand.IntN(customers), 0).Scan(&count, &most); err != nil || count != 10 {
							b.Errorf("got %d, %v", count, err)
						}
						own[i] = time.Since(asked)
					}
				})
			}
			running.Wait()
			took[engine], latencies[engine] = took[engine]+time.Since(start), append(latencies[engine], round...)
		}
	}
	for engine, name := range []string{"flint", "duckdb"} {
		all := slices.Sorted(slices.Values(latencies[engine]))
		b.ReportMetric(float64(len(all))/took[engine].Seconds(), name+"-queries/s")
		b.ReportMetric(all[len(all)*99/100].Seconds()*1000, name+"-p99-ms")
	}
}
