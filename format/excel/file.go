package excel

import (
	"io"
	"strconv"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// A batch ends at so many rows, or once its text has so many bytes.
const batchRows, batchBytes = 1024, 4 << 20

// file gives the records of a table as vectors. It is a sequential.File.
type file struct {
	*table
	schema  types.Schema
	setters []setter
}

// newFile gives each column the type that it has in a schema.
func newFile(t *table, schema types.Schema) *file {
	f := &file{table: t, schema: t.columns.schema(t.settings)}
	guesses := t.guessText(t.rows)
	for i, own := range f.schema {
		if at := format.Position(schema, own.Name); at >= 0 {
			f.schema[i].Type = schema[at].Type
		}
		f.setters = append(f.setters, t.newSetter(f.schema[i].Type, guesses[i]))
	}
	return f
}

func (f *file) Schema() types.Schema { return f.schema }

func (f *file) Close() {}

func (f *file) Next(wanted []int) (*vector.Batch, error) {
	rows := f.nextRows()
	if len(rows) == 0 {
		return nil, io.EOF
	}
	batch := &vector.Batch{Len: len(rows)}
	vectors := make([]*vector.Vector, len(f.schema))
	for _, at := range wanted {
		vectors[at] = vector.New(f.schema[at].Type)
		batch.Columns = append(batch.Columns, vectors[at])
	}
	for i, r := range rows {
		for _, c := range r.cells {
			at := f.positions[c.column]
			v := vectors[at]
			if v == nil || c.kind <= failed || v.Type.Kind() != types.KindString && c.isMissing() {
				continue
			}
			v.AppendNulls(i - v.Len())
			if !f.setters[at](v, v.Extend(1), c) {
				return nil, f.misfit(r, c, f.schema[at])
			}
		}
	}
	for _, v := range batch.Columns {
		v.AppendNulls(batch.Len - v.Len())
	}
	return batch, nil
}

func (f *file) misfit(r row, c cell, column types.Field) error {
	var advice string
	if c.kind == freeText && column.Type.IsNumeric() {
		advice = "; the option decimalSeparator says how numbers are written in text"
	} else if c.kind == freeText && coerce.IsDatetime(column.Type) {
		advice = "; the options dateFormat and timestampFormat say how dates are written in text"
	}
	return text.ErrMalformed.Errorf("in the sheet %q, %.60q in %s cannot be read as %s, for the column %s%s",
		f.name, c, r.placeOf(c), column.Type, column.Name, advice)
}

func (f *file) nextRows() []row {
	var count, bytes int
	for count < min(len(f.rows), batchRows) && bytes < batchBytes {
		for _, c := range f.rows[count].cells {
			bytes += len(c.text)
		}
		count++
	}
	rows := f.rows[:count]
	f.rows = f.rows[count:]
	return rows
}

// setter stores a cell in a vector, and reports whether its type has that value.
type setter func(v *vector.Vector, row int, c cell) bool

// newSetter reads cells of text as those of a CSV file with such a hint would be.
func (t *table) newSetter(to types.Type, guess text.Guess) setter {
	if to.Kind() == types.KindString || to == types.Binary {
		return func(v *vector.Vector, row int, c cell) bool {
			v.SetString(row, c.String())
			return true
		}
	}
	found, spelling := guess.Settle(text.Habits{}, t.typed).Result()
	fromText := t.typed.NewSetter(to, t.typed.HintedSpelling(to, found, spelling))
	fromValue := t.plain.NewSetter(to, text.Spelling{})
	return func(v *vector.Vector, row int, c cell) bool {
		if c.kind.isNumber() && coerce.IsDatetime(to) { // a date that has lost its format
			days, _ := strconv.ParseFloat(c.text, 64)
			c = t.epoch.cell(days, date)
		}
		switch {
		case c.kind == freeText:
			// A comma may be decimal, and Spark's reading of decimals would drop it.
			isDoubtful := to.IsNumeric() && !found.IsNumeric() && strings.Contains(c.text, ",")
			return !isDoubtful && fromText(v, row, []byte(strings.TrimSpace(c.text)))
		case c.kind >= timeOfDay && to == durationType:
			vector.Values[int64](v)[row] = c.micros
			return true
		case c.kind == failed, c.kind >= timeOfDay && coerce.IsDatetime(to):
			return false
		}
		return fromValue(v, row, []byte(c.String()))
	}
}
