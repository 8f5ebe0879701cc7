package arrowio

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Encode returns an IPC stream of one record. Fields of a struct that share a name are numbered, as Spark does.
func Encode(schema types.Schema, batch *vector.Batch) ([]byte, error) {
	columns := slices.Clone(schema)
	for i := range columns {
		columns[i].Type = withUniqueFields(columns[i].Type)
	}
	exported := ExportSchema(columns)
	record, err := Export(batch, exported)
	if err != nil {
		return nil, err
	}
	stream := bytes.NewBuffer(make([]byte, 0, batch.Size()+1024))
	writer := ipc.NewWriter(stream, ipc.WithSchema(exported))
	err = cmp.Or(writer.Write(record), writer.Close())
	return stream.Bytes(), err
}

func withUniqueFields(t types.Type) types.Type {
	if t.Kind() == types.KindArray {
		return types.Array(withUniqueFields(t.Element()))
	} else if t.Kind() == types.KindMap {
		return types.Map(withUniqueFields(t.Key()), withUniqueFields(t.Element()))
	} else if t.Kind() != types.KindStruct {
		return t
	}
	fields, counts, met := slices.Clone(t.Fields()), map[string]int{}, map[string]int{}
	for _, f := range fields {
		counts[f.Name]++
	}
	for i, f := range fields {
		fields[i].Type = withUniqueFields(f.Type)
		if counts[f.Name] > 1 {
			fields[i].Name += "_" + strconv.Itoa(met[f.Name])
			met[f.Name]++
		}
	}
	return types.Struct(fields...)
}

// mostRowsPerByte bounds the rows that a stream may claim to have. Only NULL of the type VOID takes less than a bit.
const mostRowsPerByte = 1 << 12

// Decode returns the records of an IPC stream, as flat batches on the Go heap.
func Decode(stream []byte) (schema types.Schema, batches []*vector.Batch, _ error) {
	limit := ipc.WithBodySizeLimit(int64(len(stream)))
	reader, err := ipc.NewReader(bytes.NewReader(stream), limit, ipc.WithMetadataSizeLimit(int64(len(stream))))
	if err != nil {
		return nil, nil, errInvalid.Errorf("the stream is malformed: %w", err)
	}
	defer reader.Release()
	schema, err = ImportSchema(reader.Schema())
	for err == nil && reader.Next() {
		if rows := reader.RecordBatch().NumRows(); rows < 0 || rows > int64(len(stream))*mostRowsPerByte {
			return nil, nil, errInvalid.Errorf("the stream is too short for its %d rows", rows)
		}
		var batch *vector.Batch
		batch, err = Import(reader.RecordBatch(), schema)
		batches = append(batches, batch)
	}
	if reader.Err() != nil {
		err = errInvalid.Errorf("the stream is malformed: %w", reader.Err())
	}
	return schema, batches, err
}

// DecodeAs returns the one record of a stream that has the Arrow types of a schema, as Encode writes them.
func DecodeAs(stream []byte, schema types.Schema) (*vector.Batch, error) {
	reader, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, errInvalid.Errorf("the stream is malformed: %w", err)
	}
	defer reader.Release()
	if !reader.Next() {
		return nil, errInvalid.Errorf("the stream has no record")
	}
	return Import(reader.RecordBatch(), schema)
}
