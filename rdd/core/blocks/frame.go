package blocks

import (
	"encoding/binary"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
)

const (
	// MaxFrame is the most that one record may take.
	MaxFrame = 1 << 30
	// HeaderBytes come first in a frame: the number of records, their size, and how they are compressed.
	HeaderBytes = 16
)

// Compression is how frames are compressed. The zero Compression is none.
type Compression byte

const (
	withLZ4 Compression = iota + 1
	withZstd
)

// CompressionOf returns the compression that some settings ask for.
func CompressionOf(settings conf.Settings) Compression {
	if !conf.CompressSpill.Get(settings) {
		return 0
	} else if conf.SpillCodec.Get(settings) == "zstd" {
		return withZstd
	}
	return withLZ4
}

var errFrame = ErrCorrupt.Errorf("a frame is malformed")

// Packer makes frames and opens them, for one goroutine.
type Packer struct {
	Compression Compression

	plain, buffer []byte
	lz4           *lz4.Compressor
	encoder       *zstd.Encoder
	decoder       *zstd.Decoder
}

// Encode returns a block as one that has a frame, which is a loan until the next call.
func (p *Packer) Encode(b Block) (_ Block, err error) {
	if b.Live == nil {
		return b, nil
	}
	p.Compression = b.compression
	p.plain, err = b.Live.AppendEncoded(Begin(p.plain), b.From, b.To)
	if err != nil {
		return Block{}, err
	}
	encoded := Block{To: b.To - b.From}
	encoded.Frame, err = p.Pack(p.plain, encoded.To)
	return encoded, err
}

// Begin empties a buffer, and leaves room for a header. The records are to be appended.
func Begin(buffer []byte) []byte { return append(buffer[:0], make([]byte, HeaderBytes)...) }

// Pack completes a frame that has some records. The result is a loan until the next call.
func (p *Packer) Pack(frame []byte, records int) (_ []byte, err error) {
	body := frame[HeaderBytes:]
	binary.LittleEndian.PutUint32(frame, uint32(records))
	binary.LittleEndian.PutUint32(frame[4:], uint32(len(body)))
	packed := frame
	switch p.Compression {
	case withLZ4:
		if p.lz4 == nil {
			p.lz4 = &lz4.Compressor{}
		}
		var n int
		p.buffer = Aligned(p.buffer, HeaderBytes+lz4.CompressBlockBound(len(body)))
		n, err = p.lz4.CompressBlock(body, p.buffer[HeaderBytes:])
		packed = p.buffer[:HeaderBytes+n]
	case withZstd:
		if p.encoder == nil {
			// These options are valid, so there is no error.
			p.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		}
		packed = p.encoder.EncodeAll(body, Aligned(p.buffer, len(frame))[:HeaderBytes])
		p.buffer = packed
	}
	if len(packed) == HeaderBytes || len(packed) >= len(frame) || len(body) > MaxFrame {
		return frame, err
	}
	copy(packed, frame[:HeaderBytes])
	packed[8] = byte(p.Compression)
	return packed, err
}

// Records returns the number of records in a frame.
func Records(frame []byte) int {
	if len(frame) < HeaderBytes {
		return 0
	}
	return int(binary.LittleEndian.Uint32(frame))
}

// Unpack returns the records of a frame, aligned as the frame is, and as a loan until the next call.
func (p *Packer) Unpack(frame []byte) (body []byte, err error) {
	if len(frame) < HeaderBytes || binary.LittleEndian.Uint32(frame[4:]) > MaxFrame {
		return nil, errFrame
	}
	size := int(binary.LittleEndian.Uint32(frame[4:]))
	body = frame[HeaderBytes:]
	switch Compression(frame[8]) {
	case withLZ4:
		var n int
		p.buffer = Aligned(p.buffer, size)
		n, err = lz4.UncompressBlock(body, p.buffer)
		body = p.buffer[:n]
	case withZstd:
		if p.decoder == nil {
			p.decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxFrame))
		}
		p.buffer = Aligned(p.buffer, size)
		body, err = p.decoder.DecodeAll(body, p.buffer[:0])
	}
	if err != nil || len(body) != size {
		return nil, errFrame
	}
	return body, nil
}

// Aligned returns n bytes that are aligned to 8, in a buffer from an earlier call if that has room.
func Aligned(buffer []byte, n int) []byte {
	if buffer == nil || cap(buffer) < n {
		buffer = (*memory.Arena)(nil).Bytes(n + n/4 + 8)
	}
	return buffer[:n]
}
