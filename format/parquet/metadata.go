package parquet

import (
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"
)

// These are the parts of Parquet's Thrift structures that the reader uses. The library's own cannot tell an absent
// null count from 0, and refuse a metadata key that has no value.

type fileMetadata struct {
	Schema       thrift.Slice[pq.SchemaElement] `thrift:"2,required"`
	RowGroups    thrift.Slice[rowGroup]         `thrift:"4,required"`
	KeyValues    thrift.Slice[keyValue]         `thrift:"5,optional"`
	CreatedBy    string                         `thrift:"6,optional"`
	ColumnOrders thrift.Slice[pq.ColumnOrder]   `thrift:"7,optional"`
}

type keyValue struct {
	Key   string `thrift:"1,required"`
	Value string `thrift:"2,optional"`
}

type rowGroup struct {
	Columns thrift.Slice[columnChunk] `thrift:"1,required"`
	Rows    int64                     `thrift:"3,required"`
}

// A wide file has very many of these, so the fields here and inside are arranged to take little room.
type columnChunk struct {
	FilePath          string        `thrift:"1,optional"`
	Meta              chunkMetadata `thrift:"3,required"`
	OffsetIndexOffset int64         `thrift:"4,optional"`
	ColumnIndexOffset int64         `thrift:"6,optional"`
	OffsetIndexLength int32         `thrift:"5,optional"`
	ColumnIndexLength int32         `thrift:"7,optional"`
}

type chunkMetadata struct {
	Values            int64               `thrift:"5,required"`
	UncompressedSize  int64               `thrift:"6,required"`
	CompressedSize    int64               `thrift:"7,required"`
	DataOffset        int64               `thrift:"9,required"`
	DictionaryOffset  int64               `thrift:"11,optional"`
	Statistics        chunkStatistics     `thrift:"12,optional"`
	BloomFilterOffset int64               `thrift:"14,optional"`
	BloomFilterLength int32               `thrift:"15,optional"`
	Codec             pq.CompressionCodec `thrift:"4,required"`
}

// start returns where the chunk's first page lies. Some writers give 0 as the offset of an absent dictionary.
func (m *chunkMetadata) start() int64 {
	if m.DictionaryOffset > 0 && (m.DictionaryOffset < m.DataOffset || m.DataOffset == 0) {
		return m.DictionaryOffset
	}
	return m.DataOffset
}

type chunkStatistics struct {
	SignedMax *[]byte             `thrift:"1,optional"`
	SignedMin *[]byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64]  `thrift:"3,optional"`
	Distinct  int64               `thrift:"4,optional"`
	Max       thrift.Null[[]byte] `thrift:"5,optional"`
	Min       thrift.Null[[]byte] `thrift:"6,optional"`
}

func ifGiven(bound *[]byte) thrift.Null[[]byte] {
	if bound == nil {
		return thrift.Null[[]byte]{}
	}
	return thrift.Null[[]byte]{V: *bound, Valid: true}
}

type pageHeader struct {
	Type             pq.PageType        `thrift:"1,required"`
	UncompressedSize int32              `thrift:"2,required"`
	CompressedSize   int32              `thrift:"3,required"`
	CRC              thrift.Null[int32] `thrift:"4,optional"`
	V1               pageHeaderV1       `thrift:"5,optional"`
	Dictionary       dictionaryHeader   `thrift:"7,optional"`
	V2               pageHeaderV2       `thrift:"8,optional"`
}

type pageHeaderV1 struct {
	Values             int32       `thrift:"1,required"`
	Encoding           pq.Encoding `thrift:"2,required"`
	DefinitionEncoding pq.Encoding `thrift:"3,required"`
	RepetitionEncoding pq.Encoding `thrift:"4,required"`
}

type dictionaryHeader struct {
	Values int32 `thrift:"1,required"`
}

type pageHeaderV2 struct {
	Values          int32             `thrift:"1,required"`
	Encoding        pq.Encoding       `thrift:"4,required"`
	DefinitionBytes int32             `thrift:"5,required"`
	RepetitionBytes int32             `thrift:"6,required"`
	Compressed      thrift.Null[bool] `thrift:"7,optional"`
}

// entries returns the number of levels in a data page, which is that of its rows unless the column is repeated.
func (h *pageHeader) entries() int {
	if h.Type == pq.DataPageV2 {
		return int(h.V2.Values)
	}
	return int(h.V1.Values)
}

// thriftDecoder decodes one structure after another. What it decodes may point into the input.
type thriftDecoder struct {
	input   boundedLists
	decoder *thrift.Decoder
}

// boundedLists refuses a list that is longer than the input, for which the library would allocate.
type boundedLists struct {
	thrift.BytesReader
	size int
}

func (r *boundedLists) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	if err == nil && (list.Size < 0 || int(list.Size) > r.size-r.BytesRead()) {
		err = errors.New("a list is longer than its structure")
	}
	return list, err
}

// Discard is how the library skips a string, if its reader has the method; without it, nothing would be skipped.
func (r *boundedLists) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}

// decodeThrift fills a structure from the start of data, and returns the bytes that it took.
func decodeThrift[T any](d *thriftDecoder, data []byte, into *T) (int, error) {
	if d.decoder == nil {
		d.input.BytesReader = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
		d.decoder = thrift.NewDecoder(&d.input)
	}
	d.input.ResetBytes(data)
	d.input.size = len(data)
	*into = *new(T)
	err := d.decoder.Decode(into)
	return d.input.BytesRead(), err
}
