package excel

import (
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/format/text"
)

// mostNotes is how many rows above a table, or below it, may be skipped.
const mostNotes = 30

// sampleRows is how many rows show what is usual in a column.
const sampleRows = 200

// findHeader takes the titles and the header from the rows.
func (t *table) findHeader() error {
	if len(t.rows) == 0 {
		return nil
	}
	t.findTypical()
	if t.header == "false" {
		return nil
	}
	if titles := t.countTitles(); titles > 0 && t.area.first.row == 0 {
		t.remark("%.60q in row %d%s is skipped as a title; settle it with %s, or with another first row",
			t.rows[0].cells[0], t.rows[0].number, andMore(titles), t.rangeCall(t.rows[titles].number, t.area.last.row))
		t.rows = t.rows[titles:]
	}
	first := t.rows[0]
	fits, misfits := t.count(first)
	if t.header == "" && fits > 0 && !hasYears(first, t.rows[1:]) {
		if misfits == 0 {
			t.remark("row %d is read as data, as it has values like those below; settle it with %s, or with false",
				first.number, t.call("header => true"))
			return nil
		}
		t.remark("row %d is read as the header, though some of its values are like those below; settle it with %s, or with true",
			first.number, t.call("header => false"))
	}
	t.labels = first
	t.rows = t.rows[1:]
	return nil
}

// findTypical looks at rows that are likely to be records: those after the first few.
func (t *table) findTypical() {
	sample := t.rows[min(mostNotes+1, (len(t.rows)+1)/2):]
	sample = sample[:min(len(sample), sampleRows)]
	t.typical = make([]kind, sheetColumns+1)
	// Each cell of text cancels a value.
	lead := make([]int, sheetColumns+1)
	for _, r := range sample {
		for _, c := range r.cells {
			if c.kind.isValue() {
				lead[c.column]++
				t.typical[c.column] = c.kind
			} else if !c.isMissing() {
				lead[c.column]--
			}
		}
	}
	for column := range lead {
		if lead[column] <= 0 {
			t.typical[column] = blank
		}
	}
}

// isMissing reports whether a cell is NULL in a column that is not text.
func (c cell) isMissing() bool {
	const longestNullWord = 16 // with spaces around it
	return c.kind <= failed || c.kind == freeText && len(c.text) <= longestNullWord && text.IsNullWord([]byte(strings.TrimSpace(c.text)))
}

// count returns how many of a row's cells are like the values in their columns, and how many are unlike them.
func (t *table) count(r row) (fits, misfits int) {
	for _, c := range r.cells {
		typical := t.typical[c.column]
		if typical == blank || c.isMissing() {
			continue
		}
		if widest(c.asNumber().kind, typical) == freeText {
			misfits++
		} else {
			fits++
		}
	}
	return fits, misfits
}

// isNames reports whether a row has text above values, and no such values.
func (t *table) isNames(r row) bool {
	fits, misfits := t.count(r)
	return fits == 0 && misfits > 0
}

// countTitles counts the rows above the table. Each has fewer cells than its first row, and there must be a sign that the
// table starts there: names above values, or else a gap, or nothing but lone cells above several.
func (t *table) countTitles() (count int) {
	var widestAbove int
	for at := 1; at < min(len(t.rows), mostNotes+1); at++ {
		r, above := t.rows[at], t.rows[at-1]
		widestAbove = max(widestAbove, len(above.cells))
		if len(r.cells) <= widestAbove {
			continue
		}
		fits, _ := t.count(r)
		isSetApart := t.followsBlank(at) || widestAbove == 1 && len(r.cells) > 2
		isBelowNames := count > 0 && t.isNames(t.rows[count])
		if t.isNames(r) || hasYears(r, t.rows[at+1:]) || isSetApart && !isBelowNames && (fits == 0 || widestAbove == 1 && !t.isNames(above)) {
			count = at
		}
	}
	return count
}

// hasYears reports whether the numbers in a row are years in order, above other numbers.
func hasYears(r row, below []row) bool {
	var years []int
	for _, c := range r.cells {
		if c.kind.isValue() && !c.isYear() {
			return false
		} else if c.isYear() {
			year, _ := strconv.Atoi(c.text)
			years = append(years, year)
		}
	}
	if len(years) < 2 || len(below) == 0 || slices.ContainsFunc(below[0].cells, cell.isYear) {
		return false
	}
	if years[0] > years[1] {
		slices.Reverse(years)
	}
	return slices.IsSorted(years) && years[0] < years[1]
}

func (c cell) isYear() bool {
	return c.kind == integer && len(c.text) == 4 && c.text >= "1700" && c.text <= "2100"
}

// checkHeaders drops the rows that repeat the header, and doubts those that look like another.
func (t *table) checkHeaders() error {
	isSame := func(a, b cell) bool { return a.column == b.column && a.String() == b.String() }
	repeats := func(r row) bool { return slices.EqualFunc(r.cells, t.labels.cells, isSame) && t.isNames(r) }
	if at := slices.IndexFunc(t.rows, repeats); at >= 0 {
		t.remark("rows that repeat the header, such as row %d, are skipped", t.rows[at].number)
		t.rows = slices.DeleteFunc(t.rows, repeats)
	}
	if t.header != "" {
		return nil
	}
	for at, r := range t.rows {
		if len(r.cells) < 2 || !t.isNames(r) {
			continue
		}
		if _, misfits := t.count(r); at == 0 && (misfits > 1 || t.isMergedAcross(t.labels)) {
			return t.doubt("row %d looks like units or a second header; settle it with %s, or with header => true to keep it as data",
				r.number, t.rangeCall(r.number, t.area.last.row))
		}
		start := at
		if at > 1 && t.rows[at-1].isNote() { // its title
			start--
		}
		if start > 0 && t.area.last.row == 0 && t.followsBlank(start) {
			return t.doubt("row %d looks like the header of another table; settle it with %s, or with header => true to keep it as data",
				r.number, t.rangeCall(t.firstRow(), t.rows[start-1].number))
		}
	}
	return nil
}

func (t *table) followsBlank(at int) bool { return t.rows[at].number > t.rows[at-1].number+1 }
