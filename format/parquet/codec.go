package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/flint/flint/internal/simd"
)

var errPageSize = errors.New("a page is not of the size that its header gives")

// decompressor keeps the state of the codecs that have some, from page to page.
type decompressor struct {
	zstd *zstd.Decoder
	gzip gzip.Reader
}

// mostExpansion is a little over the most bytes that a codec can make of one. Brotli has no bound of any use.
var mostExpansion = map[pq.CompressionCodec]int{
	pq.Snappy: 32, pq.Lz4: 256, pq.Lz4Raw: 256, pq.Gzip: 1040, pq.Zstd: 1 << 15,
}

// couldExpandTo judges the size that a page claims, before any memory is taken for it.
func couldExpandTo(codec pq.CompressionCodec, stored, size int) bool {
	most, bounded := mostExpansion[codec]
	return !bounded || size <= most*stored
}

// decompress fills out exactly. It may overwrite the padding beyond it.
func (d *decompressor) decompress(codec pq.CompressionCodec, out, in []byte) (err error) {
	if len(out) == 0 {
		return nil
	}
	size := 0
	switch codec {
	case pq.Snappy:
		if size = len(out); !simd.Unsnappy(out, in) {
			err = errors.New("a page's Snappy data is damaged, or not of the size that its header gives")
		}
	case pq.Zstd:
		size, err = d.unzstd(out, in)
	case pq.Gzip:
		if err = d.gzip.Reset(bytes.NewReader(in)); err == nil {
			size, err = io.ReadFull(&d.gzip, out)
		}
	case pq.Brotli:
		size, err = io.ReadFull(brotli.NewReader(bytes.NewReader(in)), out)
	case pq.Lz4:
		if size = unframeHadoopLZ4(out, in); size != len(out) {
			size, err = lz4.UncompressBlock(in, out)
		}
	case pq.Lz4Raw:
		size, err = lz4.UncompressBlock(in, out)
	default:
		return fmt.Errorf("the codec %s is not supported", codec)
	}
	if err == nil && size != len(out) {
		return errPageSize
	}
	return err
}

func (d *decompressor) unzstd(out, in []byte) (_ int, err error) {
	if d.zstd == nil {
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return 0, err
		}
	}
	decoded, err := d.zstd.DecodeAll(in, out[:0])
	if len(decoded) > 0 && &decoded[0] != &out[0] {
		copy(out, decoded)
	}
	return len(decoded), err
}

// unframeHadoopLZ4 returns how much it decoded. The codec LZ4 means such frames to Hadoop, and a bare block to others.
func unframeHadoopLZ4(out, in []byte) (size int) {
	for len(in) >= 8 {
		frameEnd := size + int(binary.BigEndian.Uint32(in))
		for in = in[4:]; size < frameEnd; {
			if len(in) < 4 || frameEnd > len(out) || int(binary.BigEndian.Uint32(in)) > len(in)-4 {
				return 0
			}
			block := in[4:][:binary.BigEndian.Uint32(in)]
			n, err := lz4.UncompressBlock(block, out[size:frameEnd])
			if err != nil {
				return 0
			}
			size, in = size+n, in[4+len(block):]
		}
	}
	return size
}

// compressor is the reverse of decompressor.
type compressor struct {
	zstd *zstd.Encoder
	gzip *gzip.Writer
	lz4  *lz4.Compressor
}

// compress returns the compressed page, in the buffer if that has the capacity.
func (c *compressor) compress(codec pq.CompressionCodec, buffer, page []byte) (_ []byte, err error) {
	switch codec {
	case pq.Snappy:
		return s2.EncodeSnappy(buffer[:cap(buffer)], page), nil
	case pq.Zstd:
		if c.zstd == nil {
			if c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false)); err != nil {
				return nil, err
			}
		}
		return c.zstd.EncodeAll(page, buffer[:0]), nil
	case pq.Gzip:
		if c.gzip == nil {
			c.gzip = gzip.NewWriter(nil)
		}
		out := bytes.NewBuffer(buffer[:0])
		c.gzip.Reset(out)
		_, err = c.gzip.Write(page)
		err = errors.Join(err, c.gzip.Close())
		return out.Bytes(), err
	case pq.Lz4Raw:
		if c.lz4 == nil {
			c.lz4 = new(lz4.Compressor)
		}
		buffer = slices.Grow(buffer[:0], lz4.CompressBlockBound(len(page)))
		size, err := c.lz4.CompressBlock(page, buffer[:cap(buffer)])
		return buffer[:size], err
	}
	return append(buffer[:0], page...), nil
}
