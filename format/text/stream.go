package text

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

const (
	// chunkSize lets a chunk stay in the processor's cache from its reading to its parsing.
	chunkSize = 1 << 20
	// maxRecord is the longest record.
	maxRecord = 128 << 20
)

// The errors of text.
const (
	// ErrMalformed is raised for a record that cannot be read.
	ErrMalformed types.ErrorClass = "FAILED_READ_FILE.MALFORMED_RECORD"
	// ErrMisfit is raised for a value that the sample from which the types were guessed did not foretell.
	ErrMisfit types.ErrorClass = "FAILED_READ_FILE.UNEXPECTED_VALUE"
	// ErrAmbiguous is raised for text that can be read in two ways.
	ErrAmbiguous types.ErrorClass = "FAILED_READ_FILE.AMBIGUOUS_TEXT"
	// ErrLimit is raised for input beyond one of the limits.
	ErrLimit types.ErrorClass = "FAILED_READ_FILE.LIMIT_EXCEEDED"
)

// Chunk is some whole records of a document.
type Chunk struct {
	Doc  *Document
	Data []byte
	// At is how far Data has been parsed, and Offset is where it lies in the document.
	At     int
	Offset int64
	// Last is set if the split ends with it.
	Last bool
	// ctx is for reading the document again, to find the line of an error. It is nil in the head, which is quick to read.
	ctx context.Context
}

// Errorf returns an error that names the file, and the line that holds a position in the chunk.
func (c *Chunk) Errorf(class types.ErrorClass, at int, format string, args ...any) error {
	return class.Errorf("%s: %s", c.place(at), fmt.Sprintf(format, args...))
}

// Remark adds to the document's remarks, with the line that holds a position in the chunk.
func (c *Chunk) Remark(at int, format string, args ...any) {
	c.Doc.remarks = append(c.Doc.remarks, c.place(at)+": "+fmt.Sprintf(format, args...))
}

func (c *Chunk) place(at int) string {
	var lines lineCounter
	_, _ = lines.Write(c.Data[:min(at, len(c.Data))])
	ctx := cmp.Or(c.ctx, context.Background())
	if lines.ends > 0 && c.Data[0] == '\n' && c.Doc.lineAt(ctx, c.Offset+1) == c.Doc.lineAt(ctx, c.Offset) {
		lines.ends-- // the chunk starts in the middle of a CRLF
	}
	return fmt.Sprintf("%s, line %d", c.Doc.Path, c.Doc.lineAt(ctx, c.Offset)+lines.ends)
}

func (d *Document) recordTooLong(ctx context.Context, offset int64) error {
	return ErrLimit.Errorf("%s, line %d: a record is longer than %s, or a quote in it is never closed",
		d.Path, d.lineAt(ctx, offset), memory.FormatBytes(maxRecord))
}

// stream reads a split chunk by chunk.
type stream struct {
	Chunk
	arena  *memory.Arena
	input  storage.Input
	reader io.Reader
	done   func()
	cut    func([]byte) int
	buffer []byte
	taken  int // how much of the buffer the chunk stands for
}

func (s *stream) open(ctx context.Context, split split) (err error) {
	s.close()
	doc := split.doc
	if s.input, err = doc.Open(ctx); err != nil {
		return err
	}
	s.Chunk = Chunk{Doc: doc, ctx: ctx}
	s.buffer = s.buffer[:0]
	s.taken = 0
	if s.cut = doc.Cut; s.cut == nil {
		s.cut = CutLines
	}
	var end int64
	if s.Offset, err = split.at(ctx, s.input, split.index); err == nil {
		end, err = split.at(ctx, s.input, split.index+1)
	}
	if err == nil {
		s.reader, s.done, err = doc.reader(s.input, s.Offset, end)
	}
	return s.describe(err)
}

func (s *stream) describe(err error) error {
	if errors.Is(err, ErrLimit) {
		return err
	}
	return storage.ReadError(s.Doc.Path, explainTruncation(err))
}

func (s *stream) close() {
	if s.done != nil {
		s.done()
	}
	if s.input != nil {
		_ = s.input.Close()
	}
	s.input, s.done = nil, nil
}

// next moves to the next chunk, of which there must be one: the present one is not the last.
func (s *stream) next() error {
	s.buffer = s.buffer[:copy(s.buffer, s.buffer[s.taken:])]
	s.Offset += int64(s.taken)
	size := chunkSize
	if s.Doc.isSeekable() {
		size = int(min(chunkSize, s.Doc.Size+1))
	}
	for s.taken = 0; s.taken == 0 && !s.Last; size *= 2 {
		if size > maxRecord {
			return s.Doc.recordTooLong(s.ctx, s.Offset)
		} else if err := s.fill(size); err != nil {
			return s.describe(err)
		}
		switch {
		case s.Last:
			s.taken = len(s.buffer)
		case s.Doc.ending != nil:
			s.taken = s.cut(s.buffer[:s.Doc.ending.needed(s.buffer)])
		default:
			s.taken = s.cut(s.buffer)
		}
	}
	s.Data, s.At = s.buffer[:s.taken], 0
	if s.Last && s.Doc.ending != nil {
		length, err := s.Doc.ending.trim(&s.Chunk)
		if err != nil {
			return err
		}
		s.Data = s.Data[:length]
	}
	if utf8.Valid(s.Data) {
		return nil
	}
	return s.mendUTF8()
}

func (s *stream) fill(size int) error {
	filled := len(s.buffer)
	if size > cap(s.buffer) {
		if err := s.arena.Reserve(int64(size)); err != nil {
			return err
		}
	}
	for s.buffer = memory.Resize(s.arena, s.buffer, max(size, filled)); filled < size && !s.Last; {
		n, err := s.reader.Read(s.buffer[filled:])
		if filled, s.Last = filled+n, errors.Is(err, io.EOF); err != nil && !s.Last {
			return err
		}
	}
	s.buffer = s.buffer[:filled]
	return s.ctx.Err()
}

// mendUTF8 replaces what is not UTF-8, as Spark does; detection refuses it.
func (s *stream) mendUTF8() (err error) {
	if !s.Doc.settings.Detect {
		s.Data, err = unicode.UTF8.NewDecoder().Bytes(s.Data)
		return err
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(s.Data[at:])
		if r == utf8.RuneError && size == 1 {
			return s.Errorf(ErrMalformed, at, "the byte 0x%02X is not UTF-8; %s", s.Data[at],
				s.Doc.Advice("encoding => 'windows-1252'", "another encoding"))
		}
		at += size
	}
}

// Advice shows the call that reads the files with an option, written as name => value, and names any others that serve.
func (d *Document) Advice(option, others string) string {
	advice := "settle it with " + d.settings.options.Call(d.settings.format, option)
	if others != "" {
		advice += ", or with " + others
	}
	return advice
}
