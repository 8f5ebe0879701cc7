package cluster

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

func TestACachedTableStaysOnTheExecutorsAndOutlivesOne(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	must(s.Exec(t.Context(), "CACHE TABLE sums AS SELECT id % 200000 AS k, sum(id) AS total FROM range(0, 400000, 1, 8) GROUP BY 1"))(t)
	const query, want = "SELECT count(*), sum(total) FROM sums", "200000 79999800000"
	equal(t, s.one(query), want)
	used, _ := s.MemoryInUse()
	equal(t, used, 0)
	plan := s.one("EXPLAIN ANALYZE " + query)
	if !regexp.MustCompile(`tasks: \d+ PROCESS_LOCAL[;}]`).MatchString(plan) {
		t.Errorf("not every task ran where its rows are:\n%s", plan)
	}
	equal(t, s.driver.processes()[0].Kill(), nil)
	equal(t, s.one(query), want)
}

func TestExecutorsWriteAndTheDriverCommits(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	folder := filepath.ToSlash(t.TempDir())
	written := must(s.Exec(t.Context(), fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet FROM range(0, 4000, 1, 4)", folder)))(t)
	// The driver would have made one file of so few rows.
	equal(t, [2]int64{written.Rows, written.Files}, [2]int64{4000, 4})
	equal(t, s.one(fmt.Sprintf("SELECT count(*), first(id), last(id) FROM '%s'", folder)), "4000 0 3999")

	_, err := s.Exec(t.Context(), fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT 1 div (id - 3999) AS id FROM range(0, 4000, 1, 4)", folder))
	failsWith(t, err, "DIVIDE_BY_ZERO", "")
	equal(t, s.one(fmt.Sprintf("SELECT count(*) FROM '%s'", folder)), "4000")
}

func TestExecutorsDivideRowGroupsAndBoundScans(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	folder := filepath.ToSlash(t.TempDir())
	must(s.Exec(t.Context(), fmt.Sprintf("COPY (FROM range(0, 130000, 1, 1)) TO '%s/one.parquet'", folder)))(t)
	must(s.Exec(t.Context(), fmt.Sprintf("COPY (FROM range(2000000)) TO '%s/many.parquet'", folder)))(t)
	rowsOf := func(operator, query string) int {
		plan := s.one("EXPLAIN ANALYZE " + query)
		found := regexp.MustCompile(operator + `.*\{(?:stage \d+; )?(\d+) rows`).FindStringSubmatch(plan)
		if found == nil {
			t.Fatalf("there is no %s in\n%s", operator, plan)
		}
		return must(strconv.Atoi(found[1]))(t)
	}
	// Each task that has rows gives one partial sum.
	if tasks := rowsOf("Exchange SinglePartition", fmt.Sprintf("SELECT sum(id) FROM '%s/one.parquet'", folder)); tasks < 2 {
		t.Errorf("%d task read the one row group", tasks)
	}
	top := fmt.Sprintf("SELECT id FROM '%s/many.parquet' ORDER BY id DESC LIMIT 1", folder)
	equal(t, s.one(top), "1999999")
	if scanned := rowsOf("Scan", top); scanned > 500_000 {
		t.Errorf("the scan gave %d rows", scanned)
	}
}
