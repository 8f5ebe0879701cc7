package kernel

import (
	"encoding/binary"

	"github.com/flint/flint/internal/vector"
)

// Texts reads the rows of a flat or constant vector of strings, for a loop that cannot afford Vector.Bytes.
type Texts struct {
	views   []vector.View
	raw     []byte // the bytes of the views
	buffers [][]byte
	mask    int
}

// TextsOf returns a reader of v, which holds until v changes.
func TextsOf(v *vector.Vector) Texts {
	return Texts{vector.Values[vector.View](v), vector.Values[uint8](v), v.Buffers, v.Mask()}
}

// At lends a row.
func (t *Texts) At(row int) []byte { return t.views[row&t.mask].Bytes(t.buffers) }

// appendTo appends a row. It copies a short one with its padding, as one move.
func (t *Texts) appendTo(dst []byte, row int) []byte {
	const short = vector.MaxInline
	view, at := &t.views[row&t.mask], len(dst)
	if view.Len > short || at+short > cap(dst) {
		return append(dst, view.Bytes(t.buffers)...)
	}
	order, room := binary.NativeEndian, (*[short]byte)(dst[at:at+short])
	order.PutUint32(room[:], view.Prefix)
	order.PutUint32(room[4:], view.Buffer)
	order.PutUint32(room[8:], view.Offset)
	return dst[:at+int(view.Len)]
}

// Place is where a string lies: at an offset in some bytes, which have a number among a vector's buffers if it is long.
type Place struct {
	bytes          []byte
	number, offset uint32 // narrow, so that the compiler keeps a Place in registers
}

// Locate is At that also tells where the row lies.
func (t *Texts) Locate(row int) ([]byte, Place) {
	const viewSize, lengthSize = 16, 4
	row &= t.mask
	view := &t.views[row]
	bytes, offset := t.raw, row*viewSize+lengthSize
	if view.Len > vector.MaxInline {
		bytes, offset = t.buffers[view.Buffer], int(view.Offset)
	}
	end := offset + int(view.Len)
	return bytes[offset:end:end], Place{bytes, view.Buffer, uint32(offset)}
}

// keptBytes holds, from MaxInline - n on, a mask for the first n bytes of a short string.
var keptBytes = [2 * vector.MaxInline]byte{255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255}

// SetView makes a view of a part of the string. A short part is read with what follows it and then masked, which spares
// the branches of a copy.
func (p Place) SetView(view *vector.View, from, length int) {
	const short = vector.MaxInline
	from += int(p.offset)
	if from+short > len(p.bytes) {
		*view = vector.MakeView(p.bytes[from:from+length], 0, 0)
		return
	}
	order, text := binary.NativeEndian, (*[short]byte)(p.bytes[from:])
	mask := (*[short]byte)(keptBytes[short-min(length, short):])
	buffer, offset := order.Uint32(text[4:])&order.Uint32(mask[4:]), order.Uint32(text[8:])&order.Uint32(mask[8:])
	if length > short {
		buffer, offset = p.number, uint32(from)
	}
	view.Len, view.Prefix = uint32(length), order.Uint32(text[:])&order.Uint32(mask[:])
	view.Buffer, view.Offset = buffer, offset
}
