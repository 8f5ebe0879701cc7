package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// The library allocates for the length that a list in the metadata claims, and running out of memory is fatal. So
// each message is verified here first. What lies outside its metadata causes a panic, for recoverDamage.

// The positions of fields in the tables of Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata  = 1, 2, 3, 4
	footerSchema, footerDictionaries, footerBatches, footerMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                    = 1, 2
	fieldKind, fieldType, fieldChildren, fieldMetadata              = 2, 3, 5, 6
	batchNodes, batchBuffers, batchVariadicCounts                   = 1, 2, 4
	dictionaryData, unionCodes                                      = 1, 1
)

// The kinds of message, and the kind of type that has a list.
const schemaMessage, dictionaryMessage, batchMessage, unionKind = 1, 2, 3, 14

const maxDepth = 64

var errMetadata = errors.New("its metadata is damaged")

// table is a FlatBuffers table. The zero table is one that is absent, and has no fields.
type table struct{ flatbuffers.Table }

func rootOf(data []byte) table {
	return table{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

func (t table) offset(field int) flatbuffers.UOffsetT {
	if t.Bytes == nil {
		return 0
	}
	return flatbuffers.UOffsetT(t.Offset(slot(field)))
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t table) follow(at flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(at)}}
}

func (t table) child(field int) table {
	if t.offset(field) == 0 {
		return table{}
	}
	return t.follow(t.Pos + t.offset(field))
}

// list returns where the items of a list are, after checking that all of them lie in the metadata.
func (t table) list(field, itemSize int) (items []flatbuffers.UOffsetT) {
	offset := t.offset(field)
	if offset == 0 {
		return nil
	}
	start, n := int(t.Vector(offset)), t.VectorLen(offset)
	if start+n*itemSize > len(t.Bytes) {
		panic(errMetadata)
	}
	for i := range n {
		items = append(items, flatbuffers.UOffsetT(start+i*itemSize))
	}
	return items
}

func verifySchema(schema table) {
	schema.list(schemaMetadata, 4)
	budget := len(schema.Bytes) // fields may share their children, or contain themselves
	var verifyFields func(parent table, field, depth int)
	verifyFields = func(parent table, field, depth int) {
		for _, at := range parent.list(field, 4) {
			f := parent.follow(at)
			budget -= 1 + len(f.list(fieldMetadata, 4))
			if budget < 0 || depth > maxDepth {
				panic(errMetadata)
			}
			if f.GetByteSlot(slot(fieldKind), 0) == unionKind {
				f.child(fieldType).list(unionCodes, 4)
			}
			verifyFields(f, fieldChildren, depth+1)
		}
	}
	verifyFields(schema, schemaFields, 0)
}

func verifyBatch(batch table) {
	batch.list(batchNodes, 16)
	buffers := len(batch.list(batchBuffers, 16))
	for _, at := range batch.list(batchVariadicCounts, 8) {
		if batch.GetUint64(at) > uint64(buffers) {
			panic(errMetadata)
		}
	}
}

func readAt(input *io.SectionReader, at, size int64) ([]byte, error) {
	if at < 0 || size < 0 || size > input.Size()-at {
		return nil, io.ErrUnexpectedEOF
	}
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(input, at, size), data)
	return data, cutShort(err)
}

// verifyMessage returns the kind of the message at an offset, which is 0 at the end of a stream, and where it ends.
func verifyMessage(input *io.SectionReader, at int64) (kind byte, end int64, _ error) {
	const prefixSize = 8
	if at == input.Size() {
		return 0, at, nil
	}
	prefix, err := readAt(input, at, prefixSize)
	if err != nil {
		return 0, 0, err
	}
	if !bytes.HasPrefix(prefix, streamMagic) {
		return 0, 0, errMetadata
	}
	metadata, err := readAt(input, at+prefixSize, int64(binary.LittleEndian.Uint32(prefix[len(streamMagic):])))
	if err != nil || len(metadata) == 0 {
		return 0, at, err
	}
	message := rootOf(metadata)
	message.list(messageMetadata, 4)
	kind = message.GetByteSlot(slot(messageKind), 0)
	switch header := message.child(messageHeader); kind {
	case schemaMessage:
		verifySchema(header)
	case dictionaryMessage:
		verifyBatch(header.child(dictionaryData))
	case batchMessage:
		verifyBatch(header)
	default:
		return 0, 0, errMetadata
	}
	body := message.GetInt64Slot(slot(messageBodyLength), 0)
	if body < 0 || body > input.Size() {
		return 0, 0, io.ErrUnexpectedEOF
	}
	return kind, at + prefixSize + int64(len(metadata)) + body, nil
}

// verifyStream verifies the schema of a stream, and returns what verifies the messages up to each next batch.
func verifyStream(input *io.SectionReader) (verifyNext func() error, _ error) {
	var at int64
	verifyNext = func() error {
		for {
			kind, end, err := verifyMessage(input, at)
			at = end
			if err != nil || kind != dictionaryMessage {
				return err
			}
		}
	}
	return verifyNext, verifyNext()
}

// verifyFile verifies the footer and the dictionaries of a file, and returns what verifies each next batch.
func verifyFile(input *io.SectionReader) (verifyNext func() error, _ error) {
	const tailSize, blockSize = 10, 24
	tail, err := readAt(input, input.Size()-tailSize, tailSize)
	if err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	data, err := readAt(input, input.Size()-tailSize-size, size)
	if err != nil {
		return nil, err
	}
	footer := rootOf(data)
	footer.list(footerMetadata, 4)
	verifySchema(footer.child(footerSchema))
	for _, block := range footer.list(footerDictionaries, blockSize) {
		if _, _, err := verifyMessage(input, footer.GetInt64(block)); err != nil {
			return nil, err
		}
	}
	blocks := footer.list(footerBatches, blockSize)
	return func() error {
		if len(blocks) == 0 {
			return nil
		}
		_, _, err := verifyMessage(input, footer.GetInt64(blocks[0]))
		blocks = blocks[1:]
		return err
	}, nil
}
