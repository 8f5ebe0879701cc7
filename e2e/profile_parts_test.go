package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
)

func TestProfilePartsAddUpToTheTasks(t *testing.T) {
	s := open(t, flint.Cores(2))
	const joined = "SELECT a.id % 8 k, count(*) n FROM range(90000) a JOIN range(50000) b USING (id) GROUP BY 1"
	for _, c := range []struct{ statement, operator string }{
		{joined, "BroadcastHashJoin"},
		{"SELECT /*+ MERGE(a) */ * FROM range(0, 30000, 1, 4) a JOIN range(30000) b USING (id) ORDER BY -id",
			"Exchange"},
		{"SELECT id FROM range(50000) WHERE id > (SELECT avg(id) FROM range(9000))", "Result"},
		{"WITH j AS (" + joined + ") SELECT * FROM j a JOIN j b USING (k)", "HashAggregate"},
		{"CREATE TABLE w AS " + joined, "WriteFiles"},
		{"CACHE LAZY TABLE w", ""},
		{"SELECT sum(n) FROM w", "FillCache"},
	} {
		mustExec(t, s, c.statement)
		page := profileOf(t, s)
		var parts time.Duration
		found := c.operator == ""
		for _, o := range page.Operators {
			if o.Figures != nil {
				parts += o.Figures.Time
				found = found || o.Name == c.operator
			}
		}
		var whole time.Duration
		for _, task := range page.Tasks {
			whole += task.End - task.Begin
		}
		for _, build := range page.Builds {
			whole += build.Work
		}
		if parts != whole || page.TaskTime != whole || page.Unattributed != 0 || !found {
			t.Errorf("%s: the operators took %v of %v; %s found: %t", c.statement, parts, whole, c.operator, found)
		}
	}
}

func TestProfileNamesTheCostlyExpression(t *testing.T) {
	s := open(t)
	mustExec(t, s, "SELECT sum(length(sha2(repeat(string(id), 400), 512))) FROM range(20000)")
	for _, o := range profileOf(t, s).Operators {
		for _, e := range o.Figures.Expressions {
			if strings.HasPrefix(e.Text, "sha2(") && o.Name == "HashAggregate" && e.Time <= o.Figures.Time {
				return
			}
		}
	}
	t.Error("no aggregate names sha2")
}

func TestProfileNamesACostlyGoFunction(t *testing.T) {
	s := open(t)
	err := s.Register("nap", flint.Func1(func(id int64) (int64, error) {
		time.Sleep(50 * time.Millisecond)
		return id, nil
	}))
	if err != nil {
		t.Fatal(err)
	}
	const want = `HashAggregate .*s in nap\(id#\d+\)`
	text := explained(t, s, "ANALYZE SELECT sum(nap(id)) FROM range(2)")
	if !regexp.MustCompile(want).MatchString(text) {
		t.Error(text)
	}
}

func TestScanSaysWhatItSkipped(t *testing.T) {
	s := open(t)
	mustExec(t, s, "CREATE TABLE p PARTITIONED BY (k) AS SELECT id, id % 4 AS k FROM range(400)")
	text := explained(t, s, "ANALYZE SELECT * FROM p WHERE k = 1 AND hash(id) > 0")
	const want = `100 rows read of about 400; .*hash.* is not pushed down, as it tests a function of the column`
	if !regexp.MustCompile(want).MatchString(text) {
		t.Error(text)
	}
}

func TestScanCountsTheFilesAndRowGroupsThatItSkipped(t *testing.T) {
	s := open(t, flint.Cores(1))
	for _, name := range []string{"parquet", "delta"} {
		mustExec(t, s, "CREATE TABLE in_"+name+" (id BIGINT, k BIGINT) USING "+name+" PARTITIONED BY (k)")
		// Each of two partitions gets three files, with one row group each.
		for _, ids := range []string{"0, 10", "10, 20", "20, 30"} {
			mustExec(t, s, "INSERT INTO in_"+name+" SELECT id, id % 2 FROM range("+ids+", 1, 1)")
		}
	}
	for query, want := range map[string]string{
		"in_parquet WHERE id >= 0":                 "skipped 0 of 6 files; skipped 0 of 6 row groups",
		"in_parquet WHERE k = 1 AND id > 20":       "skipped 3 of 6 files (3 by partition); skipped 2 of 3 row groups",
		"in_parquet WHERE _metadata.file_size = 0": "skipped 6 of 6 files (6 by _metadata)",
		"in_delta WHERE k = 1 AND id > 20":         "skipped 5 of 6 files (3 by partition, 2 by the table's bounds); skipped 0 of 1 row groups",
	} {
		if text := explained(t, s, "ANALYZE SELECT id FROM "+query); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", query, want, text)
		}
		operators := profileOf(t, s).Operators
		if notes := strings.Join(operators[len(operators)-1].Figures.Notes, "; "); !strings.Contains(notes, want) {
			t.Errorf("the profile of %s has %q", query, notes)
		}
	}
}

func TestEquallyCommonKeysAreNotHot(t *testing.T) {
	s := open(t)
	for keys, isHot := range map[string]bool{"id % 20": false, "id % 1": true} {
		mustExec(t, s, "SELECT id, "+keys+" AS k FROM range(2000000) DISTRIBUTE BY k")
		if summary := profileOf(t, s).Summary; strings.Contains(summary, "hot key") != isHot {
			t.Errorf("%s: %s", keys, summary)
		}
	}
}

func TestProfileOfAFailure(t *testing.T) {
	s := open(t, flint.Cores(2))
	// The first partition is endless, so it has to be stopped.
	_, err := s.Exec(t.Context(), "SELECT max(100 / (id - 1000001000000)) FROM range(0, 2000000000000, 1, 2)")
	page := profileOf(t, s)
	var failed []int
	for _, task := range page.Tasks {
		if task.Failure != "" {
			failed = append(failed, task.Partition)
		}
	}
	if err == nil || !slices.Equal(failed, []int{1}) || page.FailedAt != "stage 1, partition 1" {
		t.Errorf("%v came from %q, and these partitions failed: %v", err, page.FailedAt, failed)
	}
	for _, invalid := range []string{"SELECT nothing", "SELEC 1", "SELECT 'open"} {
		mustExec(t, s, "SELECT 1")
		_, _ = s.Exec(t.Context(), invalid)
		if page := profileOf(t, s); page.Title != invalid || page.Outcome != "failed" {
			t.Errorf("after %s, %s is %s", invalid, page.Title, page.Outcome)
		}
	}
}
