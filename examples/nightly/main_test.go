package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint"
)

func TestNightAfterNight(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := flint.Open(flint.Warehouse(t.TempDir()))
	check(err)
	defer func() { check(s.Close()) }()
	logs, rejects := t.TempDir(), t.TempDir()
	change := func(id, day int, status string) string {
		return fmt.Sprintf(`{"id": %d, "changed": "2025-03-%02dT10:00:00Z", "status": %q}`, id, day, status)
	}
	arrive := func(name string, lines ...string) {
		check(os.WriteFile(filepath.Join(logs, name), []byte(strings.Join(lines, "\n")), 0o600))
	}
	run := func(wantReport, wantOrders string) {
		t.Helper()
		var report strings.Builder
		check(job{session: s, logs: logs, rejects: rejects, report: &report}.run(t.Context()))
		orders, err := flint.Collect[flint.Row](t.Context(), s.SQL("SELECT id, status FROM orders ORDER BY id"))
		check(err)
		if report.String() != wantReport || fmt.Sprint(orders) != wantOrders {
			t.Errorf("got %q and %v, want %q and %s", &report, orders, wantReport, wantOrders)
		}
	}

	arrive("a.jsonl", change(1, 1, "new"), change(2, 2, "paid"), change(2, 1, "new"), "{oops")
	arrive("b.jsonl.part", change(9, 1, "new"))
	run("a.jsonl: 2 new, 0 updated, 1 rejected\n", "[[1 new] [2 paid]]")
	run("", "[[1 new] [2 paid]]")

	// The change of order 2 comes late, and is older than what the table has.
	arrive("b.jsonl", change(1, 3, "sent"), change(2, 1, "held"), change(3, 3, "new"), `{"id": 4}`)
	const final = "[[1 sent] [2 paid] [3 new]]"
	run("b.jsonl: 1 new, 1 updated, 1 rejected\n", final)

	// This is what runs leave that are killed between their two commits.
	_, err = s.Exec(t.Context(), "DELETE FROM loaded_files")
	check(err)
	run("a.jsonl: 0 new, 0 updated, 1 rejected\nb.jsonl: 0 new, 0 updated, 1 rejected\n", final)
	if n, err := s.Read().JSON(filepath.Join(rejects, "*")).Count(t.Context()); n != 2 {
		t.Errorf("%d lines are set aside (%v), want 2", n, err)
	}
}
