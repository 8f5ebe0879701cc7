package kernel

import (
	"sync"
	"unsafe"

	"github.com/flint/flint/internal/vector"
)

const (
	// A TextWriter moves its rows to the vector once they have blockBytes, or number blockRows.
	blockBytes = 4 << 10
	blockRows  = 256
	// leastRoom is how long a string can be built before the writer has to grow.
	leastRoom = 4 << 10
)

// TextWriter fills a flat vector of strings. Rows are built end to end in a block, and stored with one copy.
type TextWriter struct {
	out     *vector.Vector
	block   []byte
	pending [blockRows]struct{ row, end int32 }
	count   int
	longest int
}

var textWriters = sync.Pool{New: func() any { return &TextWriter{block: make([]byte, 0, blockBytes+leastRoom)} }}

// NewTextWriter returns a writer of the rows of out, which was just reset. They are there once it is closed.
func NewTextWriter(out *vector.Vector) *TextWriter {
	w := textWriters.Get().(*TextWriter)
	w.out = out
	return w
}

// Room returns an empty slice, to which the next row is best appended.
func (w *TextWriter) Room() []byte { return w.block[len(w.block):] }

// Set gives a row its text.
func (w *TextWriter) Set(row int, text []byte) {
	if len(text) > leastRoom || unsafe.SliceData(text) != unsafe.SliceData(w.Room()) {
		w.setAlone(row, text)
		return
	}
	w.block = w.block[:len(w.block)+len(text)]
	w.pending[w.count].row = int32(row)
	w.pending[w.count].end = int32(len(w.block))
	w.count++
	w.longest = max(w.longest, len(text))
	if w.count == blockRows || len(w.block) >= blockBytes {
		w.flush()
	}
}

// setAlone stores a text that is long or was built elsewhere. It does not take the text's room, which may be an
// argument's.
func (w *TextWriter) setAlone(row int, text []byte) {
	w.out.SetBytes(row, text)
	if len(text) > cap(w.Room()) {
		w.flush()
		w.block = make([]byte, 0, blockBytes+2*len(text))
	}
}

func (w *TextWriter) flush() {
	views, place := vector.Values[vector.View](w.out), Place{bytes: w.block[:cap(w.block)]}
	if w.longest > vector.MaxInline {
		first := int(w.pending[0].row)
		w.out.SetBytes(first, w.block)
		stored := TextsOf(w.out)
		_, place = stored.Locate(first)
	}
	start := int32(0)
	for _, p := range w.pending[:w.count] {
		place.SetView(&views[p.row], int(start), int(p.end-start))
		start = p.end
	}
	w.block, w.count, w.longest = w.block[:0], 0, 0
}

// Close stores the last rows, and ends the use of the writer.
func (w *TextWriter) Close() {
	const largestKept = 64 << 10
	w.flush()
	w.out = nil
	if cap(w.block) <= largestKept {
		textWriters.Put(w)
	}
}
