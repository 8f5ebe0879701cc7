package packed

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/flint/flint/internal/simd"
)

// recast returns the same memory as values of another type, for which it must be aligned.
func recast[To, From any](values []From) []To {
	size := len(values) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), size)
}

func appendWord(out []byte, word int) []byte {
	return binary.NativeEndian.AppendUint64(out, uint64(word))
}

func appendBytes(out, data []byte) []byte {
	out = append(appendWord(out, len(data)), data...)
	return append(out, make([]byte, -len(out)&7)...)
}

// section is what is left to read of a column.
type section []byte

func (s *section) word() int {
	word := binary.NativeEndian.Uint64(*s)
	*s = (*s)[8:]
	return int(word)
}

// bytes keeps the capacity of the frame, which the decoder of Snappy needs.
func (s *section) bytes() []byte {
	size := s.word()
	data := (*s)[:size]
	*s = (*s)[(size+7)&^7:]
	return data
}

// list is integers, as their distances from a base, each of width bytes.
type list struct {
	base      int64
	width     int
	distances []byte
}

// appendList appends at least one integer.
func appendList(out []byte, values []int64) []byte {
	least, most := simd.Bounds(values, values[0], values[0])
	out = binary.NativeEndian.AppendUint64(out, uint64(least))
	switch span := uint64(most) - uint64(least); {
	case span <= math.MaxUint8:
		return appendDistances[uint8](out, values, least)
	case span <= math.MaxUint16:
		return appendDistances[uint16](out, values, least)
	case span <= math.MaxUint32:
		return appendDistances[uint32](out, values, least)
	}
	return appendDistances[uint64](out, values, least)
}

func appendDistances[D simd.Distance | uint64](out []byte, values []int64, base int64) []byte {
	width := int(unsafe.Sizeof(D(0)))
	out = appendWord(appendWord(out, width), width*len(values))
	start := len(out)
	out = append(out, make([]byte, (width*len(values)+7)&^7)...)
	distances := recast[D](out[start:])[:len(values)]
	for i, value := range values {
		distances[i] = D(value - base)
	}
	return out
}

func (s *section) list() list {
	base := int64(binary.NativeEndian.Uint64(*s))
	*s = (*s)[8:]
	width := s.word()
	return list{base: base, width: width, distances: s.bytes()}
}

// read fills out with the integers from a position on or, unless rows is nil, with those at these offsets from it.
func read[T simd.Word](out []T, l list, from int, rows []int32) {
	distances := l.distances[from*l.width:]
	switch l.width {
	case 1:
		readAs(out, distances, T(l.base), rows)
	case 2:
		readAs(out, recast[uint16](distances), T(l.base), rows)
	case 4:
		readAs(out, recast[uint32](distances), T(l.base), rows)
	default:
		if rows != nil {
			pick(out, recast[uint64](distances), T(l.base), rows)
			return
		}
		for i, distance := range recast[uint64](distances)[:len(out)] {
			out[i] = T(l.base) + T(distance)
		}
	}
}

func readAs[T simd.Word, D simd.Distance](out []T, distances []D, base T, rows []int32) {
	if rows == nil {
		simd.Rebase(out, distances, base)
	} else {
		pick(out, distances, base, rows)
	}
}

func pick[T simd.Word, D simd.Distance | uint64](out []T, distances []D, base T, rows []int32) {
	for i, row := range rows[:len(out)] {
		out[i] = base + T(distances[row])
	}
}
