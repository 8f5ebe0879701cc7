package command_test

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/storage/commit"
	"github.com/flint/flint/types"
)

// session is a user of the warehouse in a folder. In its statements, $DIR is that folder's parent.
type session struct {
	*engine.Session
	t       *testing.T
	dir     string
	outcome engine.Outcome
	// hook, if set, sees the steps of the session's commits.
	hook commit.Hook
}

func open(t *testing.T, dir string) *session { return openWithin(t, dir, 256<<20) }

func newSession(dir string, memory int64) *engine.Session {
	options := engine.Options{Warehouse: filepath.Join(dir, "warehouse"), MemoryLimit: memory, Cores: 2, TempDir: dir}
	return engine.New(options).NewSession(conf.Settings{})
}

func openWithin(t *testing.T, dir string, memory int64) *session {
	s := &session{Session: newSession(dir, memory), t: t, dir: dir}
	t.Cleanup(func() {
		if s.Close(); s.Budget.Used() != 0 {
			t.Errorf("%d bytes were never released", s.Budget.Used())
		}
		s.Budget.Close()
	})
	return s
}

// try returns the rows of a statement, sorted, as "a|b, c|d".
func (s *session) try(ctx context.Context, text string) (string, error) {
	statement, err := sql.Parse(strings.ReplaceAll(text, "$DIR", filepath.ToSlash(s.dir)))
	if err != nil {
		return "", err
	}
	var rows []string
	s.outcome, err = s.Execute(commit.WithHook(ctx, s.hook), engine.Request{Statement: statement, Yield: func(batch *vector.Batch) bool {
		for row := range batch.Len {
			var cells []string
			for _, column := range batch.Columns {
				cells = append(cells, string(cast.AppendText(nil, time.UTC, column, row)))
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		return true
	}})
	slices.Sort(rows)
	return strings.Join(rows, ", "), err
}

// run returns the rows of the last statement.
func (s *session) run(statements ...string) (rows string) {
	s.t.Helper()
	for _, text := range statements {
		var err error
		if rows, err = s.try(s.t.Context(), text); err != nil {
			s.t.Fatalf("%s: %v", text, err)
		}
	}
	return rows
}

func (s *session) expect(text, want string) {
	s.t.Helper()
	if got := s.run(text); got != want {
		s.t.Errorf("%s:\n got %s\nwant %s", text, got, want)
	}
}

func (s *session) expectError(text string, class types.ErrorClass) {
	s.t.Helper()
	if _, err := s.try(s.t.Context(), text); !errors.Is(err, class) {
		s.t.Errorf("%s: got %v, want %s", text, err, class)
	}
}

// tree returns the paths of all files and folders below a folder.
func tree(t *testing.T, dir string) (paths []string) {
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if path != dir {
			paths = append(paths, filepath.ToSlash(path[len(dir)+1:]))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
