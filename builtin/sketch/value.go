package sketch

import (
	"encoding/binary"
	"math"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// appendValue appends a value that is not NULL as the bytes that sketches hash. A number takes 64 bits.
func appendValue(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.Type.IsInteger():
		return binary.LittleEndian.AppendUint64(dst, uint64(v.Integer(row)))
	case v.Type.IsFloating():
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Floating(row)))
	case v.Type.IsNested():
		return appendElements(dst, v, row)
	}
	return append(dst, v.Bytes(row)...)
}

func integerOf(value []byte) int64 { return int64(binary.LittleEndian.Uint64(value)) }

func floatOf(value []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(value)) }

// eachValue calls f for the values of a list that has the length of each before it.
func eachValue(list []byte, f func(value []byte) error) error {
	for len(list) > 0 {
		length, start := binary.Uvarint(list)
		end := start + int(length)
		if err := f(list[start:end]); err != nil {
			return err
		}
		list = list[end:]
	}
	return nil
}

// appendElements appends the integers of an array as they lie in Spark's memory, where a NULL is 0.
func appendElements(dst []byte, v *vector.Vector, row int) []byte {
	elements := v.Children[0]
	from, to := kernel.Range(v, row)
	for i := from; i < to; i++ {
		var value int64
		if !elements.IsNull(i) {
			value = elements.Integer(i)
		}
		if elements.Type == types.Int {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(value))
		} else {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(value))
		}
	}
	return dst
}
