package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
)

// appendPlain appends some rows of a flat vector with no NULLs, in the encoding PLAIN.
func appendPlain(dst []byte, stored pq.Type, v *vector.Vector, from, to int) []byte {
	switch width := v.Layout().Width(); {
	case stored == pq.Boolean:
		for i, value := range vector.Values[bool](v)[from:to] {
			if i%8 == 0 {
				dst = append(dst, 0)
			}
			dst[len(dst)-1] |= byte(vector.OneIf(value) << (i % 8))
		}
	case stored == pq.ByteArray:
		views := vector.Values[vector.View](v)[from:to]
		for i := range views {
			dst = append(binary.LittleEndian.AppendUint32(dst, views[i].Len), views[i].Bytes(v.Buffers)...)
		}
	case stored == pq.FixedLenByteArray:
		for _, value := range vector.Values[decimal.Int128](v)[from:to] {
			dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(value.Hi)), value.Lo)
		}
	case stored == pq.Int96:
		for _, instant := range vector.Values[int64](v)[from:to] {
			dst = appendInt96(dst, instant)
		}
	case width == plainWidths[stored]:
		dst = append(dst, vector.Values[uint8](v)[from*width:to*width]...)
	default:
		for row := from; row < to; row++ {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(v.Integer(row)))
		}
	}
	return dst
}

// longestBound keeps large strings out of the footer.
const longestBound = 256

// boundsOfValues returns the least and the greatest of values that are not NULL. With a NaN there are none, since
// readers disagree on what they would mean.
func boundsOfValues(stored pq.Type, v *vector.Vector) (s pq.Statistics) {
	if v.Len() == 0 || stored == pq.Int96 { // which has no order
		return s
	}
	var low, high int
	//exhaustive:ignore these are fast paths, and Compare serves any layout
	switch v.Layout() {
	case vector.Int32:
		low, high = extremes(vector.Values[int32](v))
	case vector.Int64:
		low, high = extremes(vector.Values[int64](v))
	case vector.Float32:
		return floatBounds(vector.Values[float32](v))
	case vector.Float64:
		return floatBounds(vector.Values[float64](v))
	case vector.Views:
		return stringBounds(v)
	default:
		for row := range v.Len() {
			if vector.Compare(v, row, v, low) < 0 {
				low = row
			} else if vector.Compare(v, row, v, high) > 0 {
				high = row
			}
		}
	}
	s.MinValue, s.MaxValue = appendPlain(nil, stored, v, low, low+1), appendPlain(nil, stored, v, high, high+1)
	return s
}

func extremes[T int32 | int64](values []T) (low, high int) {
	least, greatest := values[0], values[0]
	for i, value := range values {
		if value < least {
			low, least = i, value
		} else if value > greatest {
			high, greatest = i, value
		}
	}
	return low, high
}

func floatBounds[T vector.Floating](values []T) (s pq.Statistics) {
	least, greatest := slices.Min(values), slices.Max(values)
	if least == 0 { // the format asks that a zero bound cover both zeros
		least = T(math.Copysign(0, -1))
	}
	if greatest == 0 {
		greatest = 0
	}
	if !math.IsNaN(float64(least)) {
		s.MinValue, s.MaxValue = bytesOf([]T{least}), bytesOf([]T{greatest})
	}
	return s
}

func stringBounds(v *vector.Vector) (s pq.Statistics) {
	views := vector.Values[vector.View](v)
	least, greatest := v.Bytes(0), v.Bytes(0)
	low := bits.ReverseBytes32(views[0].Prefix)
	high := low
	for i := range views {
		prefix := bits.ReverseBytes32(views[i].Prefix)
		if prefix <= low && bytes.Compare(views[i].Bytes(v.Buffers), least) < 0 {
			low, least = prefix, views[i].Bytes(v.Buffers)
		} else if prefix >= high && bytes.Compare(views[i].Bytes(v.Buffers), greatest) > 0 {
			high, greatest = prefix, views[i].Bytes(v.Buffers)
		}
	}
	if max(len(least), len(greatest)) <= longestBound {
		s.MinValue, s.MaxValue = append([]byte{}, least...), append([]byte{}, greatest...)
	}
	return s
}
