//go:build unix

package command_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/flint/flint/storage/commit"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestCopyKeepsModesAndLinks(t *testing.T) {
	s := open(t, t.TempDir())
	t.Chdir(s.dir)
	check(t, os.MkdirAll("deep/er", 0o777), os.WriteFile("deep/private", []byte("old"), 0o600), os.Symlink("deep/er", "short"),
		os.Symlink("short/../private", "link.csv"), os.Symlink("link.csv", "chain.csv"), os.Symlink("new/file", "dangling.csv"),
		os.Symlink("loop.csv", "loop.csv"))
	for i, c := range []struct{ link, file string }{{"link.csv", "deep/private"}, {"chain.csv", "deep/private"}, {"dangling.csv", "new/file"}} {
		s.run(fmt.Sprintf("COPY (SELECT %d AS n) TO '%s'", i, c.link))
		must(os.Readlink(c.link))(t)
		if got := string(must(os.ReadFile(c.file))(t)); got != fmt.Sprintf("n\n%d\n", i) {
			t.Errorf("after a write to %s, %s holds %q", c.link, c.file, got)
		}
	}
	if mode := must(os.Stat("deep/private"))(t).Mode(); mode != 0o600 {
		t.Errorf("the mode is %v", mode)
	}
	s.expectError("COPY (SELECT 1 AS n) TO 'loop.csv'", commit.ErrWrite)
}

func TestCopyWritesIntoAPipe(t *testing.T) {
	s := open(t, t.TempDir())
	pipe := filepath.Join(s.dir, "pipe.csv")
	check(t, syscall.Mkfifo(pipe, 0o600))
	const statement = "COPY (SELECT repeat('x', 999) AS s FROM range(1000)) TO '$DIR/pipe.csv'"

	// With no reader, only a cancellation ends it.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.atStep(3, func() error { cancel(); return nil })
	if _, err := s.try(ctx, statement); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}

	received := make(chan int)
	go func() {
		data, _ := os.ReadFile(pipe)
		received <- len(data)
	}()
	s.run(statement)
	if size, left := <-received, tree(t, s.dir); size != 2+1000*1000 || len(left) != 1 || must(os.Lstat(pipe))(t).Mode()&fs.ModeNamedPipe == 0 {
		t.Errorf("%d bytes came, and %v is left", size, left)
	}
}

func TestCopyAddsToAnOpenDescriptor(t *testing.T) {
	s := open(t, t.TempDir())
	log := must(os.OpenFile(filepath.Join(s.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666))(t)
	must(log.WriteString("before\n"))(t)
	s.run(fmt.Sprintf("COPY (SELECT 1 AS n) TO '/dev/fd/%d' (format 'csv')", log.Fd()))
	check(t, log.Close())
	if got := string(must(os.ReadFile(log.Name()))(t)); got != "before\nn\n1\n" {
		t.Errorf("the file holds %q", got)
	}
}
