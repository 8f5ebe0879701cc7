package e2e

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/storage/store"
)

func TestLargeWriteGoesUpInPartsThroughFailures(t *testing.T) {
	temp := t.TempDir()
	s, spy := openWithSpy(t, flint.MemoryLimit(16<<20), flint.TempDir(temp))
	spy.failRate = 0.3
	must(s.SQL("FROM "+eightGroups).Write().Mode(flint.ErrorIfExists).File(t.Context(), "memory://b/t.csv"))(t)
	if requests, _ := spy.take(); len(starting(requests, "add")) < 4 || spy.open != 0 {
		t.Errorf("%d uploads are open after the requests %q", spy.open, requests)
	}
	if left := must(os.ReadDir(temp))(t); len(left) > 0 {
		t.Errorf("%v is left in the temporary folder", left)
	}
	spy.failRate = 0
	wantRows(t, s.SQL("SELECT count_if(text = md5(string(id))), sum(id) FROM 'memory://b/t.csv'"), "[[1048576 549755289600]]")
}

func TestWriteWhoseReplyIsLostIsNoConflict(t *testing.T) {
	s, spy := openWithSpy(t)
	spy.failRate = 0.4
	for i := range 20 {
		must(s.Range(0, 3).Write().Mode(flint.ErrorIfExists).File(t.Context(), fmt.Sprintf("memory://b/%d.csv", i)))(t)
	}
	spy.failRate = 0
	spy.before = func(request string) error {
		if request == "put memory://b/race.csv" {
			spy.keep(t, "memory://b/race.csv", "id\n7\n")
		}
		return nil
	}
	_, err := s.Range(0, 1).Write().Mode(flint.ErrorIfExists).File(t.Context(), "memory://b/race.csv")
	wantClass(t, err, "PATH_ALREADY_EXISTS")
	wantRows(t, s.SQL("FROM 'memory://b/race.csv'"), "[[7]]")
}

