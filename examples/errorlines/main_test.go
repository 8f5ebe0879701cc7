package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte("INFO a\nERROR b\r\nERROR c\nWARN d\nERROR e"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), path, &out); err != nil || out.String() != `3 ERROR lines; the first are ["ERROR b" "ERROR c"]`+"\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
