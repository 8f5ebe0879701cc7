package exec

import (
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

// leastSpill is what an operator may always hold. Spilling less would free too little to be worth a file.
const leastSpill = 1 << 20

// mustSpill reports whether an operator should stop growing: it may need as much again to double a buffer, and then
// more to work on what it holds.
func (t *task) mustSpill(arena *memory.Arena, more int64) bool {
	return arena.Used() > t.spillThreshold || t.isShortOfMemory(arena, more)
}

// isShortOfMemory is mustSpill without the user's threshold, for rows that have been spilled once already.
func (t *task) isShortOfMemory(arena *memory.Arena, more int64) bool {
	return arena.Used()+more > leastSpill && !arena.Fits(2*arena.Used()+more)
}

// blockCodec turns batches into blocks of a file, and back, for one goroutine.
type blockCodec struct {
	arena *memory.Arena
	// compression is "" for none.
	compression string
	raw, packed []byte
	lz4         *lz4.Compressor
	encoder     *zstd.Encoder
	decoder     *zstd.Decoder
}

// block is a batch in a file.
type block struct {
	memory.Extent
	// size is that of the batch's encoding; it is stored as it is if that is also the extent's.
	size uint32
}

func (q *Query) newCodec(arena *memory.Arena) *blockCodec {
	c := &blockCodec{arena: arena}
	if conf.CompressSpill.Get(q.Env.Settings) {
		c.compression = conf.SpillCodec.Get(q.Env.Settings)
	}
	return c
}

// write appends a batch whose arrays hold no elements but their own.
func (c *blockCodec) write(file *memory.File, batch *vector.Batch) (block, error) {
	c.raw = c.raw[:0]
	for _, column := range batch.Columns {
		c.raw = vector.Encode(c.raw, column)
	}
	stored, err := c.compress()
	if err != nil {
		return block{}, err
	}
	if len(stored) == 0 || len(stored) >= len(c.raw) {
		stored = c.raw
	}
	extent, err := file.Append(stored)
	return block{extent, uint32(len(c.raw))}, err
}

func (c *blockCodec) compress() (_ []byte, err error) {
	switch c.compression {
	case "lz4":
		if c.lz4 == nil {
			c.lz4 = &lz4.Compressor{}
		}
		c.packed = vector.Sized(c.packed, lz4.CompressBlockBound(len(c.raw)))
		n, err := c.lz4.CompressBlock(c.raw, c.packed)
		return c.packed[:n], err
	case "zstd":
		if c.encoder == nil {
			c.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
			if err != nil {
				return nil, err
			}
		}
		c.packed = c.encoder.EncodeAll(c.raw, c.packed[:0])
		return c.packed, nil
	}
	return nil, nil
}

// read makes out the n rows of a block, as a loan until the next call.
func (c *blockCodec) read(file *memory.File, b block, n int, out *vector.Batch) error {
	c.raw = memory.Resize(c.arena, c.raw[:0], int(b.size))
	stored := c.raw
	if b.Size != b.size {
		c.packed = vector.Sized(c.packed, int(b.Size))
		stored = c.packed
	}
	err := file.Read(b.Extent, stored)
	if err == nil && b.Size != b.size {
		err = c.decompress()
	}
	if err != nil {
		return err
	}
	rest := c.raw
	for _, column := range out.Columns {
		rest = vector.Decode(column, rest)
	}
	out.Len = n
	return nil
}

func (c *blockCodec) decompress() (err error) {
	if c.compression == "lz4" {
		_, err = lz4.UncompressBlock(c.packed, c.raw)
		return err
	}
	if c.decoder == nil {
		if c.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)); err != nil {
			return err
		}
	}
	_, err = c.decoder.DecodeAll(c.packed, c.raw[:0])
	return err
}
