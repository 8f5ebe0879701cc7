package text

import (
	"io"
	"slices"

	"github.com/flint/flint/internal/parallel"
)

const (
	// A file of over leastForAhead bytes is decompressed by a goroutine of its own, blocksAhead blocks before its parser.
	leastForAhead = 1 << 20
	blocksAhead   = 5
	aheadBlock    = 256 << 10
)

// aheadReader reads its source in the background.
type aheadReader struct {
	filled, emptied chan []byte
	// err is why filled was closed.
	err           error
	block, unread []byte
}

// readAhead returns a reader of the source, and a function that ends it. The source is not used once that has returned.
func readAhead(source io.Reader) (_ io.Reader, stop func()) {
	r := &aheadReader{filled: make(chan []byte, blocksAhead), emptied: make(chan []byte, blocksAhead)}
	for range blocksAhead {
		r.emptied <- nil
	}
	stopped := make(chan struct{})
	go func() {
		defer close(r.filled)
		r.err = parallel.Protect(func() error { return r.fill(source, stopped) })
	}()
	return r, func() {
		close(stopped)
		for range r.filled { //nolint:revive // it only waits for the goroutine to end
		}
	}
}

func (r *aheadReader) fill(source io.Reader, stopped chan struct{}) (err error) {
	for err == nil {
		var block []byte
		select {
		case <-stopped:
			return io.ErrClosedPipe
		case block = <-r.emptied:
		}
		block = slices.Grow(block[:0], aheadBlock)
		for len(block) < cap(block) && err == nil { // io.ReadFull would hide whether the source was cut short
			var n int
			n, err = source.Read(block[len(block):cap(block)])
			block = block[:len(block)+n]
		}
		r.filled <- block
	}
	return err
}

func (r *aheadReader) Read(buffer []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.block != nil {
			r.emptied <- r.block
		}
		var ok bool
		r.block, ok = <-r.filled
		if !ok {
			return 0, r.err
		}
		r.unread = r.block
	}
	n := copy(buffer, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
