package e2e

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/storage/web"
	"github.com/flint/flint/types"
)

// eightGroups has 2^20 rows, which are written as eight row groups. Its text hardly compresses.
const eightGroups = "(SELECT id, id % 7 AS k, md5(string(id)) AS text FROM range(0, 1048576, 1, 8))"

func TestURLNeedsItsStore(t *testing.T) {
	wantError(t, open(t).SQL("SELECT * FROM 's3://bucket/a.csv'"), "STORE_NOT_AVAILABLE", "s3")
}

func TestEveryFormatComesBackFromAStoreThatFails(t *testing.T) {
	s, spy := openWithSpy(t, flint.Conf("spark.sql.files.maxPartitionBytes", "64k"))
	spy.failRate = 0.1
	for _, name := range []string{"a.parquet", "a b%20#?.csv", "a.csv.gz", "a.jsonl", "a.json.zst"} {
		path := "memory://b/" + name
		mustExec(t, s, "COPY (SELECT id, concat('x,\\n\"', id) AS text FROM range(30000)) TO '"+path+"'")
		wantRows(t, s.SQL("SELECT count(*), sum(id), count_if(text = concat('x,\\n\"', id)) FROM '"+path+"'"),
			"[[30000 449985000 30000]]")
	}
}

func TestScanFetchesOnlyWhatItNeeds(t *testing.T) {
	s, spy := openWithSpy(t)
	mustExec(t, s, "COPY "+eightGroups+" TO 'memory://b/t.parquet'")
	size := must(spy.Memory.Stat(t.Context(), "memory://b/t.parquet"))(t).Size
	wantRows(t, s.SQL("SELECT count(*) FROM 'memory://b/t.parquet'"), "[[1048576]]") // and the footer is kept
	for _, c := range []struct {
		query, want  string
		reads, share int64
	}{
		{"SELECT count(*) FROM t", "[[1048576]]", 0, 1},
		{"SELECT sum(k) FROM t", "[[3145722]]", 8, 20},
		{"SELECT max(length(text) + id + k) FROM t", "[[1048610]]", 8, 1},
		{"SELECT text = md5('500000') FROM t WHERE id = 500000", "[[true]]", 2, 7},
		{"SELECT length(text), id FROM t LIMIT 1", "[[32 0]]", 1, 7},
		{"SELECT id, length(text) FROM t ORDER BY id DESC LIMIT 1", "[[1048575 32]]", 4, 2},
		{"SELECT length(text) FROM t JOIN (SELECT id * 3 AS j FROM range(2, 3)) ON id = j", "[[32]]", 2, 7},
	} {
		spy.take()
		wantRows(t, s.SQL("WITH t AS (FROM 'memory://b/t.parquet') "+c.query), c.want)
		requests, bytes := spy.take()
		if reads := len(starting(requests, "read")); int64(reads) > c.reads || bytes > size/c.share {
			t.Errorf("%s: %d reads for %d of %d bytes; want at most %d for 1/%d", c.query, reads, bytes, size, c.reads, c.share)
		}
	}
}

func TestScanKeepsManyRequestsInFlight(t *testing.T) {
	s, spy := openWithSpy(t, flint.Cores(1))
	mustExec(t, s, "COPY "+eightGroups+" TO 'memory://b/t.parquet'")
	query := s.SQL("SELECT sum(id) FROM 'memory://b/t.parquet'")
	wantRows(t, query, "[[549755289600]]")
	var arrived sync.WaitGroup
	arrived.Add(8)
	spy.before = func(request string) error {
		if strings.HasPrefix(request, "read") {
			arrived.Done()
			arrived.Wait() // no row group comes until all have been asked for
		}
		return nil
	}
	wantRows(t, query, "[[549755289600]]")
}

func TestRowGroupsLargerThanTheWindowAreStreamed(t *testing.T) {
	writer, spy := openWithSpy(t)
	mustExec(t, writer, "COPY "+eightGroups+" TO 'memory://b/t.parquet'")
	size := must(spy.Memory.Stat(t.Context(), "memory://b/t.parquet"))(t).Size
	s := sqltest.Default.Open(t, flint.Store(spy), flint.MemoryLimit(16<<20))
	query := s.SQL("SELECT count_if(text = md5(string(id)) AND k = id % 7) FROM 'memory://b/t.parquet'")
	spy.take()
	wantRows(t, query, "[[1048576]]")
	if requests, bytes := spy.take(); len(requests) > 8*15 || bytes > size*5/4 {
		t.Errorf("%d requests for %d bytes of %d", len(requests), bytes, size)
	}
	spy.failRate = 0.2
	wantRows(t, query, "[[1048576]]")
}

