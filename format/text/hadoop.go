package text

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// maxHadoopFrame is far above Hadoop's 256 KiB, and below what the marks of the codecs' own framings would claim.
const maxHadoopFrame = 64 << 20

var errNotHadoop = errors.New("the data is damaged, or not compressed as Spark and Hadoop do it; unpack it first")

// hadoopBlocks reads Snappy or LZ4 as Spark writes text. A frame is its plain length and then blocks, each after its
// stored length. The lengths take four bytes, big-endian.
type hadoopBlocks struct {
	stored io.Reader
	// decode returns how much of plain it filled.
	decode func(plain, block []byte) (int, error)

	block, buffer []byte
	unread        []byte // of the buffer
	leftInFrame   int
}

func (h *hadoopBlocks) Read(p []byte) (int, error) {
	for len(h.unread) == 0 {
		if err := h.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, h.unread)
	h.unread = h.unread[n:]
	return n, nil
}

func (h *hadoopBlocks) next() (err error) {
	if h.leftInFrame == 0 {
		h.leftInFrame, err = h.length()
		return err
	}
	size, err := h.length()
	if err == nil {
		h.block = slices.Grow(h.block[:0], size)[:size]
		_, err = io.ReadFull(h.stored, h.block)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err != nil {
		return err
	}
	h.buffer = slices.Grow(h.buffer[:0], h.leftInFrame)[:h.leftInFrame]
	n, err := h.decode(h.buffer, h.block)
	if err != nil {
		return errNotHadoop
	}
	h.unread = h.buffer[:n]
	h.leftInFrame -= n
	return nil
}

func (h *hadoopBlocks) length() (int, error) {
	var length uint32
	if err := binary.Read(h.stored, binary.BigEndian, &length); err != nil {
		return 0, err
	} else if length > maxHadoopFrame {
		return 0, errNotHadoop
	}
	return int(length), nil
}

func decodeSnappy(plain, block []byte) (int, error) {
	if n, err := s2.DecodedLen(block); err != nil || n > len(plain) {
		return 0, errNotHadoop
	}
	decoded, err := s2.Decode(plain, block)
	return len(decoded), err
}

func decodeLZ4(plain, block []byte) (int, error) { return lz4.UncompressBlock(block, plain) }
