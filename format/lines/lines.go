package lines

import (
	"bytes"
	"cmp"
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

func init() {
	format.Register(&format.Format{
		Name:        "text",
		Options:     "wholetext lineSep encoding codec",
		NewOpener:   func() format.Opener { return text.NewOpener(open) },
		NewEncoding: newEncoding,
	})
}

func checkSchema(schema types.Schema) error {
	if len(schema) > 1 {
		return format.ErrType.Errorf("the format text has one column, not %d", len(schema))
	}
	if len(schema) == 1 && schema[0].Type.Kind() != types.KindString {
		return format.ErrType.Errorf("the format text holds strings, and the column %s has the type %s", schema[0].Name, schema[0].Type)
	}
	return nil
}

func open(_ context.Context, _ []storage.File, schema types.Schema, o *format.Options, session conf.Settings) (*text.Format, error) {
	if schema == nil {
		schema = types.Schema{{Name: "value", Type: types.String}}
	}
	f := &text.Format{Settings: text.NewSettings("text", o, session), Schema: schema}
	isWhole := o.Bool("wholetext", false)
	f.Describe = func(doc *text.Document, _ text.Head) error {
		if isWhole {
			doc.Sequential = true
			doc.Cut = func([]byte) int { return 0 }
		} else if f.Settings.LineEnd != nil {
			doc.Cut = f.Settings.CutAtLineEnd
		}
		doc.NewParser = func(rows *text.Rows) text.Parser { return &parser{rows: rows, settings: f.Settings, isWhole: isWhole} }
		return nil
	}
	return f, cmp.Or(o.Err(), checkSchema(schema))
}

type parser struct {
	rows     *text.Rows
	settings *text.Settings
	isWhole  bool
}

func (p *parser) Parse(chunk *text.Chunk) error {
	for chunk.At < len(chunk.Data) && !p.rows.Full() {
		end, next := p.record(chunk.Data, chunk.At)
		for _, column := range p.rows.Columns {
			if column.Vector != nil {
				column.Parse(column.Vector, p.rows.Len, chunk.Data[chunk.At:end])
			}
		}
		p.rows.Accept()
		chunk.At = next
	}
	return nil
}

// record returns where the one at a position ends, and where the next starts.
func (p *parser) record(data []byte, at int) (end, next int) {
	if p.isWhole {
		return len(data), len(data)
	} else if p.settings.LineEnd != nil {
		return p.settings.NextLine(data, at)
	}
	end = text.LineEnd(data, at)
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end, end + 2
	}
	return end, min(end+1, len(data))
}

// newEncoding writes NULL as an empty line, as Spark does.
func newEncoding(schema types.Schema, o *format.Options, session conf.Settings) (format.Encoding, error) {
	output, lineEnd := text.NewOutput(".txt", o, session), o.Text("lineSep", "\n")
	output.NewRowWriter = func() func([]byte, *vector.Batch, int) []byte {
		return func(dst []byte, rows *vector.Batch, row int) []byte {
			if len(rows.Columns) > 0 && !rows.Columns[0].IsNull(row) {
				dst = append(dst, rows.Columns[0].Bytes(row)...)
			}
			return append(dst, lineEnd...)
		}
	}
	return output, cmp.Or(o.Err(), checkSchema(schema))
}
