package parquet

import (
	"cmp"
	"errors"
	"math"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
)

const (
	// padding is the capacity that every page has beyond its end, so that decoders can load whole words.
	padding = simd.SnappySlack
	// windowSize is the least that is read at once: a read costs a system call, so small pages come with their headers.
	// With its padding, it fills one of the arena's sizes.
	windowSize = 16<<10 - padding
)

var errPastEnd = errors.New("a page lies beyond the end of the file")

// input is an open file, with the scratch space that its columns share.
type input struct {
	file  storage.Input
	size  int64
	arena *memory.Arena // the reader's own

	window      []byte
	windowStart int64
	thrift      thriftDecoder
	decompressor

	// shared is set while partRows of a row group are read. ahead lists the columns that await has not yet tried.
	shared   *sharedPages
	partRows int
	ahead    []*pages

	// runRoom is how many more bytes the columns of the present run may copy out of their pages.
	runRoom int64
}

// beginRun gives a run its room. It is more than batchBytes, since runs are sized by the average row.
func (in *input) beginRun(rows int, batchBytes int64) {
	in.runRoom = 3 * batchBytes
	if rows == 1 || batchBytes == 0 {
		in.runRoom = math.MaxInt64
	}
}

// count takes bytes from the room of the run.
func (in *input) count(bytes int64) error {
	in.runRoom -= bytes
	if in.runRoom < 0 {
		return format.ErrRunTooLarge
	}
	return nil
}

// countCopy is count for a copy of some values.
func (in *input) countCopy(values *vector.Vector) error {
	batch := vector.Batch{Columns: []*vector.Vector{values}}
	return in.count(batch.CopiedSize(0, values.Len(), in.runRoom))
}

// share moves from the shared pages of one row group to those of another. Either may be nil.
func (in *input) share(next *sharedPages) {
	if next != nil {
		next.enter(in.arena.Budget())
	}
	if in.shared != nil {
		in.shared.leave()
	}
	in.shared = next
}

func (in *input) reset(file storage.Input, size int64) {
	in.file = file
	in.size = size
	in.window = in.window[:0]
}

// release frees every buffer, those of the columns too.
func (in *input) release() {
	in.window = nil
	in.arena.Release()
}

// room gives a buffer the size, with padding and arbitrary contents, if the budget allows.
func (in *input) room(buffer *[]byte, size int) ([]byte, error) {
	if size < 0 || size > math.MaxInt32 {
		return nil, errPageSize
	}
	if cap(*buffer) < size+padding {
		memory.Free(in.arena, *buffer)
		*buffer = nil
		if err := in.arena.Reserve(int64(size)); err != nil { // an error can name the file
			return nil, err
		}
		*buffer = in.arena.Bytes(size + padding)
	}
	*buffer = (*buffer)[:size]
	return *buffer, nil
}

// read returns at least size bytes of the file, on loan until the next call.
func (in *input) read(offset int64, size int) ([]byte, error) {
	if offset < 0 || size < 0 || int64(size) > in.size-offset {
		return nil, errPastEnd
	}
	if at := offset - in.windowStart; at >= 0 && at+int64(size) <= int64(len(in.window)) {
		return in.window[at:], nil
	}
	window, err := in.room(&in.window, int(min(int64(max(size, windowSize)), in.size-offset)))
	if err != nil {
		return nil, err
	}
	in.windowStart = offset
	n, err := in.file.ReadSomeAt(window, offset, size)
	in.window = window[:n]
	if n < size {
		return nil, err
	}
	return in.window, nil
}

// confirmed returns the outcome of some decoding, or else the change of the file that makes it worthless.
func (in *input) confirmed(outcome error) error { return cmp.Or(in.file.Confirm(), outcome) }

// readThrift decodes a structure of unknown length, and returns the offset after it.
func readThrift[T any](in *input, offset int64, into *T) (int64, error) {
	const largest = 64 << 20
	for size := int64(64); ; size *= 16 {
		data, err := in.read(offset, int(min(size, in.size-offset)))
		if err != nil {
			return 0, err
		}
		used, err := decodeThrift(&in.thrift, data, into)
		if err == nil || size >= min(in.size-offset, largest) {
			return offset + int64(used), err
		}
	}
}
