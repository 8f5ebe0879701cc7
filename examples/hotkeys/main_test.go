package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, skewed(), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), path, &out); err != nil || !regexp.MustCompile(`^guest has about (4[6-9]|5[0-4])% of the lines\n$`).MatchString(out.String()) {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

// skewed gives half of the lines to one key.
func skewed() (text []byte) {
	for i := range 20_000 {
		text = fmt.Appendf(text, "guest x\nuser%d x\n", i%500)
	}
	return text
}
