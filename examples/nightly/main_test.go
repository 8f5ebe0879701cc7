package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/flint/flint"
)

func TestRunningAgainChangesNothing(t *testing.T) {
	dir := t.TempDir()
	s, err := flint.Open(flint.Warehouse(filepath.Join(dir, "warehouse")))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	const first, second = `{"at":"2025-03-01T10:00:00Z","path":"/","status":200}`, `{"at":"2025-03-02T10:00:00Z","path":"/a","status":404}`
	for _, text := range []string{first + "\n{oops\n", second + "\n" + second + "\n{}\n", second + "\n" + second + "\n{}\n"} {
		logs := filepath.Join(t.TempDir(), "log.jsonl")
		if err := os.WriteFile(logs, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, rejected, err := load(t.Context(), s, logs, filepath.Join(dir, "rejects")); err != nil || rejected.Rows != 1 {
			t.Fatalf("got %+v, %v", rejected, err)
		}
	}
	days, err := flint.Collect[flint.Row](t.Context(), s.SQL("SELECT string(day), count(*) FROM visits GROUP BY day ORDER BY day"))
	if got := fmt.Sprint(days); err != nil || got != "[[2025-03-01 1] [2025-03-02 2]]" {
		t.Errorf("got %s, %v", got, err)
	}
}