func TestFilterListsOnlyItsPartition(t *testing.T) {
	s, spy := openWithSpy(t)
	must(s.SQL("SELECT id, int(id % 1200) AS p FROM range(2400)").Write().PartitionBy("p").Parquet(t.Context(), "memory://b/t"))(t)
	mustExec(t, s, "CREATE TABLE t (id BIGINT, p INT) USING parquet PARTITIONED BY (p) LOCATION 'memory://b/t'")
	// The first and the last partition give the columns and the estimates.
	allowed := regexp.MustCompile(`^\w+ memory://b/t(/|/p=(0|999|617)/.*)?$`)
	for _, from := range []string{"t", "'memory://b/t'", "parquet.`memory://b/t`"} {
		for _, filter := range []string{"p = 617", "p * 1.0 BETWEEN 616.5 AND 617.5", "p IN (SELECT int(id) FROM range(617, 618))"} {
			spy.take()
			wantRows(t, s.SQL("SELECT id FROM "+from+" WHERE "+filter+" ORDER BY id"), "[[617] [1817]]")
			requests, _ := spy.take()
			if others := slices.DeleteFunc(requests, allowed.MatchString); len(others) > 0 {
				t.Errorf("FROM %s WHERE %s made %d more requests, such as %s", from, filter, len(others), others[0])
			}
		}
		wantRows(t, s.SQL("SELECT count(*), sum(p), count(DISTINCT p) FROM "+from), "[[2400 1438800 1200]]")
		if requests, _ := spy.take(); len(starting(requests, "list")) > 10 {
			t.Errorf("all of %s took %d listings", from, len(starting(requests, "list")))
		}
		wantRows(t, s.SQL("SELECT count(*) FROM (SELECT * FROM "+from+" LIMIT 5)"), "[[5]]")
		if requests, _ := spy.take(); len(requests) > 25 {
			t.Errorf("a few rows of %s took %d requests", from, len(requests))
		}
	}
}

func TestPartitionsBelowThoseThatAreDeferred(t *testing.T) {
	s, spy := openWithSpy(t)
	rows := s.SQL("SELECT id, int(id % 20) AS a, int(id % 3) AS b FROM range(60)")
	must(rows.Write().PartitionBy("a", "b").Parquet(t.Context(), "memory://b/t"))(t)
	spy.take()
	wantRows(t, s.SQL("SELECT id, typeof(b) FROM parquet.`memory://b/t` WHERE a = 5 AND b = 1 AND a > b"), "[[25 int]]")
	requests, _ := spy.take()
	if unwanted := slices.Concat(starting(requests, "list memory://b/t/a=6"), starting(requests, "read memory://b/t/a=5/b=0")); len(unwanted) > 0 {
		t.Errorf("it made the requests %q", unwanted)
	}
	mustExec(t, s, "COPY (SELECT 99L AS id) TO 'memory://b/t/a=5/b=07/part.parquet'")
	wantError(t, s.SQL("SELECT b FROM 'memory://b/t' WHERE a = 5"), "CONFLICTING_PARTITION_COLUMN_TYPES", "mergeSchema")
	wantRows(t, s.Read().Option("mergeSchema", "true").Detect("memory://b/t").Filter(fn.Expr("id = 99")).SelectExpr("b"), "[[07]]")
}

func TestColumnThatTheSampleLacksIsWarnedOf(t *testing.T) {
	var log bytes.Buffer
	s, _ := openWithSpy(t, flint.Logger(slog.New(slog.NewTextHandler(&log, nil))))
	must(s.SQL("SELECT id, id AS p FROM range(20)").Write().PartitionBy("p").Parquet(t.Context(), "memory://b/t"))(t)
	mustExec(t, s, "COPY (SELECT 99L AS id, 'x' AS extra) TO 'memory://b/t/p=5/more.parquet'")
	wantRows(t, s.SQL("SELECT * FROM 'memory://b/t' WHERE p = 5 ORDER BY id"), "[[5 5] [99 5]]")
	if !strings.Contains(log.String(), "extra") {
		t.Errorf("the log has %q", log.String())
	}
}

func TestCacheSeesAChangeInAnyPartition(t *testing.T) {
	s, _ := openWithSpy(t)
	must(s.SQL("SELECT id, id AS p FROM range(20)").Write().PartitionBy("p").Parquet(t.Context(), "memory://b/t"))(t)
	mustExec(t, s, "CREATE TEMPORARY VIEW v AS SELECT * FROM 'memory://b/t'")
	mustExec(t, s, "CACHE TABLE v")
	mustExec(t, s, "COPY (SELECT 99L AS id) TO 'memory://b/t/p=5/more.parquet'")
	wantRows(t, s.SQL("SELECT count(*) FROM v"), "[[21]]")
}

