package parquet

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const (
	// pageEntries keeps a page of most types within the processor's cache.
	pageEntries = 1 << 15
	// A reader holds a whole page of each column, and its dictionary. One row may take a page over pageBytes.
	pageBytes, dictionaryBytes = 1<<20 - 1<<14, 1 << 20
)

// chunkEncoder appends column chunks to out.
type chunkEncoder struct {
	arena *memory.Arena
	codec pq.CompressionCodec
	times *timeStorage
	compressor
	out []byte

	meta               pq.ColumnMetaData
	page, runs, packed []byte
	codes, present     []int32
	tables             map[types.Type]*keys.Table
}

func (c *chunkEncoder) encode(leaf *writtenLeaf, values *vector.Vector, at entries) (pq.ColumnMetaData, error) {
	count, start := values.Len(), int64(len(c.out))
	if at.rows != nil {
		c.present = slices.DeleteFunc(append(c.present[:0], at.rows...), func(row int32) bool { return row < 0 })
		dense := vector.New(values.Type)
		dense.Gather(values, c.present)
		values = dense
		dense.Nulls = nil
		count = len(at.rows)
	}
	values, err := c.times.convert(values)
	if err != nil {
		return pq.ColumnMetaData{}, err
	}
	c.meta = pq.ColumnMetaData{Type: leaf.stored, Encoding: []pq.Encoding{pq.Plain, pq.RLE},
		PathInSchema: leaf.path, Codec: c.codec, NumValues: int64(count), DictionaryPageOffset: start}
	dictionary := c.findDictionary(values)
	if dictionary == nil {
		c.meta.Statistics = boundsOfValues(leaf.stored, values)
	} else {
		c.meta.Encoding = append(c.meta.Encoding, pq.RLEDictionary)
		c.meta.Statistics = boundsOfValues(leaf.stored, dictionary)
		c.meta.Statistics.DistinctCount = int64(dictionary.Len())
		c.page = appendPlain(c.page[:0], leaf.stored, dictionary, 0, dictionary.Len())
		err := c.appendPage(writtenHeader{Type: pq.DictionaryPage,
			Dictionary: thrift.New(pq.DictionaryPageHeader{NumValues: int32(dictionary.Len())})})
		if err != nil {
			return c.meta, err
		}
	}
	c.meta.Statistics.NullCount = int64(count - values.Len())
	c.meta.DataPageOffset = int64(len(c.out))
	err = c.appendDataPages(leaf, values, dictionary, at)
	c.meta.TotalCompressedSize = int64(len(c.out)) - start
	return c.meta, err
}

func (c *chunkEncoder) appendDataPages(leaf *writtenLeaf, values, dictionary *vector.Vector, at entries) (err error) {
	for from, first, count := 0, 0, int(c.meta.NumValues); from < count && err == nil; {
		to := min(from+pageEntries, count)
		if dictionary == nil && values.Layout() == vector.Views {
			to = endOfStrings(vector.Values[vector.View](values)[first:], at, from, to)
		}
		for leaf.repetition > 0 && to < count && at.repetitions[to] != 0 {
			to++
		}
		header := pageHeaderV1{Values: int32(to - from), DefinitionEncoding: pq.RLE, RepetitionEncoding: pq.RLE}
		last := first + c.startPage(leaf, at, from, to)
		if dictionary == nil {
			c.page = appendPlain(c.page, leaf.stored, values, first, last)
		} else {
			width := max(1, bits.Len(uint(dictionary.Len()-1)))
			header.Encoding = pq.RLEDictionary
			c.page = append(append(c.page, byte(width)), c.hybrid(c.codes[first:last], width)...)
		}
		err = c.appendPage(writtenHeader{Type: pq.DataPage, Data: thrift.New(header)})
		from, first = to, last
	}
	return err
}

// endOfStrings returns where a page that starts at an entry has its fill of strings, or else to.
func endOfStrings(views []vector.View, at entries, from, to int) int {
	bytes := 0
	for entry := from; entry < to; entry++ {
		if at.rows != nil && at.rows[entry] < 0 {
			continue
		}
		bytes += 4 + int(views[0].Len)
		views = views[1:]
		if bytes > pageBytes && entry > from {
			return entry
		}
	}
	return to
}

