package render

import (
	"strings"

	"github.com/flint/flint/internal/vector"
)

// markdownEscaper keeps text from being read as markup, or as the end of its cell.
var markdownEscaper = func() *strings.Replacer {
	var pairs []string
	for _, c := range "\\`*_[]<>|&~$" {
		pairs = append(pairs, string(c), `\`+string(c))
	}
	return strings.NewReplacer(pairs...)
}()

type markdown struct{ output }

func newMarkdown(base output) *markdown {
	w := &markdown{base}
	w.line(func(i int) string { return markdownEscaper.Replace(Visible(w.schema[i].Name)) })
	w.line(func(i int) string {
		if w.schema[i].Type.IsNumeric() {
			return "---:"
		}
		return "---"
	})
	return w
}

func (w *markdown) line(cell func(column int) string) {
	for i := range w.schema {
		w.buffer = append(append(append(w.buffer, "| "...), cell(i)...), ' ')
	}
	w.buffer = append(w.buffer, "|\n"...)
}

func (w *markdown) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		w.line(func(i int) string {
			if batch.Columns[i].IsNull(row) {
				return "*NULL*"
			}
			return markdownEscaper.Replace(Visible(w.text(batch.Columns[i], row)))
		})
	}
	return w.flush()
}

func (w *markdown) Finish() error { return w.flush() }
