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
		"BEGIN\nIF a THEN BEGIN\nSELECT ';\n';\nEND;\nEND\nIF;\nEND\n;\nBEGIN;\n",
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

func TestCutKnowsBlocks(t *testing.T) {
	for _, first := range []string{
		"BEGIN", "BEGIN TRANSACTION", "BEGIN END", "SELECT begin", "BEGIN NOT ATOMIC BEGIN END; END",
		"BEGIN a: BEGIN SELECT 1; END a; IF x THEN BEGIN END; ELSE BEGIN SELECT 2; END; END IF; END",
		"BEGIN DECLARE EXIT HANDLER FOR SQLSTATE '22012' BEGIN SELECT 1; END; REPEAT BEGIN SELECT 1; END; UNTIL x END REPEAT; END",
		"BEGIN CASE x WHEN 1 THEN BEGIN END; END CASE; SELECT CASE WHEN a THEN begin ELSE begin END, w.end FROM t ORDER BY end; END",
		"BEGIN SELECT begin end; SELECT 'END;' /* END; */; END",
		"BEGIN SELECT 1;",
	} {
		if got, rest, _ := sql.Cut(first + "; SELECT 2; SELECT 3"); got != first || rest != " SELECT 2; SELECT 3" {
			t.Errorf("%q is cut as %q", first, got)
		}
	}
}