// startPage writes the levels of some entries, and returns how many of them have values.
func (c *chunkEncoder) startPage(leaf *writtenLeaf, at entries, from, to int) (present int) {
	c.page = c.page[:0]
	if at.rows == nil {
		c.appendLevels(append(binary.AppendUvarint(c.runs[:0], uint64(to-from)<<1), 1))
		return to - from
	} else if leaf.repetition > 0 {
		c.appendLevels(c.hybrid(at.repetitions[from:to], bits.Len8(leaf.repetition)))
	}
	c.appendLevels(c.hybrid(at.definitions[from:to], bits.Len8(leaf.defined)))
	for _, row := range at.rows[from:to] {
		present += vector.OneIf(row >= 0)
	}
	return present
}

func (c *chunkEncoder) appendLevels(runs []byte) {
	c.page = append(binary.LittleEndian.AppendUint32(c.page, uint32(len(runs))), runs...)
}

func (c *chunkEncoder) hybrid(values []int32, width int) []byte {
	c.runs, _ = (&rle.Encoding{BitWidth: width}).EncodeInt32(c.runs, values) // it fails only for a width over 32
	return c.runs
}

// writtenHeader leaves out the statistics of a page, which the library's header always has.
type writtenHeader struct {
	Type             pq.PageType                          `thrift:"1,required"`
	UncompressedSize int32                                `thrift:"2,required"`
	CompressedSize   int32                                `thrift:"3,required"`
	Data             thrift.Null[pageHeaderV1]            `thrift:"5,optional"`
	Dictionary       thrift.Null[pq.DictionaryPageHeader] `thrift:"7,optional"`
}

func (c *chunkEncoder) appendPage(header writtenHeader) (err error) {
	if len(c.page) > 1<<30 {
		return errPageTooLarge
	}
	c.packed, err = c.compress(c.codec, c.packed, c.page)
	if err != nil {
		return err
	}
	header.UncompressedSize, header.CompressedSize = int32(len(c.page)), int32(len(c.packed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	c.out = append(append(c.out, encoded...), c.packed...)
	c.meta.TotalUncompressedSize += int64(len(encoded) + len(c.page))
	return err
}

var errPageTooLarge = errors.New("the values of one Parquet page come to over 1GiB")

// keyTypes are the types under which values are told apart: by their bits, so that both zeros are kept.
//
//exhaustive:ignore the other layouts get no dictionary
var keyTypes = map[vector.Layout]types.Type{
	vector.Int8: types.TinyInt, vector.Int16: types.SmallInt, vector.Int32: types.Int, vector.Float32: types.Int,
	vector.Int64: types.BigInt, vector.Float64: types.BigInt, vector.Views: types.String,
}

// findDictionary returns the distinct values and sets the codes, unless too few values repeat for that to pay.
func (c *chunkEncoder) findDictionary(values *vector.Vector) *vector.Vector {
	const step, trial = 4096, 8192
	keyType, ok := keyTypes[values.Layout()]
	if !ok || values.Len() == 0 {
		return nil
	}
	if c.tables[keyType] == nil {
		c.tables[keyType] = keys.NewTable(c.arena, []types.Type{keyType})
	}
	table := c.tables[keyType]
	window := []*vector.Vector{vector.New(keyType)}
	table.Reset()
	c.codes = c.codes[:0]
	for from := 0; from < values.Len(); from += step {
		window[0].Slice(values, from, min(from+step, values.Len()))
		c.codes = append(c.codes, table.Insert(window, window[0].Len())...)
		if table.Len() > values.Len()/5+1 || len(c.codes) == trial && table.Len() > trial*9/10 {
			return nil
		}
	}
	table.Keys(0, table.Len(), window)
	dictionary := vector.New(values.Type)
	dictionary.Reference(window[0].Flat(vector.New(keyType)))
	entries := vector.Batch{Columns: []*vector.Vector{dictionary}}
	if dictionary.Layout() == vector.Views && dictionary.Len() > 1 &&
		entries.CopiedSize(0, dictionary.Len(), math.MaxInt64)-int64(vector.MaxInline*dictionary.Len()) > dictionaryBytes {
		return nil
	}
	return dictionary
}