func TestFailedWriteLeavesAStoreAsItWas(t *testing.T) {
	s, spy := openWithSpy(t)
	mustExec(t, s, "INSERT OVERWRITE DIRECTORY 'memory://b/t' USING csv SELECT 1")
	before := spy.paths(t, "memory://b")
	check := func(what string, err error) {
		t.Helper()
		if after := spy.paths(t, "memory://b"); err == nil || spy.open != 0 || !slices.Equal(after, before) {
			t.Errorf("%s gave %v, and left %d uploads and %q", what, err, spy.open, after)
		}
	}
	_, err := s.Exec(t.Context(), "INSERT OVERWRITE DIRECTORY 'memory://b/t' USING csv SELECT *, 1 / (id - 1048000) FROM "+eightGroups)
	check("a query that fails", err)
	if requests, _ := spy.take(); len(starting(requests, "abort")) == 0 {
		t.Errorf("no upload had begun: %q", requests)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	spy.before = func(request string) error {
		if strings.HasPrefix(request, "begin") {
			cancel()
		}
		return nil
	}
	_, err = s.Exec(ctx, "COPY "+eightGroups+" TO 'memory://b/t.csv'")
	check("a cancelled write", err)

	spy.before = func(request string) error {
		if strings.HasPrefix(request, "put memory://b/u/p=3/") {
			return store.ErrDenied.Errorf("no")
		}
		return nil
	}
	_, err = s.SQL("SELECT id, id AS p FROM range(6)").Write().PartitionBy("p").CSV(t.Context(), "memory://b/u")
	check("a write that is denied", err)
	wantClass(t, err, store.ErrDenied, "p=3")
}

func TestOverwriteAddsBeforeItRemoves(t *testing.T) {
	s, spy := openWithSpy(t)
	mustExec(t, s, "INSERT OVERWRITE DIRECTORY 'memory://b/t' USING parquet SELECT 1 AS n")
	spy.take()
	mustExec(t, s, "INSERT OVERWRITE DIRECTORY 'memory://b/t' USING parquet SELECT n + 1 AS n FROM 'memory://b/t'")
	requests, _ := spy.take()
	steps := regexp.MustCompile(`(put|delete) memory://b/t/(_SUCCESS|part)`).FindAllString(strings.Join(requests, "\n"), -1)
	want := "delete _SUCCESS, put part, delete part, put _SUCCESS"
	if got := strings.ReplaceAll(strings.Join(steps, ", "), "memory://b/t/", ""); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantRows(t, s.SQL("FROM 'memory://b/t'"), "[[2]]")
	_, err := s.Exec(t.Context(), "INSERT OVERWRITE DIRECTORY 'memory://b/' USING parquet SELECT 1")
	wantClass(t, err, "INVALID_LOCATION", "bucket")
	_, err = s.Range(0, 1).Write().Mode(flint.ErrorIfExists).Parquet(t.Context(), "memory://b/t")
	wantClass(t, err, "PATH_ALREADY_EXISTS")
}

func TestExternalTableInAStore(t *testing.T) {
	s, _ := openWithSpy(t)
	all := s.SQL("SELECT * FROM t ORDER BY n")
	mustExec(t, s, "CREATE TABLE t (n INT, p STRING) USING parquet PARTITIONED BY (p) LOCATION 'memory://b/t/'")
	wantRows(t, all, "[]")
	mustExec(t, s, "INSERT INTO t VALUES (1, 'a'), (2, 'b/c'), (3, NULL)")
	mustExec(t, s, "INSERT OVERWRITE t PARTITION (p = 'b/c') VALUES (4)")
	wantRows(t, all, "[[1 a] [3 <nil>] [4 b/c]]")
	wantRows(t, s.SQL("SHOW PARTITIONS t"), "[[p=__HIVE_DEFAULT_PARTITION__] [p=a] [p=b%2Fc]]")
	mustExec(t, s, "SET spark.sql.sources.partitionOverwriteMode = dynamic")
	mustExec(t, s, "INSERT OVERWRITE t SELECT n + 10, p FROM t WHERE p = 'a'")
	wantRows(t, all, "[[3 <nil>] [4 b/c] [11 a]]")
	mustExec(t, s, "CREATE TABLE u LOCATION 'memory://b/u' AS SELECT * FROM t")
	_, err := s.Exec(t.Context(), "CREATE TABLE v LOCATION 'memory://b/u' AS SELECT 1 AS n")
	wantClass(t, err, "LOCATION_ALREADY_EXISTS")
	_, err = s.Exec(t.Context(), "ALTER TABLE t ADD PARTITION (p = 'z')")
	wantClass(t, err, "UNSUPPORTED_FEATURE")
	mustExec(t, s, "DROP TABLE u")
	wantRows(t, s.SQL("SELECT sum(n) FROM 'memory://b/u'"), "[[18]]")
}

func TestOverwriteInAStoreNoticesRowsThatItDidNotRead(t *testing.T) {
	for _, partitions := range []int{2, 40} {
		s, spy := openWithSpy(t)
		mustExec(t, s, "CREATE TABLE t (n INT, p INT) USING csv PARTITIONED BY (p) LOCATION 'memory://b/t'")
		mustExec(t, s, fmt.Sprintf("INSERT INTO t SELECT 1, id FROM range(%d)", partitions))
		spy.before = func(request string) error {
			if strings.HasPrefix(request, "read memory://b/t/p=1/") {
				spy.keep(t, "memory://b/t/p=1/part-late.csv", "5\n")
			}
			return nil
		}
		_, err := s.Exec(t.Context(), "INSERT OVERWRITE t PARTITION (p = 1) SELECT n + 1 FROM t WHERE p = 1")
		wantClass(t, err, warehouse.ErrConflict)
		spy.before = nil
		wantRows(t, s.SQL("SELECT sum(n) FROM t WHERE p = 1"), "[[6]]")
	}
}

func TestTextFilesInAStore(t *testing.T) {
	c := must(rdd.Open(rdd.Store(&store.Memory{})))(t)
	defer func() { _ = c.Close() }()
	words := rdd.Parallelize(c, []string{"a", "b", "c"}, 2)
	if err := words.SaveAsTextFile(t.Context(), "memory://b/words"); err != nil {
		t.Fatal(err)
	}
	wantClass(t, words.SaveAsTextFile(t.Context(), "memory://b/words"), "PATH_ALREADY_EXISTS")
	if got := must(rdd.TextFile(c, "memory://b/words", 3).Collect(t.Context()))(t); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %q", got)
	}
}
