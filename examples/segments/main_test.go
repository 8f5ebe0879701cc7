package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/flint/flint/rdd"
)

func TestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte("a\nthe longest\n\nbc"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), path, &out); err != nil || out.String() != `["the longest"]`+"\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}

	var mu sync.Mutex
	var opened []*os.File
	open = func(path string) (*os.File, error) {
		mu.Lock()
		defer mu.Unlock()
		file, err := os.Open(path)
		opened = append(opened, file)
		return file, err
	}
	c, err := rdd.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = c.Close() }()
	for size := int64(1); size < 20; size++ {
		for _, n := range []int{1, 4} {
			if got, err := lines(c, path, size).Take(t.Context(), n); err != nil || !slices.Equal(got, []string{"a", "the longest", "", "bc"}[:n]) {
				t.Errorf("segments of %d bytes: got %q, %v", size, got, err)
			}
		}
	}
	for _, file := range opened {
		if !errors.Is(file.Close(), os.ErrClosed) {
			t.Fatal("a task left its file open")
		}
	}
}
