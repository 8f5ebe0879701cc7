package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint"
)

// Each query would take several times the limit if a batch had its full number of rows. The answers follow from the
// lengths that the statements ask for.
func TestLongRowsUnderASmallLimit(t *testing.T) {
	session, err := flint.Open(flint.MemoryLimit(32<<20), flint.Warehouse(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	skewed, wide := filepath.Join(t.TempDir(), "skewed.parquet"), filepath.Join(t.TempDir(), "wide.parquet")
	var columns, terms []string
	for i := range 200 {
		columns = append(columns, fmt.Sprintf("id + %d AS c%d", i, i))
		terms = append(terms, fmt.Sprintf("c%d", i))
	}
	unlimited, err := flint.Open(flint.MemoryLimit(4<<30), flint.Warehouse(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unlimited.Close() }()
	for path, query := range map[string]string{
		// A dictionary makes the long rows small in the file, and they come last.
		skewed: "SELECT id, array_repeat(repeat('x', if(id < 20000, 1, 5000)), 10) AS a FROM range(0, 22000, 1, 1)",
		// A page of each column would take over 32 MiB together.
		wide: "SELECT " + strings.Join(columns, ", ") + " FROM range(0, 25000, 1, 1)",
	} {
		if _, err := unlimited.Exec(t.Context(), fmt.Sprintf("COPY (%s) TO '%s'", query, path)); err != nil {
			t.Fatal(err)
		}
	}
	for query, want := range map[string]int64{
		"SELECT count(*) FROM range(2000) WHERE length(repeat(string(id % 10), 50000)) = 50000":                     2000,
		"SELECT count(*) FROM range(2000) WHERE length(repeat(string(id % 10), 50000 + int(rand()))) > 9":           2000,
		"SELECT count(*) FROM range(1000) LATERAL VIEW explode(sequence(1, 10000 + id)) AS x":                       1000*10000 + 999*1000/2,
		"SELECT sum(length(s)) FROM (SELECT rpad(string(id), 20000, 'x') s FROM range(4000) ORDER BY s LIMIT 3000)": 3000 * 20000,
		"SELECT sum(length(a[9]) + id) FROM '" + skewed + "'":                                                       20000 + 2000*5000 + 21999*22000/2,
		"SELECT sum(" + strings.Join(terms, " + ") + ") FROM '" + wide + "'":                                        200*(24999*25000/2) + 25000*(199*200/2),
		"WITH RECURSIVE r(l, s) AS (SELECT 0, rpad(string(id), 1000, 'x') FROM range(5000) " +
			"UNION ALL SELECT l + 1, s || 'y' FROM r WHERE l < 9) SELECT sum(length(s)) FROM r": 5000 * (10*1000 + 45),
	} {
		got, err := flint.Collect[int64](t.Context(), session.SQL(query))
		if err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%.120s: got %v, %v; want %d", query, got, err, want)
		}
	}
}
