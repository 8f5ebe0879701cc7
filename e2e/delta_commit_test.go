package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/types"
)

const lakeTable = "delta.`memory://lake/t`"

// withLakeTable returns a session whose store has a table of the ids 0 to 29, in a file for each ten and partition.
func withLakeTable(t *testing.T) (*flint.Session, *spy) {
	t.Helper()
	s, lake := openWithSpy(t)
	execAll(t, s, "CREATE TABLE "+lakeTable+" (id BIGINT, p BIGINT) PARTITIONED BY (p)")
	for _, ids := range []string{"0, 10", "10, 20", "20, 30"} {
		execAll(t, s, "INSERT INTO "+lakeTable+" SELECT id, id % 2 FROM range("+ids+")")
	}
	return s, lake
}

func wantCell(t *testing.T, df *flint.DataFrame, want string) {
	t.Helper()
	wantRows(t, df, "[["+want+"]]")
}

func isCommit(request string) bool {
	return strings.HasPrefix(request, "put ") && strings.HasSuffix(request, ".json")
}

// beforeCommit has a function run just before the next commit reaches the store.
func (s *spy) beforeCommit(f func() error) {
	var isDone atomic.Bool
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = func(request string) error {
		if isCommit(request) && isDone.CompareAndSwap(false, true) {
			return f()
		}
		return nil
	}
}

func TestDeltaConflicts(t *testing.T) {
	const merge = "MERGE INTO T t USING range(1) s ON t.id = s.id"
	for _, c := range []struct {
		loser, winner string
		class         types.ErrorClass
		// sum is that of the ids at the end. It was 435.
		sum string
	}{
		{"INSERT INTO T VALUES (100, 0)", "INSERT INTO T VALUES (1000, 0)", "", "1535"},
		{"INSERT INTO T VALUES (100, 0)", "DELETE FROM T", "", "100"},
		{"DELETE FROM T WHERE id = 2", "DELETE FROM T WHERE id = 22", "", "411"},
		{"DELETE FROM T WHERE p = 0", "INSERT INTO T VALUES (1001, 1)", "", "1226"},
		{merge + " AND t.p = 0 WHEN MATCHED THEN UPDATE SET id = 100", "INSERT INTO T VALUES (1001, 1)", "", "1536"},
		{"OPTIMIZE T", "INSERT INTO T VALUES (1000, 0)", "", "1435"},
		{merge + " WHEN MATCHED THEN UPDATE SET id = 100", "INSERT INTO T VALUES (1001, 1)", "DELTA_CONCURRENT_APPEND", "1436"},
		{"DELETE FROM T WHERE p = 0", "INSERT INTO T VALUES (1000, 0)", "DELTA_CONCURRENT_APPEND", "1435"},
		{"INSERT INTO T SELECT max(id) + 1, 0 FROM T", "INSERT INTO T VALUES (30, 0)", "DELTA_CONCURRENT_APPEND", "465"},
		{"INSERT OVERWRITE T VALUES (1, 1)", "INSERT INTO T VALUES (30, 0)", "DELTA_CONCURRENT_APPEND", "465"},
		{"ALTER TABLE T ADD CONSTRAINT c CHECK (id < 30)", "INSERT INTO T VALUES (30, 0)", "DELTA_CONCURRENT_APPEND", "465"},
		{"DELETE FROM T WHERE id = 2", "DELETE FROM T WHERE id = 2", "DELTA_CONCURRENT_DELETE_READ", "433"},
		{"DELETE FROM T WHERE id = 2", "OPTIMIZE T", "DELTA_CONCURRENT_DELETE_READ", "435"},
		{"OPTIMIZE T", "DELETE FROM T WHERE id = 2", "DELTA_CONCURRENT_DELETE_DELETE", "433"},
		{"INSERT INTO T VALUES (100, 0)", "ALTER TABLE T ADD COLUMN c INT", "DELTA_METADATA_CHANGED", "435"},
		{"INSERT INTO T VALUES (100, 0)", "ALTER TABLE T ADD COLUMN c TIMESTAMP_NTZ", "DELTA_PROTOCOL_CHANGED", "435"},
		{
			"INSERT INTO T WITH (txnAppId = 'a', txnVersion = 1) VALUES (100, 0)",
			"INSERT INTO T WITH (txnAppId = 'a', txnVersion = 1) VALUES (100, 0)", "DELTA_CONCURRENT_TRANSACTION", "535",
		},
	} {
		t.Run(c.loser+" after "+c.winner, func(t *testing.T) {
			named := strings.NewReplacer(" T ", " "+lakeTable+" ")
			s, lake := withLakeTable(t)
			other := sqltest.Default.Open(t, flint.Store(lake))
			lake.beforeCommit(func() error {
				_, err := other.Exec(t.Context(), named.Replace(c.winner+" "))
				return err
			})
			_, err := s.Exec(t.Context(), named.Replace(c.loser+" "))
			if c.class == "" && err != nil || c.class != "" && !errors.Is(err, c.class) {
				t.Errorf("got the error %v, want %q", err, c.class)
			}
			wantCell(t, s.SQL("SELECT sum(id) FROM "+lakeTable), c.sum)
		})
	}
}

