package cluster

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/engine/profile"
)

func TestProfileOfACancelledQueryOnExecutors(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	s.one("SELECT count(*) FROM range(0, 10, 1, 2)") // so that both executors are up
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := s.Exec(flint.Observe(ctx, func(p flint.Progress) {
		if p.Tasks > 0 && p.Elapsed > time.Second {
			cancel()
		}
	}), "SELECT max(hash(id)) FROM range(0, 2000000000000, 1, 2)")
	var file strings.Builder
	equal(t, s.WriteProfile(&file), nil)
	_, data, _ := strings.Cut(file.String(), `type="application/json">`)
	var page profile.Page
	equal(t, json.NewDecoder(strings.NewReader(data)).Decode(&page), nil)
	if err == nil || page.Outcome != "cancelled" || len(page.Tasks) != 2 {
		t.Fatalf("after %v, the query is %s, with the tasks %+v", err, page.Outcome, page.Tasks)
	}
	for _, task := range page.Tasks {
		if !task.Stopped || task.Failure != "" || task.Executor == "" || task.End <= task.Begin {
			t.Errorf("a task is %+v", task)
		}
	}
}

func TestSkippedFilesCountOnceOnExecutors(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	must(s.Exec(t.Context(), "CREATE TABLE p PARTITIONED BY (k) AS SELECT id, id % 4 AS k FROM range(0, 40, 1, 1)"))(t)
	for filter, want := range map[string]string{"k > 0": "skipped 1 of 4 files", "k > 9": "skipped 4 of 4 files"} {
		if plan := s.one("EXPLAIN ANALYZE SELECT * FROM p WHERE " + filter); strings.Count(plan, want) != 1 {
			t.Errorf("want %s in\n%s", want, plan)
		}
	}
}

func TestProfileOfAFailureOnExecutors(t *testing.T) {
	s := open(t, "local-cluster[2,1]")
	// The first partition is endless, so it has to be stopped.
	_, err := s.Exec(t.Context(), "SELECT max(100 / (id - 1000001000000)) FROM range(0, 2000000000000, 1, 2)")
	failsWith(t, err, "DIVIDE_BY_ZERO", "")
	var page strings.Builder
	if err := s.WriteProfile(&page); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"Summary":"100% of the work went to stage 1\."`, `"FailedAt":"stage 1, partition 1, on executor `, `"Stopped":true`,
	} {
		if !regexp.MustCompile(want).MatchString(page.String()) {
			t.Errorf("the profile lacks %s", want)
		}
	}
}
