package vector

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/flint/flint/internal/memory"
)

// MaxInline is the length of the longest string that is stored in its view.
const MaxInline = 12

// View is a string as Arrow lays it out. One of up to MaxInline bytes follows Len, padded with zeros, so two short
// strings are equal exactly if their views are. A longer one has its first four bytes there, and lies in a buffer.
type View struct {
	Len    uint32
	Prefix uint32
	Buffer uint32
	Offset uint32
}

// MakeView returns the view of a value that, if it is long, lies at the offset in the given buffer.
func MakeView(value []byte, buffer, offset int) View {
	if len(value) > MaxInline {
		return View{uint32(len(value)), binary.NativeEndian.Uint32(value), uint32(buffer), uint32(offset)}
	}
	view := View{Len: uint32(len(value))}
	copy(view.inline()[:], value)
	return view
}

func (w *View) inline() *[MaxInline]byte { return (*[MaxInline]byte)(unsafe.Pointer(&w.Prefix)) }

// Bytes returns the string. A short one points into the view itself.
func (w *View) Bytes(buffers [][]byte) []byte {
	if w.Len <= MaxInline {
		return w.inline()[:w.Len:w.Len]
	}
	end := int(w.Offset) + int(w.Len)
	return buffers[w.Buffer][w.Offset:end:end]
}

// EqualViews reports whether two strings are equal, without following views that differ in length or prefix.
func EqualViews(a *View, aBuffers [][]byte, b *View, bBuffers [][]byte) bool {
	if a.Len != b.Len || a.Prefix != b.Prefix {
		return false
	}
	if a.Len <= MaxInline {
		return a.Buffer == b.Buffer && a.Offset == b.Offset
	}
	return bytes.Equal(a.Bytes(aBuffers), b.Bytes(bBuffers))
}

// CompareViews orders two strings, without following views that differ in their prefixes.
func CompareViews(a *View, aBuffers [][]byte, b *View, bBuffers [][]byte) int {
	if a.Prefix != b.Prefix {
		return 2*OneIf(bits.ReverseBytes32(a.Prefix) > bits.ReverseBytes32(b.Prefix)) - 1
	}
	return bytes.Compare(a.Bytes(aBuffers), b.Bytes(bBuffers))
}

// Bytes returns a row of a string or binary vector in any encoding. The caller must not change or keep it.
func (v *Vector) Bytes(row int) []byte {
	v, row = v.Locate(row)
	return Values[View](v)[row].Bytes(v.Buffers)
}

// SetBytes copies value into a row of a writable flat vector.
func (v *Vector) SetBytes(row int, value []byte) { Values[View](v)[row] = v.store(value) }

// SetString is SetBytes for a string.
func (v *Vector) SetString(row int, value string) {
	v.SetBytes(row, unsafe.Slice(unsafe.StringData(value), len(value)))
}

// SetJoined is SetBytes for a value that comes in two parts.
func (v *Vector) SetJoined(row int, first, second []byte) {
	size := len(first) + len(second)
	if size <= MaxInline {
		var room [MaxInline]byte
		v.SetBytes(row, append(append(room[:0], first...), second...))
		return
	}
	heap := v.stringHeap()
	if size > len(heap.current)-heap.used {
		heap.buffer = v.AddBuffer(heap.advance(v.own.arena, size))
	}
	joined := heap.current[heap.used : heap.used+size]
	copy(joined[copy(joined, first):], second)
	Values[View](v)[row] = MakeView(joined, heap.buffer, heap.used)
	heap.used += size
	heap.written += size
}

// ShareBuffers lets the views of v, which was just reset, point into the buffers of src.
func (v *Vector) ShareBuffers(src *Vector) {
	v.Buffers = src.Buffers[:len(src.Buffers):len(src.Buffers)]
}

// AddBuffer lets views point into a buffer that stays its caller's, and returns its number.
func (v *Vector) AddBuffer(buffer []byte) int {
	v.Buffers = append(v.Buffers, buffer)
	v.stringHeap().list = v.Buffers
	return len(v.Buffers) - 1
}

func (v *Vector) store(value []byte) View {
	if len(value) <= MaxInline {
		return MakeView(value, 0, 0)
	}
	view := View{Len: uint32(len(value)), Prefix: binary.NativeEndian.Uint32(value)}
	view.Buffer, view.Offset = v.storeLong(value)
	return view
}

func (v *Vector) storeLong(value []byte) (buffer, offset uint32) {
	heap := v.own.strings
	if heap == nil || len(value) > len(heap.current)-heap.used {
		heap = v.stringHeap()
		heap.buffer = v.AddBuffer(heap.advance(v.own.arena, len(value)))
	}
	offset = uint32(heap.used)
	heap.used += copy(heap.current[heap.used:], value)
	heap.written += len(value)
	return uint32(heap.buffer), offset
}

// adoptStrings copies the long strings that some views of v still have in other buffers.
func (v *Vector) adoptStrings(views []View, buffers [][]byte) {
	const together = 32
	for len(views) > 0 && len(buffers) > 0 {
		group := views[:min(together, len(views))]
		views = views[len(group):]
		if !TouchStrings(group, buffers) {
			continue
		}
		for i := range group {
			if view := &group[i]; view.Len > MaxInline {
				view.Buffer, view.Offset = v.storeLong(view.Bytes(buffers))
			}
		}
	}
}

// TouchStrings draws the ends of some long strings into the cache, so that their misses overlap. It reports whether
// any is long.
//
//go:noinline
//go:noinline
func TouchStrings(views []View, buffers [][]byte) bool {
	var loaded uint
	for i := range views {
		if view := &views[i]; view.Len > MaxInline {
			buffer := buffers[view.Buffer]
			loaded |= 1<<8 | uint(buffer[view.Offset]|buffer[int(view.Offset)+int(view.Len)-1])
		}
	}
	return loaded != 0
}

const (
	firstChunk   = 256
	largestChunk = 256 << 10
	// Once a heap has manyChunks, it takes chunks that are a huge page each: the misses of small pages would then cost most.
	manyChunks = 16
	hugeChunk  = 2 << 20
)

// stringHeap hands out room for long strings from chunks that never move, and reuses them after a reset.
type stringHeap struct {
	chunks       [][]byte
	started      int // how many chunks are in use
	current      []byte
	buffer, used int // the number of current among the vector's buffers, and how much of it is taken
	written      int
	list         [][]byte // backs the vector's Buffers
}

func (v *Vector) stringHeap() *stringHeap {
	if v.own.strings == nil {
		v.own.strings = &stringHeap{}
	}
	return v.own.strings
}

func (h *stringHeap) reset() [][]byte {
	if h == nil {
		return nil
	}
	h.started, h.current, h.used, h.written = 0, nil, 0, 0
	return h.list[:0]
}

// advance moves to a chunk with room for size bytes.
func (h *stringHeap) advance(arena *memory.Arena, size int) []byte {
	if h.started == len(h.chunks) {
		h.chunks = append(h.chunks, nil)
	}
	chunk := &h.chunks[h.started]
	if len(*chunk) < size {
		memory.Free(arena, *chunk)
		*chunk = nil // the next line may unwind
		most := largestChunk
		if h.started >= manyChunks {
			most = hugeChunk
		}
		*chunk = arena.Bytes(max(size, min(most, max(firstChunk, 4*len(h.current)))))
		*chunk = (*chunk)[:cap(*chunk)]
	}
	h.started++
	h.current, h.used = *chunk, 0
	return h.current
}
