package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// plainDictionary is the name that old writers give to RLE_DICTIONARY.
const plainDictionary pq.Encoding = 2

// pages walks the pages of one column chunk after another, and the values that are not NULL in each page.
type pages struct {
	input *input
	leaf  *node
	chunk *chunkMetadata

	header     pageHeader
	body, next int64 // where the body of that page starts, and the page after it
	unseen     int64 // the entries in later pages

	dictionaryHeader pageHeader
	dictionaryBody   int64 // 0 if there is none
	dictionaryLoaded bool
	entries          *vector.Vector // of the dictionary
	size             int            // their number, without any that was added for NULL

	buffer, plain []byte
	page          page
	coded         bool
	codes         hybrid
	data          []byte // the PLAIN values that are not yet read

	natural, widened *vector.Vector
	widen            widener
	codeBuffer       []int32
}

// page is a decompressed data page.
type page struct {
	repetitions, definitions hybrid
	encoding                 pq.Encoding
	values                   []byte
}

func newPages(in *input, leaf *node, wanted types.Type, widen widener) pages {
	p := pages{input: in, leaf: leaf, widen: widen, entries: vector.NewIn(in.arena, wanted)}
	p.natural = vector.NewIn(in.arena, wanted)
	if widen != nil {
		p.natural, p.widened = vector.NewIn(in.arena, leaf.typ), p.natural
	}
	return p
}

func (p *pages) open(group *rowGroup) { p.start(&group.Columns[p.leaf.index].Meta) }

func (p *pages) start(chunk *chunkMetadata) {
	p.chunk = chunk
	p.next = p.chunk.start()
	p.unseen = p.chunk.Values
	p.dictionaryBody, p.dictionaryLoaded = 0, false
}

// advance moves to the header of the next data page, and returns its number of entries.
func (p *pages) advance() (int, error) {
	for {
		body, err := readThrift(p.input, p.next, &p.header)
		if err != nil {
			return 0, fmt.Errorf("a page header is damaged: %w", err)
		}
		if p.header.CompressedSize < 0 {
			return 0, errPageSize
		}
		p.body, p.next = body, body+int64(p.header.CompressedSize)
		switch p.header.Type {
		case pq.DictionaryPage:
			p.dictionaryHeader, p.dictionaryBody = p.header, body
		case pq.DataPage, pq.DataPageV2:
			entries := p.header.entries()
			p.unseen -= int64(entries)
			if entries < 0 || p.unseen < 0 {
				return 0, errors.New("the pages hold more values than their chunk")
			}
			return entries, nil
		}
	}
}

// readBody returns a decompressed page, on loan until the next.
func (p *pages) readBody(header *pageHeader, offset int64) ([]byte, error) {
	if page := p.sharedBody(header, offset); page != nil {
		return p.input.await(page)
	}
	_, size, err := p.bodySizes(header, offset)
	if err != nil {
		return nil, err
	}
	body, err := p.input.room(&p.buffer, size)
	if err != nil {
		return nil, err
	}
	return body, p.fillBody(body, header, offset)
}

// bodySizes returns how many of a page's first bytes are stored as they are, and how many it has when decompressed.
func (p *pages) bodySizes(header *pageHeader, offset int64) (bare, size int, _ error) {
	stored, size := int(header.CompressedSize), int(header.UncompressedSize)
	if p.chunk.Codec == pq.Uncompressed || header.V2.Compressed.Valid && !header.V2.Compressed.V {
		bare, size = stored, stored
	} else if header.Type == pq.DataPageV2 {
		bare = int(header.V2.RepetitionBytes) + int(header.V2.DefinitionBytes)
	}
	if int64(stored) > p.input.size-offset {
		return 0, 0, errPastEnd
	} else if bare < 0 || bare > min(size, stored) || !couldExpandTo(p.chunk.Codec, stored-bare, size-bare) {
		return 0, 0, errPageSize
	}
	return bare, size, nil
}

