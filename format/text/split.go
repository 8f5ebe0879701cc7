package text

import (
	"context"
	"sync"

	"github.com/flint/flint/storage"
)

// split is the records of a document between two of its boundaries.
type split struct {
	*boundaries
	index int
}

func (s split) Bytes() int64 { return max(1, s.doc.Size/int64(s.count)) }

// boundarySlack is how far from its multiple of the split size a boundary is expected to lie, at most.
const boundarySlack = 32 << 10

// Part implements format.Remote.
func (s split) Part() storage.Part {
	if !s.doc.Storage.IsRemote() {
		return storage.Part{}
	}
	wanted := storage.Range{End: s.doc.Size}
	if s.index > 0 {
		wanted.Start = max(0, s.nominal(s.index)-boundarySlack)
	}
	if s.index+1 < s.count {
		wanted.End = s.nominal(s.index+1) + boundarySlack
	}
	return storage.Part{File: s.doc.File, Ranges: []storage.Range{wanted}}
}

// boundaries finds, for each multiple of the split size, the end of a record near it. With lines for records, any
// boundary can be found alone. Otherwise each follows from the one before, by a scan that is far quicker than parsing.
type boundaries struct {
	doc   *Document
	count int

	mu     sync.Mutex
	known  []int64
	buffer []byte
}

func (d *Document) splits() []split {
	b := &boundaries{doc: d, count: 1, known: []int64{d.Start}}
	if d.isSeekable() && !d.Sequential {
		b.count = int(max(1, (min(d.End, d.Size-d.mark)-d.Start)/d.settings.splitSize))
	}
	splits := make([]split, b.count)
	for i := range splits {
		splits[i] = split{b, i}
	}
	return splits
}

func (b *boundaries) nominal(i int) int64 { return b.doc.Start + int64(i)*b.doc.settings.splitSize }

func (b *boundaries) at(ctx context.Context, input storage.Input, i int) (int64, error) {
	switch {
	case i == 0:
		return b.doc.Start, nil
	case i == b.count:
		return b.doc.End, nil
	case b.doc.Cut == nil:
		return b.nextLineEnd(ctx, input, b.nominal(i))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.known) <= i {
		next, err := b.lastRecordEnd(ctx, input, b.known[len(b.known)-1], b.nominal(len(b.known)))
		if err != nil {
			return 0, err
		}
		b.known = append(b.known, next)
	}
	if len(b.known) == b.count {
		b.buffer = nil
	}
	return b.known[i], nil
}

func (b *boundaries) nextLineEnd(ctx context.Context, input storage.Input, from int64) (int64, error) {
	window, size := make([]byte, 4096), min(b.doc.End, b.doc.Size-b.doc.mark)
	for at := from; at < size; at += int64(len(window)) {
		if window = window[:min(int64(len(window)), size-at)]; at-from > maxRecord {
			return 0, b.doc.recordTooLong(ctx, from)
		} else if n, err := input.ReadAt(window, b.doc.mark+at); n < len(window) {
			return 0, err
		} else if end := LineEnd(window, 0); end < len(window) {
			return at + int64(end), nil
		}
	}
	return size, nil
}

// lastRecordEnd returns the last end of a record up to a limit, given an earlier one.
func (b *boundaries) lastRecordEnd(ctx context.Context, input storage.Input, at, limit int64) (int64, error) {
	for size := int64(chunkSize / 2); ctx.Err() == nil; {
		if int64(len(b.buffer)) < size {
			b.buffer = make([]byte, size)
		}
		window := b.buffer[:min(size, limit-at)]
		if n, err := input.ReadAt(window, b.doc.mark+at); n < len(window) {
			return 0, err
		}
		cut := int64(b.doc.Cut(window))
		if at+int64(len(window)) == limit {
			return at + cut, nil
		} else if at += cut; cut == 0 && size >= maxRecord {
			return 0, b.doc.recordTooLong(ctx, at)
		} else if cut == 0 {
			size *= 2
		}
	}
	return 0, ctx.Err()
}
