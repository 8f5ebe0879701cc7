package format

import (
	"io"
	"maps"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Encoding writes rows of one schema in a file format. Encoders do the work, in parallel, and make pieces that can go
// at any place in any file.
type Encoding interface {
	// Extension returns the end of a file's name, such as .snappy.parquet.
	Extension() string
	// NewEncoder returns an encoder for one goroutine.
	NewEncoder(arena *memory.Arena) Encoder
	// NewFile returns the state of one file, which has not been begun.
	NewFile() Assembler
}

// Encoder encodes rows.
type Encoder interface {
	// Encode takes flat vectors, with at least one row. The piece is on loan until the next call.
	Encode(rows *vector.Batch) (Piece, error)
}

// Piece is some encoded rows. Only its encoding knows what else is in it.
type Piece interface {
	Bytes() []byte
}

// Assembler puts pieces together. The writers that it is given all add to the end of one file.
type Assembler interface {
	Append(w io.Writer, piece Piece) error
	// Finish completes the file, which may have no pieces.
	Finish(w io.Writer) error
}

// NewEncoding returns the writer of the format with a name, with Spark's options and defaults.
func NewEncoding(name string, schema types.Schema, options map[string]string, session conf.Settings) (Encoding, error) {
	f, err := ByName(name)
	if err != nil {
		return nil, err
	}
	if f.NewEncoding == nil {
		return nil, types.UnsupportedFeature.Errorf("Flint reads the format %s, and does not write it; write CSV instead", name)
	}
	if !f.IsPositional {
		if err := CheckNames(Names(schema)); err != nil {
			return nil, err
		}
	}
	return f.NewEncoding(schema, NewOptions(options), session)
}

// NewFileEncoding returns the writer of one file that other programs read with no options. The kind is an extension
// without its dot, such as tsv. If it is empty, the path's own tells.
func NewFileEncoding(path, kind string, schema types.Schema, options map[string]string, session conf.Settings) (Encoding, error) {
	name := ParseFileName(path)
	if kind != "" {
		name.Extension = "." + kind
	}
	f := ByExtension(name.Extension)
	if f == nil {
		written := maps.Clone(byExtension)
		maps.DeleteFunc(written, func(_ string, f *Format) bool { return f.NewEncoding == nil })
		return nil, ErrUnknown.Errorf("%s has no format; end its name with one of %s, or give one of those after USING",
			path, listKeys(written))
	}
	all := map[string]string{"portable": "true"}
	if f.FileOptions != nil {
		maps.Copy(all, f.FileOptions(name))
	}
	maps.Copy(all, options)
	return NewEncoding(f.Name, schema, all, session)
}
