package text

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadAheadGivesAllAndThenTheError(t *testing.T) {
	text := strings.Repeat("0123456789", 4*aheadBlock)
	r, stop := readAhead(io.MultiReader(iotest.HalfReader(strings.NewReader(text)), iotest.ErrReader(io.ErrUnexpectedEOF)))
	got, err := io.ReadAll(r)
	stop()
	if string(got) != text || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %d bytes of %d, and %v", len(got), len(text), err)
	}
}

func TestReadAheadStopsEarly(t *testing.T) {
	source := strings.NewReader(strings.Repeat("x", 100*aheadBlock))
	r, stop := readAhead(source)
	_, err := r.Read(make([]byte, 1))
	stop()
	if read := source.Size() - int64(source.Len()); err != nil || read > blocksAhead*aheadBlock {
		t.Errorf("%d bytes were read, with %v", read, err)
	}
}
