package csv

import (
	"strconv"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/kernel"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// NewCellReader returns what from_csv reads with. The vector is a struct, none of whose fields is nested.
func NewCellReader(v *vector.Vector, o *format.Options, session conf.Settings) text.CellReader {
	f := newDecoding(nil, o, session)
	f.dialect.inCell = true
	p := &parser{records: f.newRecords(&layout{dialect: f.dialect})}
	for i, field := range v.Type.Fields() {
		if field.Name != f.Settings.CorruptColumn {
			p.targets = append(p.targets, target{f.NewColumn(field, "", v.Children[i]), len(p.targets)})
		}
	}
	return func(data []byte, row int) bool {
		p.record(data, 0)
		wellFormed := len(p.fields) == len(p.targets)
		for i := range p.targets {
			t := &p.targets[i]
			if value := p.value(i); value == nil || !t.Parse(t.Vector, row, value) && !p.parseSpecial(t, row, value) {
				t.Vector.SetNull(row)
				wellFormed = wellFormed && value == nil
			}
		}
		return wellFormed
	}
}

// NewCellWriter returns what to_csv writes with. The type is a struct.
func NewCellWriter(t types.Type, o *format.Options, session conf.Settings) text.Appender {
	w := newWriter(t.Fields(), o, session)
	appendRow := w.newRowWriter()
	var fields vector.Batch
	return func(dst []byte, v *vector.Vector, row int) []byte {
		fields.Columns = v.Children
		dst = appendRow(dst, &fields, row)
		return dst[:len(dst)-len(w.lineEnd)]
	}
}

// CellType returns the struct that holds a record.
func CellType(data []byte, o *format.Options, session conf.Settings) (types.Type, error) {
	f, doc := newDecoding(nil, o, session), &text.Document{}
	f.dialect.inCell = true
	f.layouts.Store(doc, &layout{dialect: f.dialect})
	r := f.newInferrer(doc)
	r.record(data, 0)
	fields := make([]types.Field, len(r.fields))
	for i := range fields {
		if fields[i] = (types.Field{Name: "_c" + strconv.Itoa(i), Type: types.String}); len(r.value(i)) > 0 {
			fields[i].Type = r.typeOf(r.value(i), types.Null)
		}
	}
	return types.Struct(fields...), o.Err()
}

// nestedAppender writes a nested value as a cast does, but with the options' spellings of times and of NULL.
func (w *writer) nestedAppender(t types.Type) text.Appender {
	if !t.IsNested() {
		return w.output.NewAppender(t)
	}
	var parts []text.Appender
	for _, field := range t.Fields() {
		parts = append(parts, w.nestedAppender(field.Type))
	}
	brackets := map[bool]string{true: "[]", false: "{}"}[t.Kind() == types.KindArray]
	return func(dst []byte, v *vector.Vector, row int) []byte {
		from, to, mark := row, row+1, ""
		if t.Kind() != types.KindStruct {
			from, to = kernel.Range(v, row)
		}
		dst = append(dst, brackets[0])
		for at := from; at < to; at++ {
			for i, child := range v.Children {
				if t.Kind() == types.KindMap && i == 1 {
					mark = " -> "
				}
				if !child.IsNull(at) {
					dst = parts[i](append(dst, mark...), child, at)
				} else if w.nullValue != "" {
					dst = append(append(dst, mark...), w.nullValue...)
				} else {
					dst = append(dst, strings.TrimSuffix(mark, " ")...)
				}
				mark = ", "
			}
		}
		return append(dst, brackets[1])
	}
}
