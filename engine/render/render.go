package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/flint/flint/format"
	_ "github.com/flint/flint/format/all" // fills the registry
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Formats names the formats.
var Formats = []string{
	"table", "vertical", "csv", "tsv", "json", "jsonl", "markdown", "spreadsheet", "json-strings", "arrow",
}

// Style says how a result is to look. Only a table heeds more than the Format.
type Style struct {
	Format string
	// Width and MaxRows, unless they are 0, are the most columns of the screen and rows of the result to fill.
	Width, MaxRows int
	Color          bool
	// IsPlan marks a result whose one cell is lines of text.
	IsPlan bool
}

// Writer writes one result.
type Writer interface {
	// Write takes flat vectors, which it may keep.
	Write(*vector.Batch) error
	// Finish ends a result that is complete.
	Finish() error
}

// Check returns an error unless there is such a format.
func Check(format string) error {
	if !slices.Contains(Formats, format) {
		return types.ErrorClass("UNKNOWN_OUTPUT_FORMAT").Errorf("there is no format %q; Flint has %s", format, strings.Join(Formats, ", "))
	}
	return nil
}

// New returns a writer of rows with the given columns, whose timestamps are shown in a zone.
func New(out io.Writer, style Style, schema types.Schema, zone *time.Location, settings conf.Settings) (Writer, error) {
	if err := Check(style.Format); err != nil {
		return nil, err
	}
	base := output{out: out, schema: schema, zone: zone}
	switch {
	case style.Format == "json-strings":
		return newStringsWriter(base), nil
	case len(schema) == 0:
		return silent{}, nil
	case (style.Format == "table" || style.Format == "vertical") && style.IsPlan:
		return planWriter{base}, nil
	case style.Format == "table":
		return newTable(base, style), nil
	case style.Format == "vertical":
		return newVertical(base), nil
	case style.Format == "markdown":
		return newMarkdown(base), nil
	case style.Format == "spreadsheet":
		return newSpreadsheet(base), nil
	}
	encoding, err := format.NewFileEncoding("", style.Format, schema, nil, settings)
	if err != nil {
		return nil, err
	}
	return encodedWriter{out, encoding.NewEncoder(nil), encoding.NewFile()}, nil
}

// output is what the formats of this package have in common.
type output struct {
	// cell is scratch space for the text of one value.
	cell   []byte
	out    io.Writer
	schema types.Schema
	zone   *time.Location
	buffer []byte
}

// text returns a value that is not NULL as a cast to STRING does, but binary in hexadecimal.
func (o *output) text(v *vector.Vector, row int) string {
	if v.Type == types.Binary {
		return fmt.Sprintf("%X", v.Bytes(row))
	}
	o.cell = cast.AppendText(o.cell[:0], o.zone, v, row)
	return string(o.cell)
}

func (o *output) flush() error {
	_, err := o.out.Write(o.buffer)
	o.buffer = o.buffer[:0]
	return err
}

// encodedWriter writes a format that files have too.
type encodedWriter struct {
	out     io.Writer
	encoder format.Encoder
	file    format.Assembler
}

func (w encodedWriter) Write(batch *vector.Batch) error {
	piece, err := w.encoder.Encode(batch)
	if err != nil {
		return err
	}
	return w.file.Append(w.out, piece)
}

func (w encodedWriter) Finish() error { return w.file.Finish(w.out) }

type silent struct{}

func (silent) Write(*vector.Batch) error { return nil }
func (silent) Finish() error             { return nil }

type planWriter struct{ output }

func (w planWriter) Write(batch *vector.Batch) error {
	_, err := io.WriteString(w.out, VisibleLines(w.text(batch.Columns[0], 0)))
	return err
}

func (planWriter) Finish() error { return nil }