// fillBody decompresses a page whose sizes are sound.
func (p *pages) fillBody(body []byte, header *pageHeader, offset int64) error {
	stored, err := p.input.read(offset, int(header.CompressedSize))
	if err != nil {
		return err
	}
	stored = stored[:header.CompressedSize]
	if header.CRC.Valid && crc32.ChecksumIEEE(stored) != uint32(header.CRC.V) {
		return errors.New("a page does not match its checksum")
	}
	bare, _, _ := p.bodySizes(header, offset)
	copy(body, stored[:bare])
	return p.input.decompress(p.chunk.Codec, body[bare:], stored[bare:])
}

// load reads the present page, and finds its levels.
func (p *pages) load() (err error) {
	p.page.encoding = p.header.V1.Encoding
	if p.header.Type == pq.DataPageV2 {
		p.page.encoding = p.header.V2.Encoding
	}
	p.coded = p.page.encoding == pq.RLEDictionary || p.page.encoding == plainDictionary
	if p.coded && !p.dictionaryLoaded {
		if err := p.loadDictionary(); err != nil {
			return err
		}
	}
	if p.header.Type == pq.DataPageV2 {
		return p.loadV2()
	}
	return p.loadV1()
}

func (p *pages) loadDictionary() error {
	p.entries.Reset(0)
	p.size, p.dictionaryLoaded = 0, true
	if p.dictionaryBody == 0 {
		return nil // a page of NULLs needs none
	}
	data, err := p.readBody(&p.dictionaryHeader, p.dictionaryBody)
	if err != nil {
		return err
	}
	n := int(p.dictionaryHeader.Dictionary.Values)
	if n < 0 || n > 8*len(data) {
		return errShortPage
	}
	p.data, err = p.transcode(pq.Plain, data, n)
	if err != nil {
		return err
	}
	values, err := p.readPlain(n)
	if err != nil {
		return err
	}
	p.entries.Reserve(n + 1)
	p.entries.AppendRange(values, 0, n)
	p.size = n
	return nil
}

// startValues prepares to read the page's values, whose number follows from its levels.
func (p *pages) startValues(n int) (err error) {
	data := p.page.values
	switch {
	case !p.coded:
		p.data, err = p.transcode(p.page.encoding, data, n)
	case n == 0:
		p.codes = hybrid{}
	case len(data) == 0 || data[0] > 32:
		err = errBadCode
	default:
		p.codes = hybrid{width: int(data[0]), data: data[1:]}
	}
	return err
}

func (p *pages) skipValues(n int) (err error) {
	switch width := p.leaf.width; {
	case p.coded:
		return p.codes.skip(n)
	case width == 0:
		for ; n > 0 && err == nil; n-- {
			_, p.data, err = nextByteArray(p.data)
		}
	case n*width > len(p.data):
		return errShortPage
	default:
		p.data = p.data[n*width:]
	}
	return err
}

// readPlain returns the next n values of a page that is not coded, on loan until the next call.
func (p *pages) readPlain(n int) (_ *vector.Vector, err error) {
	if least := n * p.leaf.width; least > len(p.data) || p.leaf.width == 0 && n*4 > len(p.data) {
		return nil, errShortPage
	}
	p.data, err = p.leaf.convert(p.natural, p.data, n)
	if err != nil {
		return nil, err
	}
	if p.widen == nil {
		return p.natural, nil
	}
	return p.widened, p.widen(p.widened, p.natural)
}

// readCodes returns the next n values of a coded page, on loan until the next call. They have spare capacity.
func (p *pages) readCodes(n int) ([]int32, error) {
	p.codeBuffer = memory.Resize(p.input.arena, p.codeBuffer[:0], n+simd.RunSlack)
	highest, err := p.codes.read(p.codeBuffer[:n])
	if err == nil && n > 0 && int64(highest) >= int64(p.size) {
		err = errBadCode
	}
	return p.codeBuffer[:n], err
}
