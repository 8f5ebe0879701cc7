package catalog

import (
	"context"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/types"
)

// Source is a snapshot of a table or of some files, taken for one statement. It is safe for concurrent use.
type Source interface {
	// Name is what EXPLAIN shows: "parquet sales.parquet".
	Name() string
	// Identity is equal for two sources of one statement exactly if they hold the same rows.
	Identity() string
	// Schema returns all columns, with the partition columns among them.
	Schema() types.Schema
	// PartitionColumns returns the names of the columns that have one value per split, such as a folder's.
	PartitionColumns() []string
	// Statistics returns estimates. It is cheap to call again.
	Statistics() format.Statistics
	// Splits returns the units of parallel work, in the source's order, without those that the predicates rule out.
	Splits(ctx context.Context, scan *format.Scan) ([]format.Split, error)
	// NewReader returns a reader for one goroutine, which takes its buffers from the arena.
	NewReader(scan *format.Scan, arena *memory.Arena) (format.Reader, error)
}

// Selective is a source that can use only some predicates.
type Selective interface {
	Source
	// Accepts reports whether a predicate has any effect on what is read.
	Accepts(format.Predicate) bool
}

// MetadataColumn is the name of the struct that tells which file a row came from. A star does not include it.
const MetadataColumn = "_metadata"

// FileSource is a source that can tell which file each row came from.
type FileSource interface {
	Source
	// WithMetadata returns the source with MetadataColumn after its other columns, or nil if it has one of that name.
	WithMetadata() Source
}
