package simd

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
)

// SnappySlack is the capacity that Unsnappy needs beyond the ends of its input and output.
const SnappySlack = 96

// snappyCopies describes the copy that each tag begins. Its offset is the next two bytes under the mask, with the high
// bits added. Where the assembly's short path will not do, the size has a bit that puts it above any such offset.
//
//nolint:unused // the assembly reads it
var snappyCopies = func() (table struct{ size, mask, high [256]uint32 }) {
	for tag := range uint32(256) {
		table.size[tag], table.mask[tag] = tag>>2+1, 0xFFFF
		if tag&3 == 1 {
			table.size[tag], table.mask[tag], table.high[tag] = tag>>2&7+4, 0xFF, tag>>5<<8
		}
		if tag&3 == 3 || table.size[tag] > 16 {
			table.size[tag] |= 1 << 16
		}
	}
	return table
}()

// snappyPatterns has, for each short period, a shuffle that repeats the first bytes, and one that gives the next 16.
//
//nolint:unused // the assembly reads it
var snappyPatterns = func() (table [16][2][16]uint8) {
	for period := 1; period < len(table); period++ {
		for i := range 16 {
			table[period][0][i], table[period][1][i] = uint8(i%period), uint8((16+i)%period)
		}
	}
	return table
}()

// Unsnappy decompresses a block, and reports whether that was sound and filled out exactly. Out is not empty.
//
// Columns compress to elements of a few bytes each. The assembly has no branch on their lengths, which makes it twice
// as fast on them as the library that is its fallback.
func Unsnappy(out, in []byte) bool {
	_, _, _ = out[0], out[:len(out)+SnappySlack], in[:len(in)+SnappySlack]
	size, header := binary.Uvarint(in)
	if header <= 0 || header > binary.MaxVarintLen32 || size != uint64(len(out)) {
		return false
	} else if useAVX2 {
		return unsnappyAVX2(out, in[header:])
	}
	_, err := s2.Decode(out, in)
	return err == nil
}
