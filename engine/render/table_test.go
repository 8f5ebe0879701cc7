package render

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// drawn returns the table of some rows of text, which come in batches of one.
func drawn(t *testing.T, style Style, names []string, rows [][]string) string {
	schema, columns := make(types.Schema, len(names)), make([]types.Type, len(names))
	for i, name := range names {
		schema[i], columns[i] = types.Field{Name: name, Type: types.String}, types.String
	}
	var out strings.Builder
	w, err := New(&out, style, schema, time.UTC, conf.Settings{})
	for i := 0; i < len(rows) && err == nil; i++ {
		batch := vector.NewBatch(nil, columns)
		for c, value := range rows[i] {
			batch.Columns[c].AppendString(value)
		}
		batch.Len = 1
		err = w.Write(batch)
	}
	if err == nil {
		err = w.Finish()
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTableFitsAndLinesUp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word ", "東京", "👩‍👩‍👧", "🇳🇴", "e\u0301", "\x1b[31m", "\n", "\u009b", "\u202e", "\xff"}
	line := func(n int) (cells []string) {
		for range n {
			var text string
			for range r.IntN(12) {
				text += pieces[r.IntN(len(pieces))]
			}
			cells = append(cells, text)
		}
		return cells
	}
	for range 300 {
		columns, style := 1+r.IntN(12), Style{Format: "table", Width: 20 + r.IntN(100), MaxRows: r.IntN(4)}
		text := drawn(t, style, line(columns), [][]string{line(columns), line(columns), line(columns)})
		lines := strings.Split(text, "\n")
		for _, l := range lines[:len(lines)-2] {
			if width := uniseg.StringWidth(l); width > style.Width || width != uniseg.StringWidth(lines[0]) ||
				strings.ContainsAny(l, "\x1b\u009b\u202e") {
				t.Fatalf("in %d columns:\n%s", style.Width, text)
			}
		}
	}
}

func TestLongAndWideTableKeepsItsEnds(t *testing.T) {
	var rows [][]string
	for _, row := range "123456" {
		rows = append(rows, []string{string(row), "b", "c", "d" + string(row)})
	}
	const want = `┌────────┬───┬────────┐
│ a      │ … │ d      │
│ string │ … │ string │
├────────┼───┼────────┤
│ 1      │ … │ d1     │
│ 2      │ … │ d2     │
│ ·      │ … │ ·      │
│ 6      │ … │ d6     │
└────────┴───┴────────┘
6 rows (3 shown), 4 columns (2 shown)
`
	if got := drawn(t, Style{Format: "table", Width: 25, MaxRows: 3}, []string{"a", "b", "c", "d"}, rows); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSpreadsheetKeepsTextAsText(t *testing.T) {
	for _, text := range []string{"=A1", " +1", "-x", "@sum", "\t=1", "＝1", "007", "1e5", "3/4", "12:30 PM", "$5", "TRUE", "MARCH1", "1-Jan"} {
		if asText(text) != "'"+text {
			t.Errorf("%q is not marked as text", text)
		}
	}
	for _, text := range []string{"", "Oslo", "a=b", "May", "Mark 2", "1st Avenue", "x@example.com"} {
		if asText(text) != text {
			t.Errorf("%q is changed", text)
		}
	}
}
