package text

import (
	"bufio"
	"context"
	"errors"
	"math"

	"golang.org/x/text/encoding/unicode"

	"github.com/flint/flint/storage"
)

// ReadLines passes to yield, as a loan and without its terminator, each line that starts from one offset of a file up
// to another. A file that is compressed, or in UTF-16, has all its lines at offset 0.
func ReadLines(ctx context.Context, file storage.File, from, to int64, yield func(line []byte) error) error {
	d, _, err := Open(ctx, file, &Settings{Encoding: unicode.UTF8})
	if err != nil || from > 0 && !d.isSeekable() {
		return err
	} else if !d.isSeekable() {
		to = math.MaxInt64
	}
	input, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = input.Close() }()
	// The line that holds the byte before from belongs to an earlier range.
	start, next := max(from-1, 0), max(from-1, 0)
	r, done, err := d.reader(input, min(start, file.Size-d.mark), math.MaxInt64)
	if err != nil {
		return storage.ReadError(file.Path, err)
	}
	defer done()
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, min(file.Size+1, headSize)), maxRecord)
	lines.Split(func(text []byte, ended bool) (int, []byte, error) {
		end := LineEnd(text, 0)
		if len(text) == 0 || end+1 >= len(text) && !ended {
			return 0, nil, nil
		}
		length := min(end+1, len(text))
		if length < len(text) && text[end] == '\r' && text[length] == '\n' {
			length++
		}
		start, next = next, next+int64(length)
		return length, text[:end], nil
	})
	for next < to && lines.Scan() {
		if start >= from {
			if err := yield(lines.Bytes()); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return d.recordTooLong(ctx, next)
	}
	return storage.ReadError(file.Path, explainTruncation(lines.Err()))
}
