package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/flint/flint/internal/vector"
)

// measuredRows is how many rows of a table that is shown whole are held back to find its widths.
const measuredRows = 10_000

// table draws a box around a result. With a MaxRows it keeps the first and the last rows, and counts the rest.
type table struct {
	output
	Style
	// head is the first rows, or those that are next to be drawn. tail is batches that end with the last rows.
	head     [][]cell
	tail     []*vector.Batch
	tailRows int
	count    int64
	// layout is nil until the header is drawn.
	layout *layout
}

type cell struct {
	text  string
	width int
	isDim bool
}

func newCell(text string, isDim bool) cell { return cell{text, uniseg.StringWidth(text), isDim} }

func newTable(base output, style Style) *table { return &table{output: base, Style: style} }

func (o *output) cells(batch *vector.Batch, row int) []cell {
	cells := make([]cell, len(batch.Columns))
	for i, column := range batch.Columns {
		if column.IsNull(row) {
			cells[i] = newCell("NULL", true)
		} else if text := o.labelled(column, row); text == "NULL" {
			cells[i] = newCell("'NULL'", false)
		} else {
			cells[i] = newCell(Visible(text), false)
		}
	}
	return cells
}

func (t *table) Write(batch *vector.Batch) error {
	t.count += batch.Rows()
	for row := 0; row < batch.Len && (t.MaxRows == 0 || len(t.head) < t.MaxRows); row++ {
		t.head = append(t.head, t.cells(batch, row))
	}
	if t.MaxRows > 0 {
		for t.tail, t.tailRows = append(t.tail, batch), t.tailRows+batch.Len; t.tailRows-t.tail[0].Len >= t.MaxRows; {
			t.tail, t.tailRows = t.tail[1:], t.tailRows-t.tail[0].Len
		}
	} else if t.count >= measuredRows {
		t.drawHead()
		return t.flush()
	}
	return nil
}

func (t *table) Finish() error {
	shown := t.count
	if t.MaxRows > 0 && t.count > int64(t.MaxRows) {
		t.head = append(t.head[:(t.MaxRows+1)/2], slices.Repeat([]cell{newCell("·", true)}, len(t.schema)))
		t.head, shown = append(t.head, t.lastRows(t.MaxRows/2)...), int64(t.MaxRows)
	}
	t.drawHead()
	t.rule("└", "┴", "┘")
	summary := Counted(t.count, "row")
	if shown < t.count {
		summary += fmt.Sprintf(" (%d shown)", shown)
	}
	if visible := len(t.layout.columns) - 1; t.layout.isCut {
		summary += fmt.Sprintf(", %s (%d shown)", Counted(int64(len(t.schema)), "column"), visible)
	}
	t.buffer = append(t.paint(t.buffer, summary, true), '\n')
	return t.flush()
}

// Counted returns a number with its noun: 1 row, 2 rows.
func Counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (t *table) lastRows(n int) (rows [][]cell) {
	skip := t.tailRows - n
	for _, batch := range t.tail {
		for row := max(skip, 0); row < batch.Len; row++ {
			rows = append(rows, t.cells(batch, row))
		}
		skip -= batch.Len
	}
	return rows
}

func (t *table) drawHead() {
	if t.layout == nil {
		names, kinds := make([]cell, len(t.schema)), make([]cell, len(t.schema))
		for i, field := range t.schema {
			names[i], kinds[i] = newCell(Visible(field.Name), false), newCell(Visible(field.Type.String()), true)
		}
		t.layout = newLayout(append([][]cell{names, kinds}, t.head...), t.Width)
		t.rule("┌", "┬", "┐")
		t.row(names)
		t.row(kinds)
		t.rule("├", "┼", "┤")
	}
	for _, row := range t.head {
		t.row(row)
	}
	t.head = t.head[:0]
}

func (t *table) paint(dst []byte, text string, isDim bool) []byte {
	if isDim && t.Color {
		return append(append(append(dst, "\x1b[2m"...), text...), "\x1b[0m"...)
	}
	return append(dst, text...)
}

func (t *table) rule(left, middle, right string) {
	spans := make([]string, len(t.layout.widths))
	for i, width := range t.layout.widths {
		spans[i] = strings.Repeat("─", width+2)
	}
	t.buffer = append(t.paint(t.buffer, left+strings.Join(spans, middle)+right, true), '\n')
}

func (t *table) row(cells []cell) {
	for i, column := range t.layout.columns {
		c := cell{ellipsis, 1, true}
		if column != hiddenColumns {
			c = cells[column]
		}
		if t.Width > 0 {
			c = c.cutTo(t.layout.widths[i])
		}
		before, after := 1, max(t.layout.widths[i]-c.width, 0)+1
		if column != hiddenColumns && t.schema[column].Type.IsNumeric() {
			before, after = after, before
		}
		t.buffer = append(t.paint(t.buffer, "│", true), strings.Repeat(" ", before)...)
		t.buffer = append(t.paint(t.buffer, c.text, c.isDim), strings.Repeat(" ", after)...)
	}
	t.buffer = append(t.paint(t.buffer, "│", true), '\n')
}