func TestDeltaLoserLeavesNoFiles(t *testing.T) {
	s, lake := withLakeTable(t)
	other := sqltest.Default.Open(t, flint.Store(lake))
	before := lake.paths(t, "memory://lake/t/p=0")
	lake.beforeCommit(func() error {
		_, err := other.Exec(t.Context(), "ALTER TABLE "+lakeTable+" ADD COLUMN c INT")
		return err
	})
	_, err := s.Exec(t.Context(), "UPDATE "+lakeTable+" SET id = 0")
	wantClass(t, err, "DELTA_METADATA_CHANGED")
	if after := lake.paths(t, "memory://lake/t/p=0"); !slices.Equal(before, after) {
		t.Errorf("the files were %v, and are %v", before, after)
	}
}

func TestDeltaWritesOnceThoughRepliesAreLost(t *testing.T) {
	s, lake := withLakeTable(t)
	lake.failRate = 0.15
	for range 12 {
		execAll(t, s, "UPDATE "+lakeTable+" SET id = id + 100 WHERE id % 100 = 0")
	}
	lake.failRate = 0
	fresh := sqltest.Default.Open(t, flint.Store(lake))
	wantCell(t, fresh.SQL("SELECT count(*) * 10000 + max(id) FROM "+lakeTable), "301200")
	wantError(t, fresh.SQL("SELECT * FROM "+lakeTable+" VERSION AS OF 16"), "DELTA_VERSION_NOT_FOUND", "15")
}

// A request that has failed may still be under way, so the files that it names have to stay.
func TestDeltaKeepsFilesIfTheOutcomeIsUnknown(t *testing.T) {
	s, lake := withLakeTable(t)
	before := len(lake.paths(t, "memory://lake/t/p=0"))
	lake.beforeCommit(func() error { return errors.New("no reply") })
	_, err := s.Exec(t.Context(), "INSERT INTO "+lakeTable+" VALUES (100, 0)")
	wantClass(t, err, "DELTA_COMMIT_OUTCOME_UNKNOWN")
	if after := len(lake.paths(t, "memory://lake/t/p=0")); after != before+1 {
		t.Errorf("there were %d files, and are %d", before, after)
	}
}

// filesRead returns how many files with an ending were read since the last call.
func (s *spy) filesRead(ending string) int {
	requests, _ := s.take()
	requests = slices.DeleteFunc(requests, func(r string) bool { return !strings.HasPrefix(r, "read ") || !strings.HasSuffix(r, ending) })
	slices.Sort(requests)
	return len(slices.Compact(requests))
}

