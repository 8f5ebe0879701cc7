package json

import (
	"bytes"
	"cmp"
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// decoding is the options of one read.
type decoding struct {
	text.Format
	multiLine, primitivesAsString, prefersDecimal, dropAllNull, inferTimestamp bool
	syntax                                                                     syntax
	// keys has, by a column's path, the names that it has in the files, where those are not just its own.
	keys map[string][]string
	// variantColumn, if set, names the one column, which takes each record whole.
	variantColumn      string
	allowDuplicateKeys bool
}

// Open returns the format that reads the files, with the given columns or else with those that it finds in them.
func Open(ctx context.Context, all []storage.File, schema types.Schema, o *format.Options, session conf.Settings) (*text.Format, error) {
	f := newDecoding(schema, o, session)
	if f.variantColumn != "" {
		return &f.Format, cmp.Or(o.Err(), f.useVariantColumn())
	}
	if err := o.Err(); err != nil || schema != nil {
		return &f.Format, err
	}
	return &f.Format, f.findSchema(ctx, all)
}

func newDecoding(schema types.Schema, o *format.Options, session conf.Settings) *decoding {
	f := &decoding{
		Format:    text.Format{Settings: text.NewSettings("json", o, session), Schema: schema},
		multiLine: o.Bool("multiLine", false), primitivesAsString: o.Bool("primitivesAsString", false),
		prefersDecimal: o.Bool("prefersDecimal", false), dropAllNull: o.Bool("dropFieldIfAllNull", false),
		inferTimestamp: o.Bool("inferTimestamp", false), variantColumn: o.Text("singleVariantColumn", ""),
		allowDuplicateKeys: conf.VariantDuplicateKeys.Get(session),
	}
	f.Describe = f.describe
	f.syntax = readSyntax(o)
	return f
}

func (f *decoding) describe(doc *text.Document, head text.Head) error {
	if f.multiLine || f.Settings.Detect && !hasObjectLines(head) {
		doc.Sequential = true
		doc.Cut = func(text []byte) int { return cutValues(f.syntax.withoutComments(text)) }
	} else if f.Settings.LineEnd != nil {
		doc.Cut = f.Settings.CutAtLineEnd
	}
	doc.NewParser = func(rows *text.Rows) text.Parser { return f.newParser(doc, rows) }
	if f.Settings.Detect {
		return text.CheckPlainText(&text.Chunk{Doc: doc, Data: head.Text})
	}
	return nil
}

// hasObjectLines reports whether a file starts with two lines that each hold an object.
func hasObjectLines(head text.Head) bool {
	rest := head.Text
	for range 2 {
		rest = bytes.TrimSpace(rest)
		end := text.LineEnd(rest, 0)
		if !bytes.HasPrefix(rest, []byte("{")) || !bytes.HasSuffix(bytes.TrimSpace(rest[:end]), []byte("}")) {
			return false
		}
		rest = rest[end:]
	}
	return true
}
