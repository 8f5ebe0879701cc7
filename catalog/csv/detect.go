package csv

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flint/flint/catalog/text"
	"github.com/flint/flint/internal/vector"
)

// sampleRows is how many rows the dialect and the header are found from.
const sampleRows = 1000

// table is the first rows of a file, as one dialect reads them.
type table struct {
	dialect
	rows []row
	// width is the commonest number of fields, and agreeing the number of rows that have it and no flaw.
	width, agreeing, flaws int
}

type row struct {
	cells      []string
	start, end int
	afterBlank bool
}

// filled counts the cells that are not empty.
func (r row) filled() int {
	return len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
}

func readTable(d dialect, head *text.Chunk) table {
	t, s, widths := table{dialect: d}, scanner{dialect: d}, map[int]int{}
	for at, blank := head.At, false; len(t.rows) < sampleRows; {
		r := row{start: s.skipBlank(head.Data, at)}
		if r.start == len(head.Data) {
			break
		}
		r.end, r.afterBlank = s.record(head.Data, r.start), blank || r.start > at
		if s.flaw == unclosedQuote && !head.Last {
			break
		} else if at, blank = nextLine(head.Data, r.end), allEmpty(s.fields); blank {
			continue
		}
		for _, field := range s.fields {
			r.cells = append(r.cells, string(bytes.TrimSpace(field)))
		}
		if t.rows = append(t.rows, r); s.flaw > noFlaw {
			t.flaws++
		}
		if n := len(r.cells); s.flaw <= strayQuote {
			if widths[n]++; widths[n] > t.agreeing || widths[n] == t.agreeing && n > t.width {
				t.width, t.agreeing = n, widths[n]
			}
		}
	}
	return t
}

// score is higher for a dialect under which more rows agree. One column is the last resort.
func (t table) score() float64 {
	if t.width < 2 {
		return 0.4 - 0.3*float64(t.flaws)/float64(len(t.rows)+1)
	}
	return (float64(t.agreeing) - 0.1*float64(t.flaws)) / float64(len(t.rows))
}

var excelHint = regexp.MustCompile(`^"?sep=([^\r\n])"?[\r\n]`)

// detectDialect tries each delimiter, with each way to escape a quote. Of equal ones the comma comes last, since it
// is the likeliest to occur inside values.
func (f *format) detectDialect(head *text.Chunk) table {
	delimiters := []string{"\t", ";", "|", ","}
	if hint := excelHint.FindSubmatch(head.Data[head.At:]); hint != nil {
		delimiters, head.At = []string{string(hint[1])}, nextLine(head.Data, head.At)
	}
	var best table
	try := func(d dialect) {
		t := readTable(readDialect(f.options, d), head)
		if best.delimiter == "" || t.score() > best.score() || t.score() == best.score() && t.width > 2*best.width {
			best = t
		}
	}
	for _, delimiter := range delimiters {
		count := bytes.Count(head.Data, []byte(delimiter))
		if count == 0 && delimiter != delimiters[len(delimiters)-1] {
			continue
		}
		d := dialect{delimiter: delimiter, quote: '"', escape: '"', multiLine: true, trimLeft: isSpaced(head, delimiter)}
		if try(d); bytes.Contains(head.Data, []byte(`\"`)) {
			d.escape = '\\'
			try(d)
		}
	}
	if best.width < 2 && !f.options.Has("sep") && !f.options.Has("delimiter") {
		best = readTable(readDialect(f.options, dialect{delimiter: ",", quote: '"', escape: best.escape, multiLine: true}), head)
	}
	return best
}

// isSpaced reports whether a space follows nearly every delimiter, and so is part of it.
func isSpaced(head *text.Chunk, delimiter string) bool {
	count := func(after string) int { return bytes.Count(head.Data, []byte(delimiter+after)) }
	return count(" ") > 0 && 10*count(" ") >= 9*(count("")-count("\n")-count("\r"))
}

// detect finds a file's dialect and header, and moves past that.
func (f *format) detect(l *layout, head *text.Chunk) error {
	if err := text.CheckPlainText(head); err != nil {
		return err
	}
	t := f.detectDialect(head)
	if l.dialect = t.dialect; len(t.rows) == 0 {
		return nil
	}
	var totals *row
	if last := t.rows[len(t.rows)-1]; head.Last && len(t.rows) > 2 && len(t.rows) < sampleRows && isTotals(last) {
		totals, t.rows = &last, t.rows[:len(t.rows)-1]
	}
	c := newCensus(t, f.Settings)
	l.quotesAll = c.typed > 0 && t.quotesAll(head.Data)
	header, err := f.findHeader(t, c, head)
	if err != nil {
		return err
	}
	if header < 0 {
		l.names = uniqueNames(make([]string, max(1, t.width)))
	} else {
		l.names, head.At = uniqueNames(t.headerCells(header)), t.rows[header].end
		if c.typed > 0 {
			l.headerLine = string(head.Data[t.rows[header].start:t.rows[header].end])
		}
	}
	switch {
	case totals == nil || f.totalsRow == "keep" || c.misfits(*totals) == 0 && totals.filled() == t.width && c.typed == 0:
	case f.totalsRow == "skip":
		head.Doc.End = int64(totals.start)
	default:
		return head.Errorf(text.ErrAmbiguous, totals.start, "the last row looks like totals, which would be counted twice; %s",
			head.Doc.Advice("totalsRow 'skip' or 'keep'"))
	}
	return nil
}

