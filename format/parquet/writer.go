package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const writerName = "flint"

var codecs = map[string]pq.CompressionCodec{
	"none": pq.Uncompressed, "uncompressed": pq.Uncompressed, "snappy": pq.Snappy, "gzip": pq.Gzip,
	"zstd": pq.Zstd, "lz4_raw": pq.Lz4Raw,
}

// encoding writes each piece as a row group.
type encoding struct {
	layout
	codecName   string
	sparkSchema string
}

// NewEncoding returns the writer of Parquet with these columns.
func NewEncoding(schema types.Schema, o *format.Options, session conf.Settings) (format.Encoding, error) {
	e := &encoding{codecName: o.Choice("compression", conf.ParquetCodec.Get(session), slices.Sorted(maps.Keys(codecs))...)}
	e.times = newTimeStorage(session)
	mapping, err := format.ParseMapping(o.Text(format.MappingOption, "{}"))
	if err != nil {
		return nil, err
	}
	schema = storedSchema(schema, mapping.Fields)
	sparkSchema, err := json.Marshal(format.JSONType{Type: types.Struct(schema...)})
	e.sparkSchema = string(sparkSchema)
	return e, cmp.Or(err, o.Err(), e.declareRoot(schema, mapping.Fields))
}

func (e *encoding) Extension() string {
	if codecs[e.codecName] == pq.Uncompressed {
		return ".parquet"
	}
	return "." + e.codecName + ".parquet"
}

// groupPiece is a row group, whose offsets count from its own start.
type groupPiece struct {
	data  []byte
	group pq.RowGroup
}

func (p *groupPiece) Bytes() []byte { return p.data }

type encoder struct {
	*encoding
	chunks chunkEncoder
}

func (e *encoding) NewEncoder(arena *memory.Arena) format.Encoder {
	return &encoder{e, chunkEncoder{arena: arena, codec: codecs[e.codecName], times: &e.times, tables: map[types.Type]*keys.Table{}}}
}

func (e *encoder) Encode(rows *vector.Batch) (format.Piece, error) {
	piece := &groupPiece{group: pq.RowGroup{NumRows: int64(rows.Len)}}
	before := cap(e.chunks.out)
	e.chunks.out = e.chunks.out[:0]
	for _, column := range rows.Columns {
		err := shred(column, entries{}, 0, 0, true, func(values *vector.Vector, at entries) error {
			meta, err := e.chunks.encode(&e.leaves[len(piece.group.Columns)], values, at)
			piece.group.Columns = append(piece.group.Columns, pq.ColumnChunk{MetaData: meta})
			piece.group.TotalByteSize += meta.TotalUncompressedSize
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	e.chunks.arena.Charge(int64(cap(e.chunks.out) - before))
	piece.data, piece.group.TotalCompressedSize = e.chunks.out, int64(len(e.chunks.out))
	return piece, nil
}

// assembler keeps the row groups' descriptions for the footer. They are encoded at once, which takes a tenth of the room.
type assembler struct {
	*encoding
	size, rows int64
	groups     int
	described  []byte
}

func (e *encoding) NewFile() format.Assembler { return &assembler{encoding: e} }

func (a *assembler) write(w io.Writer, data []byte) error {
	if a.size == 0 {
		if _, err := io.WriteString(w, magic); err != nil {
			return err
		}
		a.size = int64(len(magic))
	}
	a.size += int64(len(data))
	_, err := w.Write(data)
	return err
}

func (a *assembler) Append(w io.Writer, piece format.Piece) error {
	group := piece.(*groupPiece).group
	group.FileOffset = max(a.size, int64(len(magic)))
	group.Ordinal = int16(a.groups)
	for i := range group.Columns {
		meta := &group.Columns[i].MetaData
		if meta.DataPageOffset > meta.DictionaryPageOffset {
			meta.DictionaryPageOffset += group.FileOffset
		} else {
			meta.DictionaryPageOffset = 0
		}
		meta.DataPageOffset += group.FileOffset
	}
	description, err := thrift.Marshal(new(thrift.CompactProtocol), &group)
	if err != nil {
		return err
	}
	a.described = append(a.described, description...)
	a.groups++
	a.rows += group.NumRows
	return a.write(w, piece.Bytes())
}

// footerHead and footerTail are the fields of a FileMetaData before and after its row groups, which are the fourth. The
// compact protocol numbers a field by its distance from the one before, so the tail counts from there.
type footerHead struct {
	Version int32              `thrift:"1,required"`
	Schema  []pq.SchemaElement `thrift:"2,required"`
	Rows    int64              `thrift:"3,required"`
}

type footerTail struct {
	KeyValues    []pq.KeyValue    `thrift:"1,optional"`
	CreatedBy    string           `thrift:"2,optional"`
	ColumnOrders []pq.ColumnOrder `thrift:"3,optional"`
}

func (a *assembler) Finish(w io.Writer) error {
	protocol := new(thrift.CompactProtocol)
	head, headErr := thrift.Marshal(protocol, &footerHead{Version: 1, Schema: a.elements, Rows: a.rows})
	tail, tailErr := thrift.Marshal(protocol, &footerTail{
		KeyValues: append([]pq.KeyValue{{Key: sparkSchemaKey, Value: a.sparkSchema}}, a.times.keyValues()...), CreatedBy: writerName,
		ColumnOrders: slices.Repeat([]pq.ColumnOrder{{Value: &pq.TypeDefinedOrder{}}}, len(a.leaves)),
	})
	var list bytes.Buffer
	out := protocol.NewWriter(&list)
	err := cmp.Or(headErr, tailErr, out.WriteField(thrift.Field{ID: 1, Type: thrift.LIST, Delta: true}),
		out.WriteList(thrift.List{Size: int32(a.groups), Type: thrift.STRUCT}))
	if err != nil {
		return err
	}
	const stopBytes = 1
	footer := slices.Concat(head[:len(head)-stopBytes], list.Bytes(), a.described, tail)
	return a.write(w, append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}
