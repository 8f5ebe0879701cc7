package csv

import (
	"bytes"
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
)

// detect finds a file's dialect and header, and moves past that. A guess that drops a line needs evidence from the
// file, and leaves a remark; without that the line is kept, or the doubt is raised.
func (f *decoding) detect(l *layout, head *text.Chunk) error {
	if err := text.CheckPlainText(head); err != nil {
		return err
	}
	t, err := f.detectDialect(head)
	if err != nil {
		return err
	}
	l.dialect = t.dialect
	if len(t.rows) == 0 {
		return nil
	}
	l.quotesAll = t.quotesAll()
	header, err := f.findHeader(t, head)
	if err != nil {
		return err
	}
	if header < 0 {
		l.names = uniqueNames(make([]string, max(1, t.width)))
		return nil
	}
	l.names = uniqueNames(t.headerCells(header))
	head.At = t.rows[header].end
	if _, misfits := t.count(t.rows[header]); misfits > 0 {
		l.headerLine = string(t.rows[header].line)
	}
	return nil
}

func uniqueNames(cells []string) []string {
	names := slices.Clone(cells)
	for i, name := range names {
		if name == "" {
			names[i] = defaultName(i)
		}
	}
	return format.MakeUnique(names)
}

// ending passes over the rows of bare delimiters at the end of a file, and doubts a row of totals.
func (f *decoding) ending(l *layout) *text.Ending {
	isRecord := func(tail *text.Chunk, start, end int) (bool, error) {
		s := scanner{dialect: l.dialect}
		s.record(tail.Data[:end], start)
		var cells []string
		for _, field := range s.fields {
			cells = append(cells, string(bytes.TrimSpace(field)))
		}
		endsQuotedField := bytes.Count(tail.Data[start:end], []byte{l.quote})%2 == 1
		switch {
		case f.totalsRow == "keep" || endsQuotedField || !isTotals(cells, text.NewGuesser(f.Settings)):
			return true, nil
		case f.totalsRow == "skip":
			return false, nil
		}
		return false, tail.Errorf(text.ErrAmbiguous, start, "the last row looks like totals, which would be counted twice; %s",
			tail.Doc.Advice("totalsRow => 'skip'", "'keep'"))
	}
	return &text.Ending{Filler: l.delimiter + " \t\r\n", IsRecord: isRecord}
}

func isTotals(cells []string, guesser *text.Guesser) bool {
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	return first >= 0 && format.IsTotalsLabel(cells[first]) && slices.ContainsFunc(cells[first+1:], guesser.IsValue)
}
