package vector

import (
	"encoding/binary"
	"unsafe"
)

// Encode appends the rows of a flat vector in a form that only Decode, in the same build, reads.
func Encode(out []byte, v *Vector) []byte {
	out = binary.NativeEndian.AppendUint64(out, uint64(v.length)<<1|uint64(OneIf(v.Nulls != nil)))
	out = appendAligned(out, asBytes(v.Nulls))
	start := len(out)
	out = appendAligned(out, v.data)
	switch v.layout {
	case Views:
		size := len(out)
		out = binary.NativeEndian.AppendUint64(out, 0)
		for i, view := range Values[View](v) {
			if view.Len > MaxInline {
				binary.NativeEndian.PutUint32(out[start+16*i+8:], 0)
				binary.NativeEndian.PutUint32(out[start+16*i+12:], uint32(len(out)-size-8))
				out = append(out, view.Bytes(v.Buffers)...)
			}
		}
		binary.NativeEndian.PutUint64(out[size:], uint64(len(out)-size-8))
		return appendAligned(out, nil)
	case Spans, Fields:
		for _, child := range v.Children {
			out = Encode(out, child)
		}
	case Bool, Int8, Int16, Int32, Int64, Float32, Float64, Int128, Intervals:
		// The values are all that these have.
	}
	return out
}

func appendAligned(out, data []byte) []byte {
	out = append(out, data...)
	return append(out, make([]byte, -len(out)&7)...)
}

// Decode makes v read what Encode wrote at the start of in, which is aligned to 8 and stays its caller's. It returns
// the rest.
func Decode(v *Vector, in []byte) []byte {
	take := func(size int) []byte {
		part := in[:size:size]
		in = in[(size+7)&^7:]
		return part
	}
	header := binary.NativeEndian.Uint64(take(8))
	v.begin(Flat, 0, 0)
	if v.length = int(header >> 1); header&1 != 0 {
		v.Nulls = unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(take(v.length)))), v.length)
	}
	v.data = take(v.length * v.layout.Width())
	if v.layout == Views {
		v.AddBuffer(take(int(binary.NativeEndian.Uint64(take(8)))))
	}
	for _, child := range v.Children {
		in = Decode(child, in)
	}
	return in
}
