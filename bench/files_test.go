package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

var lineitemScale = flag.Float64("lineitem-scale", 1, "the TPC-H scale factor of BenchmarkFiles")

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
