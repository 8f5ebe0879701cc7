package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"time"
	"unsafe"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
)

var errShortPage = errors.New("a page ends before its values do")

// converter makes out the first n PLAIN values of data, and returns the rest of data. Out may point into data, which
// has padding bytes of capacity beyond its end. The caller has checked that n values of a fixed width are there.
type converter func(out *vector.Vector, data []byte, n int) ([]byte, error)

// split returns the first n values of data, and the rest. Flint's processors are little-endian, as Parquet is, and
// read from any address.
func split[T any](data []byte, n int) ([]T, []byte) {
	rest := data[n*int(unsafe.Sizeof(*new(T))):]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n), rest
}

func bytesOf[T any](values []T) []byte {
	size := int(unsafe.Sizeof(*new(T)))
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), cap(values)*size)[:len(values)*size]
}

func lend[T vector.Element](out *vector.Vector, data []byte, n int) ([]byte, error) {
	values, rest := split[T](data, n)
	vector.Borrow(out, values)
	return rest, nil
}

// nulls serves a leaf of which only the levels are of use.
func nulls(out *vector.Vector, data []byte, n int) ([]byte, error) {
	out.Reset(0)
	out.AppendNulls(n)
	return data, nil
}

func resize[From int32 | uint32, To vector.Integer](out *vector.Vector, data []byte, n int) ([]byte, error) {
	values, rest := split[From](data, n)
	out.Reset(n)
	resized := vector.Values[To](out)[:len(values)]
	for i, value := range values {
		resized[i] = To(value)
	}
	return rest, nil
}

func widenInts(out *vector.Vector, data []byte, n int) ([]byte, error) {
	values, rest := split[int32](data, n)
	out.Reset(n)
	simd.Widen(vector.Values[int64](out), values)
	return rest, nil
}

// each returns a converter that applies a function to every value. It suits the types that are seldom met.
func each[From any, To vector.Element](convert func(From) To) converter {
	return func(out *vector.Vector, data []byte, n int) ([]byte, error) {
		values, rest := split[From](data, n)
		out.Reset(n)
		converted := vector.Values[To](out)
		for i, value := range values {
			converted[i] = convert(value)
		}
		return rest, nil
	}
}

const (
	microsPerDay   = 86_400_000_000
	epochJulianDay = 2_440_588
)

var (
	booleans      = each(func(value byte) bool { return value != 0 })
	unsignedLongs = each(func(value uint64) decimal.Int128 { return decimal.Int128{Lo: value} })
	halfFloats    = each(func(half uint16) float32 {
		exponent, fraction := int(half>>10&31), float64(half&1023)
		value := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			value = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			value = math.Inf(1)
		case exponent == 31:
			value = math.NaN()
		}
		return float32(math.Copysign(value, float64(int16(half))))
	})
	int96Timestamps = each(func(words [3]uint32) int64 {
		nanos := int64(words[1])<<32 | int64(words[0])
		return (int64(int32(words[2]))-epochJulianDay)*microsPerDay + nanos/1000
	})
	intervals = each(func(parts [3]uint32) vector.Interval {
		return vector.Interval{Months: int32(parts[0]), Days: int32(parts[1]), Micros: int64(parts[2]) * 1000}
	})
	nanoTimestamps = each(func(nanos int64) int64 { return nanos/1000 + (nanos%1000)>>63 })
)

func timestamps(perSecond int64) converter {
	switch perSecond {
	case 1e3:
		return milliTimestamps
	case 1e9:
		return nanoTimestamps
	}
	return lend[int64]
}

func milliTimestamps(out *vector.Vector, data []byte, n int) ([]byte, error) {
	values, rest := split[int64](data, n)
	out.Reset(n)
	micros := vector.Values[int64](out)
	for i, millis := range values {
		if millis > math.MaxInt64/1000 || millis < math.MinInt64/1000 {
			return nil, errors.New("a timestamp is out of range")
		}
		micros[i] = millis * 1000
	}
	return rest, nil
}

func timesOfDay[T int32 | int64](perSecond int64) converter {
	return func(out *vector.Vector, data []byte, n int) ([]byte, error) {
		values, rest := split[T](data, n)
		out.Reset(n)
		var text [32]byte
		for i, value := range values {
			clock := time.Unix(0, int64(value)*(1e9/perSecond)).UTC()
			out.SetBytes(i, clock.AppendFormat(text[:0], "15:04:05.999999999"))
		}
		return rest, nil
	}
}

