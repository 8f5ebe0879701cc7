package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/bitpack"
)

// hybrid reads the encoding that mixes repeated values with bit-packed groups of eight.
type hybrid struct {
	data  []byte // after the present run; it has padding beyond its end
	width int

	left   int    // values in the present run that are not yet read
	value  int32  // of a repeated run
	packed []byte // nil in a repeated run
	at     int    // the position in packed, in values
}

func (h *hybrid) nextRun() error {
	header, size := binary.Uvarint(h.data)
	if size <= 0 || header >= 1<<32 {
		return errShortPage
	}
	data, count := h.data[size:], int(header>>1)
	if header&1 == 0 || h.width == 0 {
		size = (h.width + 7) / 8
		if size > len(data) {
			return errShortPage
		}
		h.left, h.packed, h.data = count<<(header&1*3), nil, data[size:]
		h.value = int32(uint64(binary.LittleEndian.Uint32(data[:4])) & (1<<h.width - 1))
		return nil
	}
	size, h.left = count*h.width, count*8
	if size > len(data) { // some writers leave out the unused end of the last group
		size, h.left = len(data), len(data)*8/h.width
	}
	h.packed, h.at, h.data = data[:size], 0, data[size:]
	return nil
}

// take moves past up to n values of one run, and returns their number.
func (h *hybrid) take(n int) (int, error) {
	for h.left == 0 {
		if err := h.nextRun(); err != nil {
			return 0, err
		}
	}
	n = min(n, h.left)
	h.left -= n
	h.at += n
	return n, nil
}

func (h *hybrid) skip(n int) error {
	for n > 0 {
		taken, err := h.take(n)
		if err != nil {
			return err
		}
		n -= taken
	}
	return nil
}

// read fills out, and may overwrite up to seven values of its capacity beyond that.
func (h *hybrid) read(out []int32) error {
	for len(out) > 0 {
		n, err := h.take(len(out))
		if err != nil {
			return err
		}
		if h.packed == nil {
			fill(out[:n], h.value)
		} else {
			h.unpack(out[:n], h.at-n)
		}
		out = out[n:]
	}
	return nil
}

func (h *hybrid) unpack(out []int32, from int) {
	for ; from%8 != 0 && len(out) > 0; from, out = from+1, out[1:] {
		bit := from * h.width
		out[0] = int32(binary.LittleEndian.Uint64(h.packed[bit/8:][:8]) >> (bit % 8) & (1<<h.width - 1))
	}
	if len(out) > 0 {
		bitpack.Unpack(out[:min(cap(out), (len(out)+7)&^7)], h.packed[from/8*h.width:], uint(h.width))
	}
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

var errBadCode = errors.New("a value is not in its dictionary")

// checkCodes adds to two codes at a time what would carry one that is too large into its top bit.
func checkCodes(codes []int32, entries int) error {
	const tops = 1<<63 | 1<<31
	excess, seen := uint64(1<<31-entries)*(1<<32+1), uint64(0)
	blocks, _ := split[[4]uint64](bytesOf(codes), len(codes)/8)
	for i := range blocks {
		b := &blocks[i]
		seen |= (b[0] + excess) | (b[1] + excess) | (b[2] + excess) | (b[3] + excess)
	}
	for _, code := range codes[len(blocks)*8:] {
		seen |= uint64(code) + excess&(1<<32-1)
	}
	if seen&tops != 0 {
		return errBadCode
	}
	return nil
}
