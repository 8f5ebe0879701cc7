package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte("bo 1\nada 4\nbo 2\nada 5\nbo 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), path, &out); err != nil || out.String() != "ada 4.50\nbo 1.67\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
