package csv

import (
	"bytes"
	"slices"

	"github.com/flint/flint/format/text"
)

const (
	// sampleRows is how many rows the dialect and the header are found from.
	sampleRows = 1000
	// mostPreamble is the most rows above a header.
	mostPreamble = 30
)

// sample is the first rows of a file, as one dialect reads them. Rows with no values are left out.
type sample struct {
	dialect
	rows []row
	// width is the commonest number of fields, and agreeing the number of rows that have it and no flaw.
	width, agreeing, flaws int

	guesser *text.Guesser
	// guesses come from the later rows, which are surely data. typed counts those that are not text.
	guesses []text.Guess
	typed   int
}

type row struct {
	cells      []string
	line       []byte
	start, end int
	afterBlank bool
}

// filled counts the cells that are not empty.
func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r row) isComment() bool { return r.line[0] == '#' }

func readSample(d dialect, head *text.Chunk, settings *text.Settings) *sample {
	t := &sample{dialect: d, guesser: text.NewGuesser(settings)}
	s := scanner{dialect: d}
	widths := map[int]int{}
	for at, blank := head.At, false; len(t.rows) < sampleRows; {
		r := row{start: s.skipBlank(head.Data, at)}
		if r.start == len(head.Data) {
			break
		}
		r.end = s.record(head.Data, r.start)
		r.line = head.Data[r.start:r.end]
		r.afterBlank = blank || r.start > at
		if s.flaw == unclosedQuote && !head.Last {
			break
		}
		at = nextLine(head.Data, r.end)
		if blank = allBare(s.fields, r.line, d.quote); blank {
			continue
		}
		for _, field := range s.fields {
			r.cells = append(r.cells, string(bytes.TrimSpace(field)))
		}
		t.rows = append(t.rows, r)
		if s.flaw > noFlaw {
			t.flaws++
		}
		if n := len(r.cells); s.flaw <= strayQuote {
			widths[n]++
			if widths[n] > t.agreeing || widths[n] == t.agreeing && n > t.width {
				t.width, t.agreeing = n, widths[n]
			}
		}
	}
	t.guessTypes()
	return t
}

// allBare reports whether a record is nothing but delimiters and spaces.
func allBare(fields [][]byte, line []byte, quote byte) bool {
	return allEmpty(fields) && bytes.IndexByte(line, quote) < 0
}

func (t *sample) guessTypes() {
	full := slices.DeleteFunc(slices.Clone(t.rows), func(r row) bool { return len(r.cells) != t.width })
	if last := len(full) - 1; last > 0 && isTotals(full[last].cells, t.guesser) {
		full = full[:last]
	}
	t.guesses = make([]text.Guess, t.width)
	for _, r := range full[min(mostPreamble, 3*len(full)/4):] {
		for i, cell := range r.cells {
			t.guesser.Add(&t.guesses[i], []byte(cell))
		}
	}
	for _, guess := range t.guesses {
		if guess.IsTyped() {
			t.typed++
		}
	}
}

// count returns how many of a row's cells in typed columns are values of those types, and how many are other text.
func (t *sample) count(r row) (fits, misfits int) {
	for i, cell := range r.cells[:min(len(r.cells), len(t.guesses))] {
		guess := t.guesses[i]
		if !guess.IsTyped() || text.IsNullWord([]byte(cell)) {
			continue
		}
		t.guesser.Add(&guess, []byte(cell))
		if guess.IsText() {
			misfits++
		} else {
			fits++
		}
	}
	return fits, misfits
}

// quotesAll reports whether even numbers are quoted.
func (t *sample) quotesAll() bool {
	between := []byte(`"` + t.delimiter + `"`)
	hasBareField := func(r row) bool { return bytes.Count(r.line, between) < len(r.cells)-1 }
	return t.typed > 0 && t.width > 1 && !slices.ContainsFunc(t.rows, hasBareField)
}
