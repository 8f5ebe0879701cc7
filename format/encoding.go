package format

import (
	"io"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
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