func (t table) quotesAll(data []byte) bool {
	between := []byte(`"` + t.delimiter + `"`)
	return !slices.ContainsFunc(t.rows, func(r row) bool { return bytes.Count(data[r.start:r.end], between) < len(r.cells)-1 }) && t.width > 1
}

var totalsLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt):?$`)

func isTotals(r row) bool {
	first := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	return r.filled() > 1 && totalsLabel.MatchString(r.cells[first])
}

// headerCells leaves out the last columns if they have neither names nor values.
func (t table) headerCells(header int) []string {
	cells := t.rows[header].cells
	for last := len(cells) - 1; last > 0; last-- {
		if slices.ContainsFunc(t.rows[header:], func(r row) bool { return last < len(r.cells) && r.cells[last] != "" }) {
			break
		}
		cells = cells[:last]
	}
	return cells
}

func uniqueNames(cells []string) []string {
	names, taken := make([]string, len(cells)), map[string]bool{}
	for i, name := range cells {
		if name == "" {
			name = defaultName(i)
		}
		for taken[strings.ToLower(name)] {
			name += "_" + strconv.Itoa(i)
		}
		names[i], taken[strings.ToLower(name)] = name, true
	}
	return names
}

// census knows which columns hold typed values, judging by the later rows, which are surely data.
type census struct {
	guesser *text.Guesser
	guesses []text.Guess
	typed   int
}

// mostPreamble is the most rows above a header.
const mostPreamble = 30

func newCensus(t table, settings *text.Settings) *census {
	c := &census{guesser: text.NewGuesser(settings), guesses: make([]text.Guess, t.width)}
	full := slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return len(r.cells) != t.width })
	for _, r := range full[min(mostPreamble, len(full)/2+len(full)/4):] {
		for i, cell := range r.cells {
			c.guesser.Add(&c.guesses[i], []byte(cell))
		}
	}
	for _, guess := range c.guesses {
		if guess.IsTyped() {
			c.typed++
		}
	}
	return c
}

// count returns how many of a row's cells in typed columns are values of those types, and how many are other text.
func (c *census) count(r row) (fits, misfits int) {
	for i, cell := range r.cells[:min(len(r.cells), len(c.guesses))] {
		if guess := c.guesses[i]; guess.IsTyped() && !text.IsNullWord([]byte(cell)) {
			if c.guesser.Add(&guess, []byte(cell)); guess.IsText() {
				misfits++
			} else {
				fits++
			}
		}
	}
	return fits, misfits
}

func (c *census) misfits(r row) int {
	_, misfits := c.count(r)
	return misfits
}

// findHeader returns the position of the header among the rows, or -1. It passes over titles and other notes.
func (f *format) findHeader(t table, c *census, head *text.Chunk) (int, error) {
	if f.options.Has("header") && (!f.header || f.options.Has("skipRows")) {
		return vector.OneIf(f.header) - 1, nil
	}
	at := 0
	for !f.options.Has("skipRows") && at < min(mostPreamble, len(t.rows)-1) && t.isNote(at, c) {
		at++
	}
	fits, misfits := c.count(t.rows[at])
	if !f.header && misfits == 0 && fits > 0 && !hasYears(t.rows[at]) {
		return -1, nil
	}
	if at+2 < len(t.rows) && !f.options.Has("header") && !slices.Equal(t.rows[at].cells, t.rows[at+1].cells) {
		if fits, misfits := c.count(t.rows[at+1]); fits == 0 && misfits > 0 && c.typed > 1 {
			return 0, head.Errorf(text.ErrAmbiguous, t.rows[at+1].start, "the row looks like units or a second header; "+
				"remove it, or %s", head.Doc.Advice("skipRows 1, or header true to keep it as data"))
		}
	}
	return at, nil
}

// isNote reports whether a row stands above the header: it has no value in a typed column, or is too narrow for a row
// of data, and a fuller row of names follows it.
func (t table) isNote(at int, c *census) bool {
	r := t.rows[at]
	for next := at + 1; next < min(len(t.rows), mostPreamble+1); next++ {
		later := t.rows[next]
		if len(later.cells) < t.width-1 || later.filled() <= r.filled() {
			continue
		}
		fits, misfits := c.count(later)
		if c.typed > 0 && (fits == 0 && misfits > 0 || hasYears(later)) {
			return later.filled() > 2 || r.filled() == 1 || later.afterBlank
		} else if c.typed == 0 {
			return later.filled() == t.width && (r.filled() == 1 && (t.width > 2 || len(r.cells) == 1) || later.afterBlank && r.filled() <= 2)
		} else if later.filled() > 2 {
			return false
		}
	}
	return false
}

// hasYears reports whether a row starts with a name and ends with years in order, as the header of a wide table does.
func hasYears(r row) bool {
	if _, err := strconv.ParseFloat(r.cells[0], 64); err == nil || len(r.cells) < 3 {
		return false
	}
	before, _ := strconv.Atoi(r.cells[len(r.cells)-2])
	last, _ := strconv.Atoi(r.cells[len(r.cells)-1])
	return before >= 1900 && last == before+1 && last <= 2100
}
