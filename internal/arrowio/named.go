package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// ImportNamed is Import for a range of rows, and for columns that are found by name. The record may have others.
func ImportNamed(record arrow.RecordBatch, columns types.Schema, from, to int64) (*vector.Batch, error) {
	fields := make([]arrow.Field, len(columns))
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		positions := record.Schema().FieldIndices(column.Name)
		if len(positions) != 1 {
			return nil, errInvalid.Errorf("a record has %d columns called %s, and needs one", len(positions), column.Name)
		}
		fields[i] = record.Schema().Field(positions[0])
		arrays[i] = record.Column(positions[0])
	}
	found, err := importFields(fields)
	if err != nil {
		return nil, err
	}
	for i, column := range columns {
		if !found[i].Type.Equal(column.Type) {
			return nil, errInvalid.Errorf("the column %s of a record is %s, not %s", column.Name, found[i].Type, column.Type)
		}
	}
	chosen := array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, record.NumRows())
	defer chosen.Release()
	part := chosen.NewSlice(from, to)
	defer part.Release()
	return Import(part, columns)
}
