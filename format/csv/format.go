package csv

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// maxColumns is the most fields in a record, as it is by default in Spark.
const maxColumns = 20480

// decoding is the options of one read.
type decoding struct {
	text.Format
	options                *format.Options
	dialect                dialect
	header                 bool
	skipRows               int
	totalsRow              string
	nullValue, emptyValue  string
	nan, infinity, negated string // the spellings of NaN, and of the two infinities
	preferDate             bool
	// byName is set if a file's fields are matched with the columns by name, and not by position.
	byName bool

	layouts sync.Map // from a *text.Document to its *layout
}

// layout is what the head of one file says.
type layout struct {
	dialect
	// names has one for each field. They are those of the header, if there is one.
	names []string
	// headerLine, which cannot be a row of values, is dropped wherever it occurs again, as it does where files were joined.
	headerLine string
	// quotesAll is set if even numbers are quoted, so that quotes cannot tell the empty string from NULL.
	quotesAll bool
}

// Open returns the format that reads the files, with the given columns or else with those that it finds in them.
func Open(ctx context.Context, all []storage.File, schema types.Schema, o *format.Options, session conf.Settings) (*text.Format, error) {
	f := newDecoding(schema, o, session)
	infer := o.Bool("inferSchema", f.Settings.Detect)
	err := cmp.Or(o.Err(), checkTypes(schema))
	switch {
	case err != nil:
	case schema == nil:
		err = f.findSchema(ctx, all, infer)
	case f.Settings.Detect:
		_, err = f.Documents(ctx, all) // for their remarks
	}
	return &f.Format, err
}

func newDecoding(schema types.Schema, o *format.Options, session conf.Settings) *decoding {
	f := &decoding{
		Format:  text.Format{Settings: text.NewSettings("csv", o, session), Schema: schema},
		options: o, dialect: readDialect(o, dialect{delimiter: ",", quote: '"', escape: '\\'}),
		header: o.Bool("header", false), skipRows: o.Int("skipRows", 0), totalsRow: o.Choice("totalsRow", "", "skip", "keep"),
		nullValue: o.Text("nullValue", ""), emptyValue: o.Text("emptyValue", ""), preferDate: o.Bool("preferDate", true),
		nan: o.Text("nanValue", "NaN"), infinity: o.Text("positiveInf", "Inf"), negated: o.Text("negativeInf", "-Inf"),
	}
	f.Describe, f.byName = f.describe, f.Settings.Detect && schema == nil
	f.dialect.inCell = f.Settings.LineEnd != nil
	o.Refuse("charToEscapeQuoteEscaping", string([]byte{f.dialect.escape}))
	o.Refuse("enforceSchema", "true")
	return f
}

func checkTypes(schema types.Schema) error {
	for _, field := range schema {
		if !text.FitsInField(field.Type) {
			return format.ErrType.Errorf("CSV cannot hold the column %s, of type %s", field.Name, field.Type)
		}
	}
	return nil
}

func (f *decoding) describe(doc *text.Document, head text.Head) (err error) {
	chunk := &text.Chunk{Doc: doc, Data: head.Text, Last: head.Whole}
	for range min(f.skipRows, len(head.Text)) {
		chunk.At = nextLine(chunk.Data, chunk.At)
	}
	l := &layout{dialect: f.dialect}
	if f.Settings.Detect {
		err = f.detect(l, chunk)
	} else {
		err = f.readHeader(l, chunk)
	}
	if err != nil {
		return err
	}
	doc.Start = int64(chunk.At)
	if f.Settings.LineEnd != nil {
		doc.Cut = f.Settings.CutAtLineEnd
	} else if l.multiLine && l.quote != 0 {
		doc.Cut = l.cut
	}
	doc.NewParser = func(rows *text.Rows) text.Parser { return f.newParser(l, rows) }
	f.layouts.Store(doc, l)
	if f.Settings.Detect {
		return doc.SetEnding(head, f.ending(l))
	}
	return nil
}

func nextLine(data []byte, at int) int {
	if at = text.LineEnd(data, at); at+1 < len(data) && data[at] == '\r' && data[at+1] == '\n' {
		at++
	}
	return min(at+1, len(data))
}

// readHeader names the columns as Spark does.
func (f *decoding) readHeader(l *layout, head *text.Chunk) error {
	s, rest := f.newRecords(l), *head
	if !s.next(&rest) {
		return nil
	}
	if f.header {
		head.At = rest.At
		if s.end == len(head.Data) && !head.Last {
			return head.Errorf(text.ErrLimit, s.start, "the header is too long, or a quote in it is never closed")
		}
	}
	counts := map[string]int{}
	for _, field := range s.fields {
		counts[f.Settings.NameKey(string(field))]++
	}
	for i, field := range s.fields {
		name := string(field)
		if !f.header || name == "" || name == f.nullValue {
			name = defaultName(i)
		} else if counts[f.Settings.NameKey(name)] > 1 {
			name += strconv.Itoa(i)
		}
		l.names = append(l.names, name)
	}
	return nil
}

func defaultName(position int) string { return "_c" + strconv.Itoa(position) }

func (f *decoding) layoutOf(doc *text.Document) *layout {
	l, _ := f.layouts.Load(doc)
	return l.(*layout)
}

func (l *layout) position(name string) int {
	if at := slices.Index(l.names, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(l.names, func(own string) bool { return strings.EqualFold(own, name) })
}