func TestGlobsInAStore(t *testing.T) {
	s, spy := openWithSpy(t)
	for i, name := range []string{"logs/2023-12/a.csv", "logs/2024-01/a.csv", "logs/2024-02/b.csv", "logs/2024-02/_c.csv", "logs/2024-02/x/d.csv"} {
		spy.keep(t, "memory://b/"+name, fmt.Sprintf("n\n%d\n", i))
	}
	for glob, want := range map[string]string{
		"logs/2024-*/*.csv": "[[1] [2]]", "logs/{2023-12,2024-02}/?.csv": "[[0] [2]]", "logs/**/d.csv": "[[4]]",
		"logs/2024-0[!1]/": "[[2] [4]]", "/logs//x/../2023-12": "[[0]]", "": "[[0] [1] [2] [4]]",
	} {
		wantRows(t, s.SQL("SELECT n FROM 'memory://b/"+glob+"'"), want)
	}
	spy.take()
	wantRows(t, s.SQL("SELECT _metadata.file_path FROM 'memory://b/logs/2023-*/a.csv'"), "[[memory://b/logs/2023-12/a.csv]]")
	if requests, _ := spy.take(); !slices.Contains(requests, "list memory://b/logs/2023-") || slices.Contains(requests, "list memory://b/logs/") {
		t.Errorf("the glob made the requests %q", requests)
	}
	wantError(t, s.SQL("FROM 'memory://b/log'"), "PATH_NOT_FOUND")
	wantError(t, s.SQL("FROM 'memory://b/logs/2025-*'"), "PATH_NOT_FOUND")
}

func TestReadIsPinnedToWhatWasListed(t *testing.T) {
	for _, name := range []string{"a.csv", "a.parquet"} {
		s, spy := openWithSpy(t, flint.Conf("spark.sql.files.ignoreCorruptFiles", "true"))
		path := "memory://b/" + name
		for _, c := range []struct {
			meanwhile func() error
			class     types.ErrorClass
		}{
			{func() error { return store.ErrDenied.Errorf("no") }, store.ErrDenied},
			{func() error { spy.keep(t, path, "n\n2\n"); return nil }, store.ErrChanged},
			{func() error { return spy.Memory.Delete(t.Context(), []string{path}) }, "FAILED_READ_FILE.FILE_NOT_EXIST"},
		} {
			mustExec(t, s, "COPY (SELECT 1 AS n) TO '"+path+"'")
			spy.before = func(request string) error {
				if strings.HasPrefix(request, "read") {
					return c.meanwhile()
				}
				return nil
			}
			wantError(t, s.SQL("FROM '"+path+"'"), c.class, path)
		}
	}
}

func TestExplainAnalyzeCountsRequests(t *testing.T) {
	s, spy := openWithSpy(t)
	mustExec(t, s, "COPY (SELECT id FROM range(10)) TO 'memory://b/a.parquet'")
	spy.take()
	plan := must(flint.Collect[string](t.Context(), s.SQL("EXPLAIN ANALYZE SELECT sum(id) FROM 'memory://b/a.parquet'")))(t)[0]
	requests, _ := spy.take()
	if want := fmt.Sprintf("requests: %d, for ", len(requests)); !strings.Contains(plan, want) || !strings.Contains(plan, "waited") {
		t.Errorf("want %q in\n%s", want, plan)
	}
}

func TestWebServersWithAndWithoutRanges(t *testing.T) {
	text := "n\n" + strings.Repeat("2\n", 300_000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/whole.csv" {
			_, _ = io.WriteString(w, text)
			return
		}
		http.ServeContent(w, r, "", time.Unix(1e9, 0), strings.NewReader(text+r.URL.RawQuery))
	}))
	defer server.Close()
	s := sqltest.Default.Open(t, flint.Store(web.New()))
	for path, want := range map[string]string{"/whole.csv": "[[600000]]", "/a.csv?5": "[[600005]]", "/a.csv?7": "[[600007]]"} {
		wantRows(t, s.SQL("SELECT sum(n) FROM '"+server.URL+path+"'"), want)
	}
	_, err := s.Exec(t.Context(), "COPY (SELECT 1) TO '"+server.URL+"/b.csv'")
	wantClass(t, err, types.UnsupportedFeature)
}

func TestLimitLeavesCompressedFilesHalfRead(t *testing.T) {
	s, _ := openWithSpy(t)
	for _, name := range []string{"a", "b", "c"} {
		mustExec(t, s, "COPY (SELECT md5(string(id)) AS text FROM range(100000)) TO 'memory://b/t/"+name+".csv.gz'")
	}
	wantRows(t, s.SQL("SELECT count(*) FROM (SELECT * FROM 'memory://b/t' WHERE text < '1' LIMIT 10)"), "[[10]]")
}
