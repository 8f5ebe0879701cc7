package all_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/e2e/sqltest"
)

// functions returns each function once, in the order of their names.
func functions() (all []*builtin.Function) {
	for _, name := range builtin.Names() {
		if f := builtin.Lookup(name); f.Name == name {
			all = append(all, f)
		}
	}
	return all
}

// An example's result is its one row, with commas between the columns.
func TestExamples(t *testing.T) {
	session := sqltest.Default.Open(t)
	for _, f := range functions() {
		if f.Sig == "" || f.Doc == "" || len(f.Examples) == 0 {
			t.Errorf("%s needs a signature, a doc and an example", f.Name)
		}
		for _, example := range f.Examples {
			answer, err := sqltest.Ask(t.Context(), session.SQL(example.Query()))
			if err != nil || len(answer.Rows) != 1 {
				t.Errorf("%s gives %d rows and the error %v", example.SQL, len(answer.Rows), err)
				continue
			}
			var cells []string
			for _, cell := range answer.Rows[0] {
				cells = append(cells, *cmp.Or(cell, new("NULL")))
			}
			if got := strings.Join(cells, ", "); got != example.Result {
				t.Errorf("%s gives %s, want %s", example.SQL, got, example.Result)
			}
		}
	}
}
