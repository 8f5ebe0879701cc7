package excel

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
)

// table is the records in a sheet. Each step of finding them takes from its rows what is not a record.
type table struct {
	*settings
	sheet
	name   string
	epoch  epoch
	merged []merged
	// labels is the header, and has no cells if there is none.
	labels row
	// typical has the kind of most values in each of the sheet's columns, or blank if that holds text.
	typical []kind
	columns columns
	// positions has the place in columns of each of the sheet's.
	positions []int
	remarks   []string
}

// readTable returns one without columns if the workbook is empty.
func (s *settings) readTable(ctx context.Context, input *io.SectionReader) (*table, error) {
	w, err := openWorkbook(ctx, input)
	if err != nil {
		return nil, err
	}
	t := &table{settings: s, epoch: w.epoch}
	entry, err := t.chooseSheet(w)
	if err != nil {
		return nil, err
	}
	t.name = entry.name
	t.sheet, err = w.readSheet(entry, s.area)
	if err != nil || len(t.rows) == 0 {
		return t, err
	}
	steps := []func() error{
		t.clearMerged, t.findHeader, t.dropNotes, t.dropHidden, t.dropTotals, t.checkFormulas, t.checkHeaders, t.fillMerged, t.findColumns,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *table) chooseSheet(w *workbook) (sheetEntry, error) {
	if t.sheetName != "" {
		return w.findSheet(t.sheetName)
	}
	filled, err := w.filledSheets()
	if err != nil || len(filled) == 0 {
		return w.sheets[0], err
	}
	if len(filled) > 1 {
		t.remarks = append(t.remarks, fmt.Sprintf("only the sheet %q is read, and not %s; choose one with %s",
			filled[0].name, listSheets(filled[1:]), t.call("sheet => %s", format.SQLString(filled[0].name))))
	}
	return filled[0], nil
}

func (t *table) remark(message string, args ...any) {
	t.remarks = append(t.remarks, fmt.Sprintf("in the sheet %q, ", t.name)+fmt.Sprintf(message, args...))
}

func (t *table) doubt(message string, args ...any) error {
	return text.ErrAmbiguous.Errorf("in the sheet %q, %s", t.name, fmt.Sprintf(message, args...))
}

// rangeCall returns the call that reads some rows, in the columns that are read now. The last may be 0.
func (t *table) rangeCall(firstRow, lastRow int) string {
	a := area{place{firstRow, t.area.first.column}, place{lastRow, t.area.last.column}}
	if a.last != (place{}) {
		return t.call("range => '%s'", a)
	}
	a.first.column = max(a.first.column, 1)
	return t.call("range => '%s'", a.first)
}

// firstRow returns the number of the header, or else of the first record.
func (t *table) firstRow() int {
	if t.labels.number > 0 {
		return t.labels.number
	}
	return t.rows[0].number
}

func andMore(count int) string {
	if count <= 1 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count-1)
}

// dropNotes drops the lines of text that stand apart below a table of several columns.
func (t *table) dropNotes() error {
	if t.area.last.row > 0 || len(t.labels.cells) < 2 {
		return nil
	}
	first := len(t.rows)
	for at := len(t.rows) - 1; at > 0 && at >= len(t.rows)-mostNotes && t.rows[at].isNote(); at-- {
		if t.followsBlank(at) {
			first = at
		}
	}
	if notes := t.rows[first:]; len(notes) > 0 {
		t.remark("%.60q in row %d%s is skipped as a note; settle it with %s, or with another last row",
			notes[0].cells[0].text, notes[0].number, andMore(len(notes)), t.rangeCall(t.firstRow(), t.rows[first-1].number))
	}
	t.rows = t.rows[:first]
	return nil
}

func (r row) isNote() bool { return len(r.cells) == 1 && r.cells[0].kind == freeText }

func (t *table) dropHidden() error {
	isHidden := func(r row) bool { return r.isHidden }
	if t.hiddenRows == "skip" {
		t.rows = slices.DeleteFunc(t.rows, isHidden)
	} else if at := slices.IndexFunc(t.rows, isHidden); at >= 0 && t.hiddenRows == "" {
		t.remark("rows that are hidden or filtered out, such as row %d, are read too; settle it with %s, or with 'keep'",
			t.rows[at].number, t.call("hiddenRows => 'skip'"))
	}
	return nil
}

func (t *table) dropTotals() error {
	if t.totalsRow == "skip" {
		t.rows = slices.DeleteFunc(t.rows, row.isTotals)
	} else if at := slices.IndexFunc(t.rows, row.isTotals); at >= 0 && t.totalsRow == "" {
		return t.doubt("row %d looks like totals, which would be counted twice; settle it with %s, or with 'keep'",
			t.rows[at].number, t.call("totalsRow => 'skip'"))
	}
	return nil
}

func (r row) isTotals() bool {
	if slices.ContainsFunc(r.cells, func(c cell) bool { return c.isSum }) {
		return true
	}
	hasValue := slices.ContainsFunc(r.cells, func(c cell) bool { return c.kind.isValue() || c.isUncomputed })
	return hasValue && r.cells[0].kind == freeText && format.IsTotalsLabel(strings.TrimSpace(r.cells[0].text))
}

// checkFormulas deals with those that have no result.
func (t *table) checkFormulas() error {
	for _, r := range t.rows {
		for i, c := range r.cells {
			if c.isUncomputed && t.uncomputedFormulas == "null" {
				r.cells[i] = cell{column: c.column}
			} else if c.isUncomputed && t.uncomputedFormulas == "" {
				return t.doubtFormula(r.placeOf(c))
			}
		}
	}
	return nil
}

func (t *table) doubtFormula(at place) error {
	return t.doubt("the formula in %s was saved without being computed; have a spreadsheet program recalculate and save the "+
		"workbook, or settle it with %s, or with 'keep' for what was saved", at, t.call("uncomputedFormulas => 'null'"))
}
