package sql_test

import (
	"strings"
	"testing"

	"github.com/flint/flint/sql"
)

func countEnds(text string) int {
	count := 0
	for _, rest, found := sql.Cut(text); found; _, rest, found = sql.Cut(rest) {
		count++
	}
	return count
}

// A line has an end if and only if Cut finds more statements with it than without.
func FuzzEndFinder(f *testing.F) {
	for _, seed := range []string{
		"SELECT 'a;\nb;\n';\nSELECT 1; SELECT\n2;",
		"SELECT 'a\n'';\n\\';\n\\\n';\n",
		"SELECT r'a\n\\';\n\"b;\n';\n\";\n",
		"SELECT `a;\n``;\n\\`;\n",
		"/* a; /* b;\n*/ ;\n/* ; */ ;\n*/ ; -- c;\n-- ';\n;\n",
		"/* a *\n/ ; /\n* ; */ ;\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/*+") {
			t.Skip("a hint is read as a comment until it is closed")
		}
		var finder sql.EndFinder
		read := ""
		for line := range strings.Lines(text) {
			want := countEnds(read+line) > countEnds(read)
			if got := finder.HasEnd(line); got != want {
				t.Fatalf("after %q, the line %q gives %v", read, line, got)
			}
			read += line
		}
	})
}
