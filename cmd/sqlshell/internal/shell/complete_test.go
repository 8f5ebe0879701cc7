package shell

import (
	"strings"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/sql"
)

func TestFieldsAreCompleted(t *testing.T) {
	columns, err := sql.ParseSchema(
		"id INT, `ship to` STRUCT<city: STRING>, lines ARRAY<STRUCT<n: INT, item: STRUCT<sku: INT>>>")
	if err != nil {
		t.Fatal(err)
	}
	for before, want := range map[string]string{
		"SELECT lines.": "n item", "SELECT id, o.LINES[0].item.": "sku", "SELECT `ship to`.": "city",
		"SELECT o.": "", "SELECT id.": "", "SELECT lines.n, ": "",
	} {
		if got := strings.Join(format.Names(fieldsAfter(before, columns)), " "); got != want {
			t.Errorf("after %q: got %q, want %q", before, got, want)
		}
	}
}
