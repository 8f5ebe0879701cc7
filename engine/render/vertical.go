package render

import (
	"fmt"
	"strings"

	"github.com/flint/flint/internal/vector"
)

// vertical gives each value a line of its own, which suits rows that are wider than the screen.
type vertical struct {
	output
	// labels are the names of the columns, at one width.
	labels []string
	count  int64
}

func newVertical(base output) *vertical {
	w := &vertical{output: base}
	var names []cell
	width := 0
	for i, field := range w.schema {
		names = append(names, newCell(Visible(field.Name), false))
		width = max(width, names[i].width)
	}
	for _, name := range names {
		w.labels = append(w.labels, name.text+strings.Repeat(" ", width-name.width))
	}
	return w
}

func (w *vertical) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		w.count++
		w.buffer = fmt.Appendf(w.buffer, "── row %d ──\n", w.count)
		for i, value := range w.cells(batch, row) {
			w.buffer = fmt.Appendf(w.buffer, "%s │ %s\n", w.labels[i], value.text)
		}
	}
	return w.flush()
}

func (w *vertical) Finish() error {
	w.buffer = append(w.buffer, Counted(w.count, "row")+"\n"...)
	return w.flush()
}
