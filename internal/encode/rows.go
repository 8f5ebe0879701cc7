package encode

import (
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Encoder turns Go values into rows. Goroutines may share one.
type Encoder[T any] struct {
	// Schema has a column for each field of a struct, or else one, called value.
	Schema  types.Schema
	columns []column
}

// NewEncoder returns an encoder whose rows are the fields of T.
func NewEncoder[T any]() (*Encoder[T], error) {
	t := reflect.TypeFor[T]()
	if isRecordPointer(t) {
		schema, columns, err := columnsOf(t.Elem(), []reflect.Type{t.Elem()})
		for i, c := range columns {
			columns[i] = column{write: throughPointer(c, t)}
		}
		return &Encoder[T]{schema, columns}, err
	} else if !isRecord(t) {
		return NewValueEncoder[T]()
	}
	schema, columns, err := columnsOf(t, []reflect.Type{t})
	return &Encoder[T]{schema, columns}, err
}

// throughPointer writes a column of the rows that pointers of type t lead to.
func throughPointer(c column, t reflect.Type) writer {
	return func(out *vector.Vector, values pointers, offset uintptr) error {
		rows := make(pointers, len(values))
		for i, p := range values {
			if rows[i] = *at[unsafe.Pointer](p, offset); rows[i] == nil {
				return errNull.Errorf("a row cannot be a nil %s", t)
			}
		}
		return c.write(out, rows, c.offset)
	}
}

// NewValueEncoder returns an encoder of one column, even if T is a struct.
func NewValueEncoder[T any]() (*Encoder[T], error) {
	typ, write, err := writerFor(reflect.TypeFor[T](), "", nil)
	return &Encoder[T]{types.Schema{{Name: "value", Type: typ}}, []column{{write: write}}}, err
}

// chunkRows is how many values are worked on together: few enough to stay in cache from one column to the next.
const chunkRows = 512

// AppendColumn adds one column of some values to a flat vector.
func (e *Encoder[T]) AppendColumn(out *vector.Vector, position int, values []T) error {
	list := make(pointers, 0, min(len(values), chunkRows))
	for chunk := range slices.Chunk(values, chunkRows) {
		if err := e.columns[position].write(out, pointersTo(list, chunk), e.columns[position].offset); err != nil {
			return err
		}
	}
	return nil
}

// Append adds some values to a batch.
func (e *Encoder[T]) Append(out *vector.Batch, values []T) error {
	for i, column := range out.Columns {
		if err := e.AppendColumn(column, i, values); err != nil {
			return err
		}
	}
	out.Len += len(values)
	return nil
}

// NewBatch returns an empty batch that Append can fill.
func (e *Encoder[T]) NewBatch() *vector.Batch {
	batch := &vector.Batch{}
	for _, f := range e.Schema {
		batch.Columns = append(batch.Columns, vector.New(f.Type))
	}
	return batch
}

// Row is the values of a row whose columns are not known in advance.
type Row []any

// Decoder turns rows into Go values, which share nothing with them. Goroutines may share one.
type Decoder[T any] struct {
	// UsesSimilarNames is set if a field is read from a column that does not have its own name.
	UsesSimilarNames bool

	bindings []binding
	// pointee is set if T points to the struct that the bindings are of.
	pointee reflect.Type
	// zone is set if T is a Row.
	zone *time.Location
}

// NewDecoder matches the fields of a struct with columns by name. Any other type, but Row, takes a single column.
func NewDecoder[T any](schema types.Schema, zone *time.Location) (*Decoder[T], error) {
	return exactOrSimilar(func(takesSimilar bool) (*Decoder[T], error) { return newDecoder[T](schema, zone, takesSimilar) })
}

func newDecoder[T any](schema types.Schema, zone *time.Location, takesSimilar bool) (*Decoder[T], error) {
	t := reflect.TypeFor[T]()
	switch {
	case t == reflect.TypeFor[Row]():
		return &Decoder[T]{zone: zone}, nil
	case hasFields(t):
		bindings, err := bind(schema, t, place{field: t.String(), zone: zone, takesSimilar: takesSimilar})
		if err != nil && len(schema) == 1 && hasOwn(t, scannerType) {
			return newValueDecoder[T](schema[0], zone, takesSimilar)
		}
		return &Decoder[T]{bindings: bindings}, err
	case hasFieldsBehind(t):
		bindings, err := bind(schema, t.Elem(), place{field: t.Elem().String(), zone: zone, takesSimilar: takesSimilar})
		if err != nil && len(schema) == 1 && (schema[0].Type.Kind() == types.KindStruct || hasOwn(t.Elem(), scannerType)) { // one that may be NULL
			return newValueDecoder[T](schema[0], zone, takesSimilar)
		}
		return &Decoder[T]{bindings: bindings, pointee: t.Elem()}, err
	case len(schema) != 1:
		return nil, errMismatch.Errorf("%s takes one column, but there are %d: %s", t, len(schema), schema)
	}
	return newValueDecoder[T](schema[0], zone, takesSimilar)
}

// NewValueDecoder returns a decoder of one column, even if T is a struct.
func NewValueDecoder[T any](column types.Field, zone *time.Location) (*Decoder[T], error) {
	return exactOrSimilar(func(takesSimilar bool) (*Decoder[T], error) { return newValueDecoder[T](column, zone, takesSimilar) })
}

func newValueDecoder[T any](column types.Field, zone *time.Location, takesSimilar bool) (*Decoder[T], error) {
	read, err := readerFor(column.Type, reflect.TypeFor[T](), place{column.Name, "a Go value", zone, takesSimilar})
	return &Decoder[T]{bindings: []binding{{read: read}}}, err
}

// Append adds the given rows of flat columns to some values.
func (d *Decoder[T]) Append(values []T, columns []*vector.Vector, rows []int32) ([]T, error) {
	first := len(values)
	values = slices.Grow(values, len(rows))[:first+len(rows)]
	clear(values[first:])
	list := make(pointers, 0, min(len(rows), chunkRows))
	for chunk := range slices.Chunk(rows, chunkRows) {
		list, first = pointersTo(list, values[first:first+len(chunk)]), first+len(chunk)
		for i := 0; d.pointee != nil && i < len(list); i++ {
			row := reflect.New(d.pointee).UnsafePointer()
			*at[unsafe.Pointer](list[i], 0), list[i] = row, row
		}
		if d.zone != nil {
			d.readRows(columns, chunk, list)
		} else if err := readBound(d.bindings, columns, chunk, list, 0); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (d *Decoder[T]) readRows(columns []*vector.Vector, rows []int32, targets pointers) {
	for i, row := range rows {
		values := make(Row, len(columns))
		for c, column := range columns {
			values[c] = Value(column, int(row), d.zone)
		}
		*at[Row](targets[i], 0) = values
	}
}
