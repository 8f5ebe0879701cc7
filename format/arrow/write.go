package arrow

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// encoding is its own encoder, as that has no state.
type encoding struct {
	schema   *arrow.Schema
	options  []ipc.Option
	isStream bool
}

func newEncoding(schema types.Schema, o *format.Options, _ conf.Settings) (format.Encoding, error) {
	e := &encoding{schema: arrowio.ExportSchema(schema), isStream: o.Bool("stream", false)}
	e.options = []ipc.Option{ipc.WithSchema(e.schema)}
	switch o.Choice("compression", "none", "none", "lz4", "zstd") {
	case "lz4":
		e.options = append(e.options, ipc.WithLZ4())
	case "zstd":
		e.options = append(e.options, ipc.WithZstd())
	}
	return e, o.Err()
}

func (e *encoding) Extension() string {
	if e.isStream {
		return ".arrows"
	}
	return ".arrow"
}

func (e *encoding) NewEncoder(*memory.Arena) format.Encoder { return e }

func (e *encoding) NewFile() format.Assembler { return &assembler{encoding: e} }

// piece has no bytes yet: the library's writer makes them, since it has to know where in the file they go.
type piece struct{ record arrow.RecordBatch }

func (piece) Bytes() []byte { return nil }

func (e *encoding) Encode(rows *vector.Batch) (format.Piece, error) {
	record, err := arrowio.Export(rows, e.schema)
	return piece{record}, err
}

type recordWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

type assembler struct {
	encoding *encoding
	// end is the writer of the present call, which records writes through.
	end     struct{ io.Writer }
	records recordWriter
}

func (a *assembler) continueAt(w io.Writer) (err error) {
	a.end.Writer = w
	switch {
	case a.records != nil:
	case a.encoding.isStream:
		a.records = ipc.NewWriter(&a.end, a.encoding.options...)
	default:
		a.records, err = ipc.NewFileWriter(&a.end, a.encoding.options...)
	}
	return err
}

func (a *assembler) Append(w io.Writer, p format.Piece) error {
	if err := a.continueAt(w); err != nil {
		return err
	}
	return a.records.Write(p.(piece).record)
}

func (a *assembler) Finish(w io.Writer) error {
	if err := a.continueAt(w); err != nil {
		return err
	}
	return a.records.Close()
}
