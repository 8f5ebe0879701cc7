package csv

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/flint/flint/format/text"
)

// records walks the records of chunks.
type records struct {
	scanner
	format *decoding
	layout *layout
	// start and end enclose the present record.
	start, end int
	// repeatsHeader is set once a line has been dropped for that.
	repeatsHeader bool
	// regular is nil if the dialect has no structure. It is in the chunk at offset.
	regular *regularScanner
	offset  int64
}

func (f *decoding) newRecords(l *layout) records {
	r := records{scanner: scanner{dialect: l.dialect}, format: f, layout: l}
	if l.hasStructure() {
		r.regular = &regularScanner{}
	}
	return r
}

// split reads the record at start, and returns where it ends.
func (r *records) split(chunk *text.Chunk) int {
	if r.regular != nil {
		if chunk.Offset != r.offset || len(chunk.Data) != len(r.regular.data) {
			r.regular.forget()
			r.offset = chunk.Offset
		}
		if end, ok := r.regular.record(&r.scanner, chunk.Data, r.start); ok {
			return end
		}
	}
	return r.record(chunk.Data, r.start)
}

// next moves to the next record that holds a row, if the chunk has one.
func (r *records) next(chunk *text.Chunk) bool {
	if r.format.Settings.LineEnd != nil {
		return r.nextAtLineEnd(chunk)
	}
	for {
		r.start = r.skipBlank(chunk.Data, chunk.At)
		if r.start == len(chunk.Data) {
			chunk.At = r.start
			return false
		}
		r.end = r.split(chunk)
		chunk.At = min(r.end+1, len(chunk.Data))
		if r.format.Settings.Detect && allEmpty(r.fields) {
			r.readAsNulls(chunk.Data[r.start:r.end])
		}
		if string(chunk.Data[r.start:r.end]) != r.layout.headerLine {
			return true
		}
		r.repeatsHeader = true
	}
}

// nextAtLineEnd is next where the option lineSep says what ends a record.
func (r *records) nextAtLineEnd(chunk *text.Chunk) bool {
	for chunk.At < len(chunk.Data) {
		r.start = chunk.At
		r.end, chunk.At = r.format.Settings.NextLine(chunk.Data, r.start)
		line := chunk.Data[r.start:r.end]
		if len(bytes.TrimSpace(line)) > 0 && (r.comment == 0 || line[0] != r.comment) {
			r.record(chunk.Data[:r.end], r.start)
			return true
		}
	}
	return false
}

// readAsNulls makes an empty record a whole row of NULLs if it is bare, or has only the quotes that mark such a row.
func (r *records) readAsNulls(line []byte) {
	if line = bytes.TrimPrefix(line, []byte(nullRowMark)); bytes.IndexByte(line, r.quote) < 0 {
		r.fields = r.fields[:0]
		for range r.layout.names {
			r.fields = append(r.fields, nil)
		}
	}
}

func allEmpty(fields [][]byte) bool {
	return !slices.ContainsFunc(fields, func(field []byte) bool { return len(field) > 0 && len(bytes.TrimSpace(field)) > 0 })
}

// isWellFormed is for a record that is to have so many fields. Detection allows empty ones beyond them.
func (r *records) isWellFormed(width int) bool {
	if !r.format.Settings.Detect {
		return len(r.fields) == width
	}
	return r.flaw <= strayQuote && len(r.fields) >= width && allEmpty(r.fields[width:])
}

// fault says why the record is not well formed.
func (r *records) fault(chunk *text.Chunk, width int) error {
	advice := ""
	if r.format.Settings.Detect {
		advice = "; mend it, or " + chunk.Doc.Advice("mode => 'PERMISSIVE'", "sep, escape or skipRows")
	}
	switch r.flaw {
	case unclosedQuote:
		return chunk.Errorf(text.ErrMalformed, r.start, "a quote is never closed%s", advice)
	case misplacedQuote:
		return chunk.Errorf(text.ErrMalformed, r.start, "a quote inside a quoted field is not escaped%s", advice)
	}
	return chunk.Errorf(text.ErrMalformed, r.start, "the row has %d fields, separated by %q, where there should be %d%s",
		len(r.fields), r.delimiter, width, advice)
}

// value returns a field with the options' spellings applied, or nil for NULL.
func (r *records) value(position int) []byte {
	if position >= len(r.fields) {
		return nil
	}
	field, f := r.fields[position], r.format
	if len(field) == 0 && field != nil && f.emptyValue != "" {
		field = []byte(f.emptyValue)
	}
	// With detection, a quoted empty field is the empty string.
	if string(field) == f.nullValue && (len(field) > 0 || !f.Settings.Detect || r.layout.quotesAll) {
		return nil
	}
	return field
}

// parser makes rows of records.
type parser struct {
	records
	rows    *text.Rows
	width   int
	targets []target
}

// target is a column that is needed, with the position of its field.
type target struct {
	*text.Column
	position int
}

func (f *decoding) newParser(l *layout, rows *text.Rows) *parser {
	p := &parser{records: f.newRecords(l), rows: rows, width: len(rows.Columns)}
	if f.byName {
		p.width = len(l.names)
	}
	for position, column := range rows.Columns {
		if column.Vector == nil {
			continue
		} else if f.byName {
			if position = l.position(column.Name); position < 0 {
				position = maxColumns + 1
			}
		}
		p.targets = append(p.targets, target{column, position})
	}
	return p
}

func (p *parser) Parse(chunk *text.Chunk) error {
	for !p.rows.Full() && p.next(chunk) {
		var bad *target
		row := p.rows.Len
		for i := range p.targets {
			t := &p.targets[i]
			t.Present(row)
			if value := p.value(t.position); value == nil {
				t.Vector.SetNull(row)
			} else if !t.Parse(t.Vector, row, value) && !p.parseSpecial(t, row, value) {
				t.Vector.SetNull(row)
				bad = cmp.Or(bad, t)
			}
		}
		if wellFormed := p.isWellFormed(p.width); wellFormed && bad == nil {
			p.rows.Accept()
		} else if err := p.reject(chunk, wellFormed, bad); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) parseSpecial(t *target, row int, value []byte) bool {
	standard := p.format.standardFloat(value)
	return t.Type.IsFloating() && standard != "" && t.Parse(t.Vector, row, []byte(standard))
}

// standardFloat returns the usual spelling of a value that is not finite, or nothing for any other.
func (f *decoding) standardFloat(value []byte) string {
	switch string(value) {
	case f.nan:
		return "NaN"
	case f.infinity:
		return "Infinity"
	case f.negated:
		return "-Infinity"
	}
	return ""
}

func (p *parser) reject(chunk *text.Chunk, wellFormed bool, bad *target) error {
	if len(p.fields) > maxColumns {
		return chunk.Errorf(text.ErrLimit, p.start, "a row has over %d fields", maxColumns)
	}
	return p.rows.Reject(chunk.Data[p.start:p.end], func() error {
		if !wellFormed {
			return p.fault(chunk, p.width)
		}
		return p.rows.BadValue(chunk, p.start, bad.Column, p.value(bad.position))
	})
}
