package format

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Decoding reads the inside of files. The scans that it is given have no partition columns.
type Decoding interface {
	// Statistics estimates for the files, of which there is at least one.
	Statistics(ctx context.Context, all []storage.File, schema types.Schema) Statistics
	// Splits cuts a file into units of work. It is called for several files at once.
	Splits(ctx context.Context, file storage.File, scan *Scan) ([]Split, error)
	NewReader(scan *Scan, arena *memory.Arena) Reader
}

// ErrFooter is raised for a file whose end, which describes the rest, cannot be read.
const ErrFooter types.ErrorClass = "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER"
