package cluster

import (
	"context"
	"iter"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
)

func TestSQL(t *testing.T) {
	for _, config := range sqltest.Configs {
		t.Run(config.Name, func(t *testing.T) { sqltest.RunFolder(t, "../testdata/sql", config, Master("local-cluster[2,1]")) })
	}
}

// The SQL tests have too few rows for several tasks. The answers here are sums that can be worked out by hand.
func TestStagesOfManyTasks(t *testing.T) {
	for name, settings := range map[string][]string{
		"default": nil,
		"on disk": {"flint.spill.threshold=0", "spark.shuffle.compress=true", "spark.sql.autoBroadcastJoinThreshold=-1"},
		"skewed": {
			"spark.sql.autoBroadcastJoinThreshold=-1", "spark.sql.adaptive.advisoryPartitionSizeInBytes=50k",
			"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=100k",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, "local-cluster[2,2]", settings...)
			must(s.Exec(t.Context(), "CREATE TEMP VIEW big AS FROM range(0, 100000, 1, 10)"))(t)
			for query, want := range map[string]string{
				// A table whose own rows come out last.
				"SELECT /*+ BROADCAST(s) */ count(*), count(big.id) FROM range(99990, 100005) s LEFT JOIN big USING (id)":    "15 10",
				"SELECT count(*), count(s.id), count(big.id) FROM range(-2, 2) s FULL JOIN big ON big.id < s.id":             "100003 4 100000",
				"SELECT count(*), sum(b.id) FROM big a JOIN big b ON if(a.id < 90000, 7, a.id) = b.id":                       "100000 950625000",
				"SELECT count(*), max(id) FROM (FROM big LIMIT 25000)":                                                       "25000 24999",
				"SELECT id FROM big LIMIT 1 OFFSET 77777":                                                                    "77777",
				"SELECT first(id), last(id), count(DISTINCT id % 999) FROM big":                                              "0 99999 999",
				"WITH r AS (SELECT id, rand() AS x FROM big) SELECT count_if(a.x = b.x) FROM r a JOIN r b USING (id)":        "100000",
				"SELECT count(DISTINCT spark_partition_id_) FROM (SELECT spark_partition_id() spark_partition_id_ FROM big)": "10",
			} {
				if got := s.one(query); got != want {
					t.Errorf("%s: got %s, want %s", query, got, want)
				}
			}
			next := int64(99_999)
			for id, err := range flint.Rows[int64](t.Context(), s.SQL("SELECT id * 7919 % 100000 AS n FROM big ORDER BY n DESC")) {
				equal(t, must(id, err)(t), next)
				next--
			}
			equal(t, next, -1)
			equal(t, must(s.Exec(t.Context(), "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, id % 3 AS p FROM big"))(t).Rows, 100_000)
			equal(t, s.one("SELECT count(*), sum(t.id) FROM t JOIN range(1, 2) r ON p = r.id"), "33333 1666616667")
		})
	}
}

func TestWhatOnlyTheDriverCanReadIsSent(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	numbers := make([]int64, 200_000) // too many for one message
	for i := range numbers {
		numbers[i] = int64(i)
	}
	var three iter.Seq2[int64, error] = func(yield func(int64, error) bool) { yield(3, nil) }
	equal(t, flint.FromSlice(s.Session, numbers).CreateTempView(t.Context(), "numbers"), nil)
	equal(t, flint.FromSeq(s.Session, three).CreateTempView(t.Context(), "three"), nil)
	equal(t, s.Read().FS(fstest.MapFS{"a.json": {Data: []byte(`{"n": 4}`)}}).JSON("a.json").CreateTempView(t.Context(), "four"), nil)
	must(s.Exec(t.Context(), "CACHE TABLE five AS SELECT 5 AS m"))(t)
	equal(t, s.one("SELECT sum(numbers.value), max(three.value * n * m) FROM numbers, three, four, five"), "19999900000 60")
}

func TestALocalReadFetchesNothingAndABroadcastCrossesOnce(t *testing.T) {
	s := open(t, "local-cluster[2,1]", "spark.locality.wait=1min", "spark.sql.autoBroadcastJoinThreshold=-1",
		"spark.sql.adaptive.autoBroadcastJoinThreshold=1m")
	// The one side is shuffled before the other turns out to be small.
	plan := s.one(`EXPLAIN ANALYZE SELECT count(*) FROM range(0, 400000, 1, 8) a
		JOIN (SELECT id FROM range(0, 4000000, 1, 1) WHERE hash(id) % 1000 < 2 AND hash(id) % 1000 > 0) b ON a.id = b.id`)
	// Two slots make four tasks, and each output of those is read where it lies.
	for _, pattern := range []string{`AQEShuffleRead local.* read 3\.\d MiB locally and 0 B remotely`, `tasks: 4 PROCESS_LOCAL\b`} {
		if !regexp.MustCompile(pattern).MatchString(plan) {
			t.Errorf("no %s in\n%s", pattern, plan)
		}
	}
	// Two stages on each executor need the 800 kB of c, which one of the executors has.
	plan = s.one(`EXPLAIN ANALYZE WITH c AS (SELECT id + CAST(rand() AS INT) AS id FROM range(0, 100000, 1, 1))
		SELECT /*+ BROADCAST(c) */ count(*) FROM (SELECT /*+ BROADCAST(c) */ DISTINCT id FROM range(0, 400000, 1, 8) JOIN c USING (id)) JOIN c USING (id)`)
	if crossings := regexp.MustCompile(`and 78\d\.\d KiB remotely`).FindAllString(plan, -1); len(crossings) != 1 {
		t.Errorf("the broadcast crossed %d times:\n%s", len(crossings), plan)
	}
}

func TestErrorsAndCancellation(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	failsWith(t, second(s.Exec(t.Context(), "SELECT sum(1 / (id - 5)) FROM range(0, 10, 1, 4)")), "DIVIDE_BY_ZERO", "")
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := s.Exec(ctx, "SELECT max(hash(id)) FROM range(100000000000000)"); err == nil || !strings.Contains(err.Error(), "deadline") {
		t.Fatal(err)
	}
	equal(t, s.one("SELECT id FROM range(0, 100000000000000, 1, 3) LIMIT 1"), "0") // so the slots are free again
}