func TestDeltaReadsOnlyWhatItNeeds(t *testing.T) {
	writer, lake := withLakeTable(t)
	s := sqltest.Default.Open(t, flint.Store(lake))
	wantCell(t, s.SQL("SELECT count(*) FROM "+lakeTable+" WHERE id < 0"), "0")
	for _, c := range []struct {
		query, want string
		files       int
	}{
		{"SELECT sum(id) FROM T WHERE id BETWEEN 10 AND 19", "145", 2},
		{"SELECT sum(id) FROM T WHERE id >= 20 AND p = 1", "125", 1},
		{"SELECT sum(id) FROM T JOIN (SELECT max(id) AS id FROM range(3)) USING (id)", "2", 2},
	} {
		lake.take()
		wantCell(t, s.SQL(strings.Replace(c.query, " T ", " "+lakeTable+" ", 1)), c.want)
		if files := lake.filesRead(""); files > c.files {
			t.Errorf("%s read %d files, want %d", c.query, files, c.files)
		}
	}
	if result := must(writer.Exec(t.Context(), "DELETE FROM "+lakeTable+" WHERE id = 4"))(t); result.Rows != 1 || result.Files != 1 {
		t.Errorf("deleting one row gave %+v", result)
	}
	lake.take()
	wantCell(t, s.SQL("SELECT count(*) FROM "+lakeTable), "29")
	if commits := lake.filesRead(".json"); commits != 1 {
		t.Errorf("%d commits were read, where one is new", commits)
	}
}

func TestDeltaStartsFromItsCheckpoint(t *testing.T) {
	s, lake := withLakeTable(t)
	execAll(t, s, "INSERT INTO "+lakeTable+" WITH (txnAppId = 'a', txnVersion = 3) VALUES (100, NULL)")
	for id := range 7 {
		execAll(t, s, fmt.Sprint("DELETE FROM ", lakeTable, " WHERE id = ", id))
	}
	for version := range 10 {
		if err := lake.Memory.Delete(t.Context(), []string{fmt.Sprintf("memory://lake/t/_delta_log/%020d.json", version)}); err != nil {
			t.Fatal(err)
		}
	}
	fresh := sqltest.Default.Open(t, flint.Store(lake))
	execAll(t, fresh, "INSERT INTO "+lakeTable+" WITH (txnAppId = 'a', txnVersion = 3) VALUES (100, NULL)")
	wantCell(t, fresh.SQL("SELECT sum(id) FROM "+lakeTable), "514")
	wantCell(t, fresh.SQL("SELECT sum(id) FROM "+lakeTable+" VERSION AS OF 10"), "520")
	wantError(t, fresh.SQL("SELECT * FROM "+lakeTable+" VERSION AS OF 9"), "DELTA_VERSION_NOT_FOUND", "cleaned")
}

func TestDeltaChangesManyRowsWithinTheBudget(t *testing.T) {
	s := sqltest.Default.Open(t, flint.MemoryLimit(32<<20))
	execAll(t, s, "CREATE TABLE big USING delta AS SELECT id, repeat(md5(string(id)), 4) AS text FROM range(400000)",
		`MERGE INTO big USING (SELECT id, repeat(sha1(string(id)), 3) AS text FROM range(100000, 500000)) AS s ON big.id = s.id
		WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND id % 2 = 0 THEN DELETE`)
	wantCell(t, s.SQL("SELECT sum(length(text)) FROM big"), fmt.Sprint(50_000*128+400_000*120))
}

func TestZOrderBringsNearRowsTogether(t *testing.T) {
	s := sqltest.Default.Open(t)
	execAll(t, s, "CREATE TABLE grid USING delta AS SELECT id % 64 AS x, string(100 + id DIV 64) AS y FROM range(4096) ORDER BY hash(id)",
		"SET spark.sql.files.maxRecordsPerFile = 256", "OPTIMIZE grid ZORDER BY (x, y)")
	// Sixteen files tile the grid, so a row or a column of it crosses four.
	for _, line := range []string{"x = 5", "y = '140'"} {
		wantCell(t, s.SQL("SELECT count(DISTINCT _metadata.file_name) FROM grid WHERE "+line), "4")
	}
}
