package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// nullRowMark starts a row of NULLs, which would otherwise be an empty line, or like those that end a spreadsheet.
const nullRowMark = `""`

// writer is the options of one write.
type writer struct {
	dialect
	output                *text.Output
	schema                types.Schema
	quoteAll              bool
	nullValue, emptyValue string
	lineEnd               string
	// forDetection quotes what detection would otherwise take for something else.
	forDetection bool
	// special marks the bytes that make a field need quotes.
	special [256]bool
}

// NewEncoding returns the writer of CSV with these columns.
func NewEncoding(schema types.Schema, o *format.Options, session conf.Settings) (format.Encoding, error) {
	output := newWriter(schema, o, session).output
	if output.Portable {
		return output, o.Err()
	}
	return output, cmp.Or(checkTypes(schema), o.Err())
}

func newWriter(schema types.Schema, o *format.Options, session conf.Settings) *writer {
	w := &writer{output: text.NewOutput(".csv", o, session), schema: schema, quoteAll: o.Bool("quoteAll", false),
		nullValue: o.Text("nullValue", ""), emptyValue: o.Text("emptyValue", `""`), lineEnd: o.Text("lineSep", "\n")}
	defaults := dialect{delimiter: ",", quote: '"', escape: '"'}
	if !w.output.Portable {
		defaults.escape, defaults.trimLeft, defaults.trimRight = '\\', true, true
	}
	w.dialect = readDialect(o, defaults)
	o.Refuse("escapeQuotes", "true")
	for _, c := range []byte{w.delimiter[0], w.quote, '\n', '\r'} {
		w.special[c] = true
	}
	w.forDetection = o.Bool("forDetection", false) && w.quote == '"'
	if o.Bool("header", w.output.Portable) {
		w.output.Header = w.header(text.NewGuesser(text.NewSettings("csv", format.NewOptions(nil), session)))
	}
	w.output.NewRowWriter = w.newRowWriter
	return w
}

func (w *writer) header(guesser *text.Guesser) string {
	var header []byte
	for i, field := range w.schema {
		header = w.appendDelimiter(header, i)
		if w.forDetection && (guesser.IsValue(field.Name) || strings.ContainsAny(field.Name, ",;|\t")) {
			header = w.appendQuoted(header, []byte(field.Name))
		} else {
			header = w.appendField(header, []byte(field.Name), i == 0)
		}
	}
	return string(header) + w.lineEnd
}

func (w *writer) appendDelimiter(dst []byte, column int) []byte {
	if column == 0 {
		return dst
	} else if len(w.delimiter) == 1 {
		return append(dst, w.delimiter[0])
	}
	return append(dst, w.delimiter...)
}

func (w *writer) newRowWriter() func([]byte, *vector.Batch, int) []byte {
	appenders := make([]text.Appender, len(w.schema))
	for i, field := range w.schema {
		appenders[i] = w.newAppender(field.Type, i == 0)
	}
	null := w.nullValue
	if w.quoteAll {
		null = string(w.appendQuoted(nil, []byte(null)))
	}
	marksNulls := null == "" && (w.forDetection || w.output.Portable && len(w.schema) == 1)
	headerLine := strings.TrimSuffix(w.output.Header, w.lineEnd)
	return func(dst []byte, rows *vector.Batch, row int) []byte {
		start := len(dst)
		for i, v := range rows.Columns {
			dst = w.appendDelimiter(dst, i)
			if v.Nulls != nil && v.Nulls[row] {
				dst = append(dst, null...)
			} else {
				dst = appenders[i](dst, v, row)
			}
		}
		if marksNulls && len(dst)-start == (len(w.schema)-1)*len(w.delimiter) {
			dst = slices.Insert(dst, start, []byte(nullRowMark)...)
		} else if w.forDetection && string(dst[start:]) == headerLine && headerLine[0] != w.quote {
			dst = w.quoteFirstField(dst, start)
		}
		return append(dst, w.lineEnd...)
	}
}

// quoteFirstField keeps the row at a position from being taken for the header again.
func (w *writer) quoteFirstField(dst []byte, start int) []byte {
	first, _, _ := bytes.Cut(dst[start:], []byte(w.delimiter))
	dst = slices.Insert(dst, start+len(first), w.quote)
	return slices.Insert(dst, start, w.quote)
}

func (w *writer) newAppender(t types.Type, first bool) text.Appender {
	bare := w.output.NewAppender(t)
	switch {
	case t.Kind() == types.KindString:
		return func(dst []byte, v *vector.Vector, row int) []byte {
			return w.appendField(dst, vector.Values[vector.View](v)[row].Bytes(v.Buffers), first)
		}
	case t.IsNested() && !w.output.Portable:
		bare = w.nestedAppender(t)
	case t == types.Binary:
		layout := map[bool]string{true: "%X", false: "[% X]"}[w.output.Portable]
		bare = func(dst []byte, v *vector.Vector, row int) []byte { return fmt.Appendf(dst, layout, v.Bytes(row)) }
	case t.IsNumeric() && !w.quoteAll && bytes.ContainsAny([]byte(w.delimiter[:1]), ",;|\t"):
		return bare
	}
	var scratch []byte
	return func(dst []byte, v *vector.Vector, row int) []byte {
		scratch = bare(scratch[:0], v, row)
		return w.appendField(dst, scratch, first)
	}
}

func (w *writer) appendField(dst, value []byte, first bool) []byte {
	for w.trimLeft && len(value) > 0 && value[0] <= ' ' {
		value = value[1:]
	}
	for w.trimRight && len(value) > 0 && value[len(value)-1] <= ' ' {
		value = value[:len(value)-1]
	}
	if len(value) == 0 {
		return append(dst, w.emptyValue...)
	}
	// Readers may trim what is not quoted, or take it for a comment.
	quoted := w.quoteAll || first && value[0] == cmp.Or(w.comment, '#') || w.output.Portable && len(calendar.Trim(value)) < len(value)
	for _, c := range value {
		if w.special[c] {
			quoted = true
			break
		}
	}
	if quoted && w.quote != 0 {
		return w.appendQuoted(dst, value)
	}
	return append(dst, value...)
}

func (w *writer) appendQuoted(dst, value []byte) []byte {
	dst, from := append(dst, w.quote), 0
	for i, c := range value {
		if c == w.quote || c == w.escape {
			dst, from = append(append(dst, value[from:i]...), cmp.Or(w.escape, w.quote)), i
		}
	}
	return append(append(dst, value[from:]...), w.quote)
}
