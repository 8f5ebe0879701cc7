package excel

import (
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/types"
)

// remarkOnGaps is given the numbers of the columns that are read.
func (t *table) remarkOnGaps(used []int) {
	for at := 1; at < len(used); at++ {
		if used[at] > used[at-1]+1 {
			left := area{place{t.firstRow(), used[0]}, place{t.area.last.row, used[at-1]}}
			t.remark("the empty column %s is skipped; if it parts two tables, read one with %s",
				place{column: used[at-1] + 1}, t.call("range => '%s'", left))
			return
		}
	}
}

// remarkOnCells names, in each column, the first cell that is not read as it might seem to be.
func (t *table) remarkOnCells() {
	type remarked struct{ failure, stray, digits bool }
	done := make([]remarked, len(t.columns))
	for _, r := range t.rows {
		for _, c := range r.cells {
			at := t.positions[c.column]
			column := t.columns[at]
			switch {
			case c.kind == failed && !done[at].failure:
				done[at].failure = true
				t.remark("%s holds %.40s, which is read as NULL, as are any other errors in the column %s", r.placeOf(c), c.text, column.name)
			case !done[at].digits && c.mayHaveLostDigits():
				done[at].digits = true
				t.remark("%s holds %s, and Excel keeps only 15 digits of a number, so its last ones may be lost", r.placeOf(c), c.text)
			case !done[at].stray && t.isStray(c, column):
				done[at].stray = true
				t.remark("%.60q in %s is unlike other values in the column %s, so that is read as text; settle it with %s, or with another type",
					c, r.placeOf(c), column.name, t.hintCall(column.name, types.String))
			}
		}
	}
}

// isStray reports whether a cell has turned a column with values into text.
func (t *table) isStray(c cell, in column) bool {
	if in.values == blank || in.kind() != freeText || c.isMissing() || t.isTyped(in.name) {
		return false
	}
	if typical := t.typical[c.column]; typical != blank {
		return widest(c.asNumber().kind, typical) == freeText
	}
	return c.kind.isValue()
}

// remarkOnTypedText names the columns that hold only text, and whose first rows would be numbers or dates in a CSV file.
func (t *table) remarkOnTypedText() {
	guesses := t.guessText(t.rows[:min(len(t.rows), sampleRows)])
	for at, column := range t.columns {
		if column.values != blank || !guesses[at].IsTyped() || t.isTyped(column.name) {
			continue
		}
		if likely, _ := guesses[at].Settle(text.Habits{}, t.typed).Result(); likely != types.String {
			t.remark("the column %s looks like %s, but was saved as text, and is read so; settle it with %s, or with STRING",
				column.name, likely, t.hintCall(column.name, likely))
		}
	}
}

// hintCall returns the call with the hints that there are, and one more.
func (t *table) hintCall(name string, to types.Type) string {
	hints := "`" + strings.ReplaceAll(name, "`", "``") + "` " + strings.ToUpper(to.String())
	if t.hints != nil {
		hints = t.options.Text(format.HintsOption, "") + ", " + hints
	}
	return t.call("schemaHints => %s", format.SQLString(hints))
}
