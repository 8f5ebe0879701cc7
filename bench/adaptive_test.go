package bench

import (
	"strconv"
	"testing"
)

// BenchmarkAdaptive gives the time with adaptive execution off as a multiple of the time with it on.
func BenchmarkAdaptive(b *testing.B) {
	p := openPeers(b)
	p.inFlint("INSERT OVERWRITE DIRECTORY '$DIR/facts' USING parquet " +
		"SELECT id, if(id % 10 < 9, 0, id % 100000) AS hot, id % 97 AS v FROM range(8000000)")
	p.inFlint("INSERT OVERWRITE DIRECTORY '$DIR/keys' USING parquet SELECT id AS k, id % 1000 AS a, id % 1000 AS b FROM range(4000000)")
	p.inFlint("CREATE TEMP VIEW facts USING parquet OPTIONS (path '$DIR/facts')")
	p.inFlint("CREATE TEMP VIEW keys USING parquet OPTIONS (path '$DIR/keys')")
	for _, c := range []struct{ name, setting, query string }{
		{"MisestimatedFilter", "spark.sql.autoBroadcastJoinThreshold=1MB",
			"SELECT sum(hash(id, a)) FROM facts JOIN keys ON v = k WHERE a + b + k < 300"},
		{"OneHotKey", "spark.sql.autoBroadcastJoinThreshold=-1",
			"SELECT sum(hash(v, a)) FROM facts JOIN (SELECT * FROM keys WHERE k < 100000) ON hot = k"},
		{"TinyPartitions", "spark.sql.shuffle.partitions=2000",
			"SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY c, g % 5000) AS n FROM " +
				"(SELECT pmod(hash(id), 20000) AS g, count(*) AS c FROM range(0, 40000, 1, 2) GROUP BY g))"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p.inFlint("RESET")
			p.inFlint("SET " + c.setting)
			var answers [2]string
			run := func(i int) func() {
				return func() {
					p.inFlint("SET spark.sql.adaptive.enabled=" + strconv.FormatBool(i == 1))
					answers[i] = p.askFlint(c.query)
				}
			}
			if raceAs(b, "off", "on", run(0), run(1)); answers[0] != answers[1] {
				b.Errorf("the answers differ: %v", answers)
			}
		})
	}
}
