package render

import (
	"encoding/json"

	"github.com/flint/flint/internal/vector"
)

// stringsWriter writes a result as one line of JSON. It holds the rows back, because an error takes that line's place.
type stringsWriter struct {
	output
	rows [][]*string
}

func (w *stringsWriter) Write(batch *vector.Batch) error {
	for row := range batch.Len {
		values := make([]*string, len(batch.Columns))
		for i, column := range batch.Columns {
			if !column.IsNull(row) {
				values[i] = new(w.text(column, row))
			}
		}
		w.rows = append(w.rows, values)
	}
	return nil
}

func (w *stringsWriter) Finish() error {
	type column struct {
		Name string `json:"name"`
		Type string `json:"type"`
	}
	columns := make([]column, len(w.schema))
	for i, field := range w.schema {
		columns[i] = column{field.Name, field.Type.String()}
	}
	encoder := json.NewEncoder(w.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Columns []column    `json:"columns"`
		Rows    [][]*string `json:"rows"`
	}{columns, w.rows})
}
