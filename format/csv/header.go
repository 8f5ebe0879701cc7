package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/format/text"
)

// findHeader moves past any preamble, and returns the position of the header among the rows, or -1.
func (f *decoding) findHeader(t *sample, head *text.Chunk) (int, error) {
	given := f.options.Has("header")
	if given && !f.header {
		return -1, nil
	}
	at := 0
	if !f.options.Has("skipRows") {
		at = t.preamble()
	}
	first := t.rows[at]
	if at > 0 {
		head.Remark(t.rows[0].start, "%.60q is skipped as a title or comment%s; skipRows 0 keeps it", t.rows[0].line, andMore(at-1))
		head.At = first.start
	}
	if given {
		return at, nil
	}
	fits, misfits := t.count(first)
	switch {
	case fits > 0 && misfits == 0 && !t.isLabels(at):
		return -1, nil
	case t.typed == 0 && t.width > 1 && bytes.HasPrefix(first.line, []byte("# ")):
		return 0, head.Errorf(text.ErrAmbiguous, first.start, "the line may be a comment or the header; %s",
			head.Doc.Advice("comment => '#'", "header => true"))
	case t.typed > 1 && at+2 < len(t.rows) && t.isNames(at+1) && !slices.Equal(first.cells, t.rows[at+1].cells):
		return 0, head.Errorf(text.ErrAmbiguous, t.rows[at+1].start, "the row looks like units or a second header; "+
			"remove it, or %s", head.Doc.Advice("skipRows => 1", "header => true to keep it as data"))
	case t.typed == 0 && first.filled() == 1 && first.cells[0] != "" && t.namedWidth() > 2:
		head.Remark(first.start, "%.60q is taken as the header; if it is a title, skipRows 1 drops it", first.line)
	}
	return at, nil
}

func andMore(lines int) string {
	if lines == 0 {
		return ""
	}
	return ", with " + strconv.Itoa(lines) + " more below it"
}

// preamble counts the rows above the table. There must be evidence that the table starts below them, and each must be
// unlike a row of it.
func (t *sample) preamble() (count int) {
	for at := 1; at < min(len(t.rows), mostPreamble+1); at++ {
		if len(t.rows[at].cells) < t.width-1 || t.rows[at].isComment() && t.rows[at-1].isComment() && !t.isNames(at) {
			continue
		}
		named := t.isNames(at) || t.isLabels(at)
		// Without a row of names, a row with all its delimiters may be a header whose last names are empty.
		mayBePadded := named || t.typed == 0 && t.isSetApart(at) && t.rows[at].afterBlank
		isAbove := func(r row) bool { return t.isNote(r, at, mayBePadded) }
		if (named || t.typed == 0 || t.isSetApart(at)) && all(t.rows[:at], isAbove) {
			count = at
		}
	}
	return count
}

func all(rows []row, test func(row) bool) bool {
	return !slices.ContainsFunc(rows, func(r row) bool { return !test(r) })
}

// isSetApart reports whether a blank line or a comment comes before a row, and not also after it.
func (t *sample) isSetApart(at int) bool {
	if at == 0 {
		return false
	}
	afterComment := t.rows[at-1].isComment() && !t.rows[at].isComment()
	return afterComment || t.rows[at].afterBlank && (at+1 == len(t.rows) || !t.rows[at+1].afterBlank)
}

// isNote reports whether a row could be a title or a comment above the one at a position.
func (t *sample) isNote(r row, first int, mayBePadded bool) bool {
	emptier := r.filled() < t.rows[first].filled()
	if len(r.cells) < min(t.width, len(t.rows[first].cells)) {
		return r.isComment() || emptier && (t.typed > 0 || len(r.cells) == 1 || t.isSetApart(first))
	} else if r.isComment() && len(r.cells) > t.width {
		return true
	}
	fits, _ := t.count(r)
	return mayBePadded && (emptier || r.isComment()) && (fits == 0 || t.isSetApart(first))
}

// isNames reports whether a row has text in typed columns, and no values.
func (t *sample) isNames(at int) bool {
	fits, misfits := t.count(t.rows[at])
	return fits == 0 && misfits > 0
}

// isLabels reports whether a row of values is a header all the same, because they differ in kind from all below.
func (t *sample) isLabels(at int) bool {
	cells, below := t.rows[at].cells, t.rows[at+1:]
	if t.quotesValues(t.rows[at]) && !slices.ContainsFunc(below, t.quotesValues) {
		return true
	}
	if len(below) == 0 || len(cells) < 2 {
		return false
	}
	// pandas numbers its columns from 0, after an unnamed one for the index.
	if cells[0] == "" && len(cells) > 2 && countsFromZero(cells[1:]) {
		return true
	}
	from := slices.IndexFunc(cells, isYear)
	if from < 1 || slices.ContainsFunc(cells[:from], t.guesser.IsValue) {
		return false
	}
	years := cells[from:]
	if slices.ContainsFunc(years, func(cell string) bool { return !isYear(cell) }) || !isMonotonic(years) {
		return false
	}
	return all(below, func(r row) bool {
		values := r.cells[min(from, len(r.cells)):]
		if len(years) == 1 { // one year says little, unless the values below are not even whole
			return len(values) == 1 && strings.ContainsAny(values[0], ".,")
		}
		return len(values) == 0 || slices.ContainsFunc(values, func(cell string) bool { return !isYear(cell) })
	})
}

// quotesValues reports whether a row has a typed value in quotes that it does not need.
func (t *sample) quotesValues(r row) bool {
	if t.quote == 0 || bytes.IndexByte(r.line, t.quote) < 0 {
		return false
	}
	quote := string(rune(t.quote))
	for i, cell := range r.cells[:min(len(r.cells), len(t.guesses))] {
		if t.guesses[i].IsTyped() && !strings.Contains(cell, t.delimiter) && bytes.Contains(r.line, []byte(quote+cell+quote)) &&
			t.guesser.IsValue(cell) {
			return true
		}
	}
	return false
}

func countsFromZero(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func isYear(cell string) bool {
	year, err := strconv.Atoi(cell)
	return err == nil && len(cell) == 4 && year >= 1700 && year <= 2100
}

// isMonotonic reports whether some years all rise, or all fall.
func isMonotonic(years []string) bool {
	for i := 1; i < len(years); i++ {
		if years[i] == years[i-1] || (years[i] > years[i-1]) != (years[1] > years[0]) {
			return false
		}
	}
	return true
}

// headerCells leaves out the last columns if they have neither names nor values.
func (t *sample) headerCells(header int) []string {
	cells := t.rows[header].cells
	for len(cells) > 1 && !t.hasValuesAt(len(cells)-1, header) {
		cells = cells[:len(cells)-1]
	}
	return cells
}
