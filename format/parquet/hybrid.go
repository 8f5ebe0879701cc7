package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/bitpack"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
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

// read fills out, and returns the highest value. It may overwrite simd.RunSlack values of capacity beyond that.
func (h *hybrid) read(out []int32) (highest uint32, _ error) {
	for len(out) > 0 {
		if h.left == 0 && h.width > 0 && h.width <= simd.MaxRunWidth && cap(out)-len(out) >= simd.RunSlack {
			n, used, high := simd.DecodeRuns(out, h.data, h.width)
			if out, h.data, highest = out[n:], h.data[used:], max(highest, high); len(out) == 0 {
				break
			}
		}
		n, err := h.take(len(out))
		if err != nil {
			return 0, err
		}
		if h.packed == nil {
			vector.Fill(out[:n], h.value)
			highest = max(highest, uint32(h.value))
		} else {
			h.unpack(out[:n], h.at-n)
			highest = max(highest, simd.Highest(out[:n]))
		}
		out = out[n:]
	}
	return highest, nil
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

var errBadCode = errors.New("a value is not in its dictionary")
