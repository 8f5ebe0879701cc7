package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/lazy"
)

var (
	// Of equally good delimiters the comma comes last, since it is the likeliest to occur inside values.
	delimiters            = []string{"\t", ";", "|", ","}
	delimitersByExtension = map[string]string{".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
	excelHint             = lazy.Regexp(`^"?sep=([^\r\n])"?[\r\n]`)
)

// detectDialect prefers the delimiter of the extension, if that splits every line evenly. Any other has to split the
// first line. One column is the last resort.
func (f *decoding) detectDialect(head *text.Chunk) (*sample, error) {
	if hint := excelHint().FindSubmatch(head.Data[head.At:]); hint != nil {
		head.At = nextLine(head.Data, head.At)
		return f.sampleWith(string(hint[1]), head), nil
	} else if f.options.Has("sep") || f.options.Has("delimiter") {
		return f.sampleWith(f.dialect.delimiter, head), nil
	}
	extension := format.ParseFileName(head.Doc.Path).Extension
	named := delimitersByExtension[extension]
	usual := cmp.Or(named, ",")
	var candidates []*sample
	var belowTitle *sample
	for _, delimiter := range delimiters {
		if !bytes.Contains(head.Data, []byte(delimiter)) {
			continue
		}
		t := f.sampleWith(delimiter, head)
		if t.width < 2 || float64(t.agreeing) < leastShare*float64(len(t.rows)-t.preamble()) {
			continue
		}
		switch first := t.preamble(); {
		case len(t.rows[first].cells) < 2:
		case delimiter == usual || len(t.rows[0].cells) > 1 || t.isSetApart(first):
			candidates = append(candidates, t)
		case t.typed > 0:
			belowTitle = t
		}
	}
	if len(candidates) == 0 && belowTitle != nil {
		return nil, head.Errorf(text.ErrAmbiguous, head.At, "this is a title above columns that %q separates, or the name of "+
			"the only column; %s", belowTitle.delimiter,
			head.Doc.Advice("sep => '"+strings.ReplaceAll(belowTitle.delimiter, "\t", `\t`)+"'", "another sep"))
	} else if len(candidates) == 0 {
		return f.sampleWith(usual, head), nil
	}
	best := slices.MaxFunc(candidates, func(a, b *sample) int {
		rank := func(t *sample) float64 {
			if t.delimiter == named && t.isEven() {
				return 2
			}
			return t.score()
		}
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.typed-b.typed, a.width/(2*b.width+1)-b.width/(2*a.width+1))
	})
	for _, other := range candidates {
		if other != best && other.isEven() && other.typed >= best.typed {
			head.Remark(head.At, "the delimiter is taken to be %q, though %q splits every line evenly too; the option sep settles it",
				best.delimiter, other.delimiter)
		}
	}
	return best, nil
}

// sampleWith takes quotes to be doubled, unless more rows agree if they are escaped by backslashes.
func (f *decoding) sampleWith(delimiter string, head *text.Chunk) *sample {
	d := dialect{delimiter: delimiter, quote: '"', escape: '"', multiLine: true, trimLeft: isSpaced(head, delimiter)}
	doubled := readSample(readDialect(f.options, d), head, f.Settings)
	if !bytes.Contains(head.Data, []byte(`\"`)) {
		return doubled
	}
	d.escape = '\\'
	if escaped := readSample(readDialect(f.options, d), head, f.Settings); escaped.score() > doubled.score() {
		return escaped
	}
	return doubled
}

// isSpaced reports whether a space follows nearly every delimiter, and so is part of it.
func isSpaced(head *text.Chunk, delimiter string) bool {
	count := func(after string) int { return bytes.Count(head.Data, []byte(delimiter+after)) }
	return count(" ") > 0 && 10*count(" ") >= 9*(count("")-count("\n")-count("\r"))
}

// leastShare of the rows must agree, or the delimiter is only part of some values.
const leastShare = 0.4

// table returns the rows that a delimiter has to split: all but a preamble that is plain whatever the delimiter.
func (t *sample) table() []row {
	if first := t.preamble(); t.isSetApart(first) {
		return t.rows[first:]
	}
	return t.rows
}

// score is the share of the table's rows that agree, less a little for each flaw.
func (t *sample) score() float64 {
	if len(t.rows) == 0 {
		return 0
	}
	rows := max(len(t.table()), t.agreeing)
	return (float64(t.agreeing) - 0.1*float64(t.flaws)) / float64(rows)
}

// isEven reports whether the table's rows all have the same fields, but for a delimiter at the end.
func (t *sample) isEven() bool {
	return t.flaws == 0 && !slices.ContainsFunc(t.table(), func(r row) bool {
		return len(r.cells) != t.width && len(r.cells) != t.namedWidth()
	})
}

// namedWidth leaves out the last columns if no row has a value in them.
func (t *sample) namedWidth() int {
	width := t.width
	for width > 1 && !t.hasValuesAt(width-1, 0) {
		width--
	}
	return width
}

func (t *sample) hasValuesAt(column, fromRow int) bool {
	return slices.ContainsFunc(t.rows[fromRow:], func(r row) bool { return column < len(r.cells) && r.cells[column] != "" })
}
