package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/engine/profile"
	"github.com/flint/flint/types"
)

// profileOf returns the data in the page of a session's last query.
func profileOf(t *testing.T, s *flint.Session) (page profile.Page) {
	t.Helper()
	var file strings.Builder
	if err := s.WriteProfile(&file); err != nil {
		t.Fatal(err)
	}
	_, data, _ := strings.Cut(file.String(), `type="application/json">`)
	data, _, _ = strings.Cut(data, "<")
	if err := json.Unmarshal([]byte(data), &page); err != nil {
		t.Fatal(err)
	}
	return page
}

func TestProfileSaysWhatDominated(t *testing.T) {
	const noBroadcast = "spark.sql.autoBroadcastJoinThreshold"
	for _, c := range []struct{ key, value, query, want string }{
		{noBroadcast, "-1", "SELECT max(a.id + b.id) FROM range(600000) a JOIN range(50000) b ON if(a.id % 10 = 0, a.id, 7) = b.id",
			`\. A hot key put 90% of stage \d in one of its 64 partitions: \(7\) in about \d+ rows`},
		{"flint.spill.threshold", "64KB", "SELECT id FROM range(100000) SORT BY hash(id)", `spilled to disk, mostly by Sort`},
		{noBroadcast, "-1", "SELECT explode(sequence(1, id + 20000)) FROM range(1)", `An estimate was bad: Generate .* gave 20000 rows`},
		{noBroadcast, "-1", "SELECT sha2(string(id), 512) AS `</script>` FROM range(100000)",
			`^\d+% of the work went to Project \[sha2.*</script>\](, mostly to sha2.*)?\.$`},
	} {
		s := open(t, flint.Cores(2), flint.Conf(c.key, c.value))
		if _, err := s.Exec(t.Context(), c.query); err != nil {
			t.Fatal(err)
		}
		if page := profileOf(t, s); page.Title != c.query || !regexp.MustCompile(c.want).MatchString(page.Summary) {
			t.Errorf("%s: the profile of %q says %q", c.query, page.Title, page.Summary)
		}
	}
}

func TestProfileHasShufflesDecisionsAndTasks(t *testing.T) {
	s := open(t)
	if err := s.WriteProfile(&strings.Builder{}); !errors.Is(err, types.ErrorClass("NOTHING_TO_PROFILE")) {
		t.Errorf("before any query: %v", err)
	}
	for _, statement := range []string{"SELECT id % 1000, count(*) FROM range(0, 5000, 1, 4) GROUP BY 1", "SHOW TABLES"} {
		if _, err := s.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	page := profileOf(t, s)
	if len(page.Shuffles) != 1 || len(page.Shuffles[0].Written) != 64 || len(page.Shuffles[0].Read) >= 64 {
		t.Fatalf("the shuffles are %+v", page.Shuffles)
	}
	var balance int64
	for i, size := range slices.Concat(page.Shuffles[0].Written, page.Shuffles[0].Read) {
		if balance += size; i >= 64 {
			balance -= 2 * size
		}
	}
	if balance != 0 || page.RowsRead != 5000 || page.Stages[0].Name != "stage 1" || page.Stages[0].Done != 4 {
		t.Errorf("%d bytes were written but not read, of %d rows in %+v", balance, page.RowsRead, page.Stages)
	}
	var changed []string
	for _, line := range slices.Concat(page.Revisions[0].Before, page.Revisions[0].After) {
		if line.Changed {
			changed = append(changed, line.Text)
		}
	}
	if len(changed) != 1 || !strings.Contains(changed[0], "AQEShuffleRead coalesced") {
		t.Errorf("%+v changed %q", page.Revisions[0].Decisions, changed)
	}
}

func TestProfileCountsCacheHits(t *testing.T) {
	s := open(t)
	cached := s.Range(0, 10).Cache()
	for hits := range int64(2) {
		must(cached.Count(t.Context()))(t)
		if page := profileOf(t, s); page.CacheHits != hits || page.CacheMisses != 1-hits || (page.Stages[0].Name == "filling a cache") != (hits == 0) {
			t.Errorf("run %d has %d hits and %d misses in %+v", hits, page.CacheHits, page.CacheMisses, page.Stages)
		}
	}
}

func TestObserverSeesProgressAndTheEnd(t *testing.T) {
	const endless = "SELECT max(hash(id)) FROM range(1000000000000)"
	for _, query := range []string{endless, "SELECT id FROM range(9) WHERE id < (" + endless + ")"} {
		s := open(t)
		ctx, cancel := context.WithCancel(t.Context())
		var events []flint.Progress
		_, err := s.Exec(flint.Observe(ctx, func(p flint.Progress) {
			if events = append(events, p); p.RowsRead > 0 {
				cancel()
			}
		}), query)
		cancel()
		during, last := events[len(events)-2], events[len(events)-1]
		if !errors.Is(err, context.Canceled) || during.Done || during.Tasks == 0 || !last.Done || last.RowsRead < during.RowsRead {
			t.Errorf("got %v after %+v", err, events)
		}
		page := profileOf(t, s)
		if source := page.Operators[len(page.Operators)-1]; page.Outcome != "cancelled" || source.Figures.Rows != last.RowsRead {
			t.Errorf("the query was %s, and its source is %+v", page.Outcome, source.Figures)
		}
	}

	var last flint.Progress
	_, err := open(t).Exec(flint.Observe(t.Context(), func(p flint.Progress) { last = p }), "CREATE TABLE t AS FROM range(5)")
	if err != nil || !last.Done || last.RowsWritten != 5 || last.FilesWritten != 1 || last.TasksDone != last.Tasks {
		t.Errorf("got %v after %+v", err, last)
	}
}
