package render

import (
	"strings"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/vector"
)

// spreadsheet writes CSV for Excel and its kind: with a byte-order mark, CRLF, and an apostrophe before text that
// they would otherwise compute or convert.
type spreadsheet struct{ output }

const month = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)`

// convertible matches what a spreadsheet takes for a formula, a number, a date, a time, a boolean or an error.
var convertible = lazy.Regexp(`(?i)^(?:\s*[=+\-@＝＋－＠]|[\t\r]|\s*[$€£(.]?\d[\d\s.,:/%)e+\-]*([ap]m)?$|(true|false|#n/a)$|` +
	month + `[\s\-/]*\d[\d\s,\-/]*$|\d+[\s\-/]*` + month + `[\d\s,\-/]*$)`)

func newSpreadsheet(base output) *spreadsheet {
	w := &spreadsheet{base}
	w.buffer = []byte("\uFEFF")
	w.line(func(i int) string { return asText(w.schema[i].Name) })
	return w
}

func asText(text string) string {
	if convertible().MatchString(text) {
		return "'" + text
	}
	return text
}

// line quotes a field that has any delimiter, since a spreadsheet may split on the one of its locale.
func (w *spreadsheet) line(field func(column int) string) {
	for i := range w.schema {
		if i > 0 {
			w.buffer = append(w.buffer, ',')
		}
		text := field(i)
		if strings.ContainsAny(text, ",;\t\"\r\n") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		w.buffer = append(w.buffer, text...)
	}
	w.buffer = append(w.buffer, "\r\n"...)
}

func (w *spreadsheet) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		w.line(func(i int) string {
			column := batch.Columns[i]
			if column.IsNull(row) {
				return ""
			}
			text := w.text(column, row)
			if column.Layout() >= vector.Intervals || text == "-Infinity" {
				return asText(text)
			}
			return text
		})
	}
	return w.flush()
}

func (w *spreadsheet) Finish() error { return w.flush() }
