package shell

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint/storage/commit"
)

func TestSignalAroundACommit(t *testing.T) {
	const first, second = "COPY (SELECT 1 AS n) TO 'first.csv';\n", "COPY (SELECT 2 AS n) TO 'second.csv';\n"
	for _, c := range []struct {
		step, script  string
		want          error
		said, written string
	}{
		{"data", first, errInterrupted, "Cancelled.", ""},
		{"sync", first + "-- the end", nil, "what it wrote is kept", "first.csv"},
		{"sync", first + second, errInterrupted, "kept.\nStopped before the statement at line 2.", "first.csv"},
	} {
		t.Chdir(t.TempDir())
		messages, err := os.Create("messages")
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancelCause(t.Context())
		stderr := os.Stderr
		os.Stderr = messages
		ctx = commit.WithHook(ctx, func(name string) error {
			if name == c.step {
				cancel(errInterrupted)
			}
			return nil
		})
		err = run(ctx, &flags{commands: []string{c.script}, format: "csv", dialect: "spark", warehouse: "warehouse"}, nil)
		os.Stderr = stderr
		cancel(nil)
		_ = messages.Close()
		said, _ := os.ReadFile("messages")
		written, _ := filepath.Glob("*.csv")
		if !errors.Is(err, c.want) || !strings.Contains(string(said), c.said) || strings.Join(written, " ") != c.written {
			t.Errorf("%+v: got %v, with %q, and the files %v", c, err, said, written)
		}
	}
}
