package text

import (
	"bytes"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
)

// Output writes text. It is a format.Encoding. Each piece is compressed alone, since both codecs let streams be joined.
type Output struct {
	// Portable is set for text that other programs read with no options, and that loses nothing; otherwise it is Spark's.
	Portable bool
	// Header and Footer enclose the rows. Separator, with which every row starts, is left out before the first.
	Header, Footer, Separator string
	// NewRowWriter returns, for one goroutine, what appends a row.
	NewRowWriter func() func(dst []byte, rows *vector.Batch, row int) []byte

	settings               Settings
	extension, compression string
}

// NewOutput reads the options that all text formats take.
func NewOutput(extension string, o *format.Options, session conf.Settings) *Output {
	codecs := []string{"none", "uncompressed", "gzip", "zstd"}
	out := &Output{extension: extension, Portable: o.Bool("portable", false),
		compression: o.Choice("compression", o.Choice("codec", "none", codecs...), codecs...)}
	out.settings.readPatterns(o, calendar.CompilePattern)
	if out.settings.readLocale(o, session); out.settings.Encoding != unicode.UTF8 {
		o.Refuse("encoding", "UTF-8")
		o.Refuse("charset", "UTF-8")
	}
	return out
}

// Extension returns that of the format, and of the compression.
func (o *Output) Extension() string {
	return o.extension + map[string]string{"gzip": ".gz", "zstd": ".zst"}[o.compression]
}

// IsCompressed reports whether the options name a codec.
func (o *Output) IsCompressed() bool { return o.Extension() != o.extension }

type piece []byte

func (p piece) Bytes() []byte { return p }

type encoder struct {
	output     *Output
	arena      *memory.Arena
	appendRow  func([]byte, *vector.Batch, int) []byte
	text       []byte
	compressed bytes.Buffer
	codec      interface {
		io.WriteCloser
		Reset(io.Writer)
	}
}

// NewEncoder returns an encoder, whose buffers are on the heap and charged to the arena.
func (o *Output) NewEncoder(arena *memory.Arena) format.Encoder {
	return &encoder{output: o, arena: arena, appendRow: o.NewRowWriter()}
}

func (e *encoder) Encode(rows *vector.Batch) (format.Piece, error) {
	const sampleRows = 256
	if err := variant.CheckBatch(rows); err != nil {
		return nil, err
	}
	text := e.text[:0]
	for row := range rows.Len {
		if text = e.appendRow(text, rows, row); row == sampleRows && len(e.text) == 0 {
			// Room for all saves growing by steps, each of which leaves garbage.
			text = slices.Grow(text, int(min(int64(len(text))/sampleRows*int64(rows.Len)*9/8, 4*rows.Size())))
		}
	}
	e.arena.Charge(int64(cap(text) - cap(e.text)))
	e.text = text
	return e.compress(text)
}

func (e *encoder) compress(text []byte) (_ piece, err error) {
	switch {
	case !e.output.IsCompressed():
		return text, nil
	case e.codec == nil && e.output.compression == "gzip":
		e.codec = gzip.NewWriter(nil)
	case e.codec == nil:
		if e.codec, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true)); err != nil {
			return nil, err
		}
	}
	e.compressed.Reset()
	e.codec.Reset(&e.compressed)
	if _, err = e.codec.Write(text); err == nil {
		err = e.codec.Close()
	}
	return e.compressed.Bytes(), err
}

type assembler struct {
	output *Output
	begun  bool
}

// NewFile returns the state of a file.
func (o *Output) NewFile() format.Assembler { return &assembler{output: o} }

func (a *assembler) write(w io.Writer, text string) error {
	data, err := (&encoder{output: a.output}).compress([]byte(text))
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

func (a *assembler) Append(w io.Writer, piece format.Piece) error {
	data := piece.Bytes()
	if !a.begun && a.output.Header != "" {
		if err := a.write(w, a.output.Header); err != nil {
			return err
		}
		data = data[len(a.output.Separator):]
	}
	a.begun = true
	_, err := w.Write(data)
	return err
}

func (a *assembler) Finish(w io.Writer) error {
	if !a.begun {
		return a.write(w, a.output.Header+a.output.Footer)
	} else if a.output.Footer == "" {
		return nil
	}
	return a.write(w, a.output.Footer)
}