func uuids(out *vector.Vector, data []byte, n int) ([]byte, error) {
	out.Reset(n)
	var buffer [37]byte
	for i := range n {
		text := buffer[:0]
		for _, length := range [...]int{4, 2, 2, 2, 6} {
			text, data = append(hex.AppendEncode(text, data[:length]), '-'), data[length:]
		}
		out.SetBytes(i, text[:36])
	}
	return data, nil
}

func fixedArrays(width int) converter {
	return func(out *vector.Vector, data []byte, n int) ([]byte, error) {
		out.Reset(n)
		buffer, views := out.AddBuffer(data), vector.Values[vector.View](out)
		for i := range views {
			views[i] = vector.MakeView(data[i*width:][:width], buffer, i*width)
		}
		return data[n*width:], nil
	}
}

// inlineMasks keep, of a length and the 12 bytes after it, what belongs in the view of a string of that length.
// The last serves all long strings.
var inlineMasks = func() (masks [vector.MaxInline + 2][2]uint64) {
	for length := range vector.MaxInline + 1 {
		for i := range 4 + length {
			masks[length][i/8] |= 0xFF << (i % 8 * 8)
		}
	}
	masks[vector.MaxInline+1][0] = math.MaxUint64
	return masks
}()

// byteArrays has no branch on length: a PLAIN string starts as a view does, with its length and first bytes.
func byteArrays(out *vector.Vector, data []byte, n int) ([]byte, error) {
	out.Reset(n)
	out.AddBuffer(data)
	views, padded, at := vector.Values[[2]uint64](out), data[:len(data)+16], 0
	for i := range views {
		words := (*[2]uint64)(unsafe.Pointer(&padded[at]))
		length := uint32(words[0])
		mask := &inlineMasks[min(length, vector.MaxInline+1)]
		place := uint64(at+4) << 32 * uint64(vector.OneIf(length > vector.MaxInline))
		views[i] = [2]uint64{words[0] & mask[0], words[1]&mask[1] | place}
		if at += 4 + int(length); at > len(data) {
			return nil, errShortPage
		}
	}
	return data[at:], nil
}

// nextByteArray splits the first PLAIN value from data.
func nextByteArray(data []byte) (value, rest []byte, err error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}

// bigEndianDecimals gives a long decimal narrow for as long as its values allow.
func bigEndianDecimals(width int) converter {
	return func(out *vector.Vector, data []byte, n int) ([]byte, error) {
		long := out.Layout() == vector.Int128
		if long {
			out.ResetNarrow(n)
		} else {
			out.Reset(n)
		}
		narrow, fits := vector.Values[int64](out), true
		rest, err := eachBigEndian(data, n, width, func(i int, value decimal.Int128) {
			narrow[i], fits = int64(value.Lo), fits && value.FitsInt64()
		})
		switch {
		case fits || err != nil:
			return rest, err
		case !long:
			return nil, errors.New("a decimal has more digits than its type")
		}
		out.Reset(n)
		wide := vector.Values[decimal.Int128](out)
		return eachBigEndian(data, n, width, func(i int, value decimal.Int128) { wide[i] = value })
	}
}

func eachBigEndian(data []byte, n, width int, use func(int, decimal.Int128)) (rest []byte, err error) {
	for i := range n {
		var digits []byte
		if width > 0 {
			digits, data = data[:width], data[width:]
		} else if digits, data, err = nextByteArray(data); err != nil {
			return nil, err
		}
		// The loads reach into the padding; the shifts drop what they took from there, and extend the sign.
		digits = digits[max(0, len(digits)-16):]
		first := int64(binary.BigEndian.Uint64(digits[:8]))
		switch size := len(digits); {
		case size > 8:
			use(i, decimal.Int128{Hi: first >> (128 - 8*size), Lo: binary.BigEndian.Uint64(digits[size-8:])})
		case size > 0:
			use(i, decimal.FromInt64(first>>(64-8*size)))
		default:
			use(i, decimal.Int128{})
		}
	}
	return data, nil
}
