package simd

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"
)

const (
	// MaxRunWidth is the most bits that DecodeRuns takes for a value: with its shift, that fits 4 bytes.
	MaxRunWidth = 25
	// RunSlack is the capacity that DecodeRuns needs beyond the ends of its input and output.
	RunSlack = 32
)

// unpacking says how to get 8 values out of their bytes, of which the assembly loads 16 for each 4 values.
type unpacking struct {
	bytes  [8][4]uint8
	shifts [8]uint32
	mask   uint32
}

var unpackings = func() (plans [MaxRunWidth + 1]unpacking) {
	for width := range plans {
		plan := &plans[width]
		for i := range 8 {
			first := uint8(i*width/8 - i/4*(width/2))
			plan.bytes[i], plan.shifts[i] = [4]uint8{first, first + 1, first + 2, first + 3}, uint32(i*width%8)
		}
		plan.mask = 1<<width - 1
	}
	return plans
}()

// DecodeRuns decodes whole runs of Parquet's mix of repeated and bit-packed values, whose width is above 0. It stops
// at a run that is empty, does not fit in out or in data, or has a header of over two bytes. It returns the number of
// values, the bytes that they took, and the highest of them.
func DecodeRuns(out []int32, data []byte, width int) (n, used int, highest uint32) {
	_, _ = out[:len(out)+RunSlack], data[:len(data)+RunSlack]
	if useAVX2 {
		return decodeRunsAVX2(out, data, uint64(width), &unpackings[width].bytes[0][0])
	}
	for {
		header, headerSize := binary.Uvarint(data[used : used+2])
		count, size, body := int(header>>1), (width+7)/8, used+headerSize
		if header&1 == 1 {
			count, size = 8*count, count*width
		}
		if count == 0 || count > len(out)-n || size > len(data)-body {
			return n, used, highest
		}
		run := out[n : n+count]
		if n, used = n+count, body+size; header&1 == 1 {
			bitpack.Unpack(run, data[body:used], uint(width))
			highest = max(highest, Highest(run))
			continue
		}
		value := binary.LittleEndian.Uint32(data[body:body+4]) & unpackings[width].mask
		highest = max(highest, value)
		for i := range run {
			run[i] = int32(value)
		}
	}
}
