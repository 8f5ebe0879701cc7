package render

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// heldBytes is how much of a line is held back, so that an error can take its place.
const heldBytes = 1 << 20

// stringsWriter writes a result as one line of JSON.
type stringsWriter struct {
	output
	hasRows bool
}

// newEncoder returns an encoder that cannot fail, as only strings are given to it. It ends each value with a newline.
func newEncoder(buffer *bytes.Buffer) *json.Encoder {
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	return encoder
}

func appendJSON[T any](dst []byte, value T) []byte {
	buffer := bytes.NewBuffer(dst)
	_ = newEncoder(buffer).Encode(value)
	return buffer.Bytes()[:buffer.Len()-1]
}

func newStringsWriter(base output) *stringsWriter {
	type column struct {
		Name string `json:"name"`
		Type string `json:"type"`
	}
	columns := make([]column, len(base.schema))
	for i, field := range base.schema {
		columns[i] = column{field.Name, field.Type.String()}
	}
	base.buffer = append(appendJSON([]byte(`{"columns":`), columns), `,"rows":[`...)
	return &stringsWriter{output: base}
}

func (w *stringsWriter) Write(batch *vector.Batch) error {
	texts, values := make([]string, len(batch.Columns)), make([]*string, len(batch.Columns))
	columns, err := w.withVariantsCast(batch.Columns)
	if err != nil {
		return err
	}
	buffer := bytes.NewBuffer(w.buffer)
	encoder := newEncoder(buffer)
	for row := range batch.Len {
		for i, column := range columns {
			if values[i] = nil; !column.IsNull(row) {
				texts[i], values[i] = w.text(column, row), &texts[i]
			}
		}
		if w.hasRows {
			buffer.WriteByte(',')
		}
		_, w.hasRows = encoder.Encode(&values), true
		buffer.Truncate(buffer.Len() - 1)
	}
	w.buffer = buffer.Bytes()
	if len(w.buffer) < heldBytes {
		return nil
	}
	return w.flush()
}

// withVariantsCast casts variants to STRING, which unlike their JSON leaves a string bare, and makes a null NULL.
func (w *stringsWriter) withVariantsCast(columns []*vector.Vector) ([]*vector.Vector, error) {
	columns = slices.Clone(columns)
	for i, column := range columns {
		if column.Type != types.Variant || column.Len() == 0 {
			continue
		}
		convert, err := cast.Compile(&kernel.Env{Zone: w.zone}, column.Type, types.String, cast.Default)
		if err != nil {
			return nil, err
		}
		columns[i] = vector.New(types.String)
		if err := convert([]*vector.Vector{column}, column.Len(), columns[i]); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (w *stringsWriter) Finish() error {
	w.buffer = append(w.buffer, "]}\n"...)
	return w.flush()
}

// JSONStringsError returns the line of json-strings for an error or, if a long result has begun, the end of its line.
func JSONStringsError(class, message string, begun bool) []byte {
	start := `{"error":`
	if begun {
		start = `],"error":`
	}
	return append(appendJSON([]byte(start), map[string]string{"class": class, "message": message}), "}\n"...)
}
