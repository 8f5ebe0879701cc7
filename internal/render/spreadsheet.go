package render

import (
	"cmp"
	"encoding/csv"
	"regexp"

	"github.com/flint/flint/internal/vector"
)

// spreadsheet writes CSV for Excel and its kind: with a byte-order mark, CRLF, and an apostrophe before text that
// they would otherwise compute or convert.
type spreadsheet struct {
	output
	rows   *csv.Writer
	fields []string
}

// convertible matches what a spreadsheet takes for a formula, a number, a date, a time or a boolean.
var convertible = regexp.MustCompile(`^\s*[=+\-@＝＋－＠]|^[\t\r]|^\s*[$(.]?\d[\d\s.,:/%)eE+\-]*$|^(?i:true|false)$`)

func newSpreadsheet(base output) *spreadsheet {
	w := &spreadsheet{output: base, rows: csv.NewWriter(base.out), fields: make([]string, len(base.schema))}
	w.rows.UseCRLF, w.buffer = true, []byte("\uFEFF")
	return w
}

func asText(text string) string {
	if convertible.MatchString(text) {
		return "'" + text
	}
	return text
}

// begin writes the header, unless it is out.
func (w *spreadsheet) begin() error {
	if len(w.buffer) == 0 {
		return nil
	}
	for i, field := range w.schema {
		w.fields[i] = asText(field.Name)
	}
	return cmp.Or(w.flush(), w.rows.Write(w.fields))
}

func (w *spreadsheet) Write(batch *vector.Batch) error {
	err := w.begin()
	for row := 0; row < batch.Len && err == nil; row++ {
		for i, column := range batch.Columns {
			switch {
			case column.IsNull(row):
				w.fields[i] = ""
			case column.Layout() >= vector.Intervals:
				w.fields[i] = asText(w.text(column, row))
			default:
				w.fields[i] = w.text(column, row)
			}
		}
		err = w.rows.Write(w.fields)
	}
	return err
}

func (w *spreadsheet) Finish() error {
	err := w.begin()
	w.rows.Flush()
	return cmp.Or(err, w.rows.Error())
}
