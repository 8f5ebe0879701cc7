package jdbc

import (
	"strings"
	"testing"
)

var tableNames = map[string]string{
	"Orders": `"orders"`, "a.B_1.Å$": `"a"."b_1"."Å$"`, `"A.b"."c""d"`: `"A.b"."c""d"`, "`a``\"b`": "\"a`\"\"b\"",
	"": "", "a.": "", ".a": "", "a b": "", "a;b": "", `"a`: "", `"a"b`: "", `"a""`: "", `""`: "", "\"a\x00\"": "", "a--": "",
}

func TestQuoteTable(t *testing.T) {
	for name, want := range tableNames {
		got, err := PostgreSQL.quoteTable(name)
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", name, got, err, want)
		}
	}
}

func FuzzQuoteTable(f *testing.F) {
	for name := range tableNames {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		quoted, err := PostgreSQL.quoteTable(name)
		if err != nil {
			return
		}
		for i, piece := range strings.Split(quoted, `"`) {
			if isOutside := i%2 == 0; isOutside && piece != "" && piece != "." {
				t.Errorf("%q leaves %q outside the quotes", name, piece)
			}
		}
		if again, err := PostgreSQL.quoteTable(quoted); again != quoted {
			t.Errorf("%q becomes %q, and then %q, %v", name, quoted, again, err)
		}
	})
}
