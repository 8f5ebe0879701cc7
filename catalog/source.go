package catalog

import (
	"context"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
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
	Statistics() Statistics
	// Splits returns the units of parallel work, in the source's order, without those that the predicates rule out.
	Splits(ctx context.Context, scan *Scan) ([]Split, error)
	// NewReader returns a reader for one goroutine, which takes its buffers from the arena.
	NewReader(scan *Scan, arena *memory.Arena) (Reader, error)
}

// Scan says what is wanted of a source.
type Scan struct {
	// Columns are a subset of the schema, by exact name. A struct, at any depth, may have only some of its fields.
	Columns types.Schema
	// Predicates all hold for every wanted row. A source may return rows that fail them.
	Predicates []Predicate
	// KeepPartitions, if set, is given rows of the partition columns, and returns which of them are wanted.
	KeepPartitions func(values *vector.Batch) ([]int32, error)
	// BatchRows is the most rows in one run.
	BatchRows int
}

// Split is a part of a source that one reader reads alone. Only its source knows what is in it.
type Split interface {
	// Bytes returns about how much is to be read.
	Bytes() int64
}

// Divisible is a split that the readers of one process can share.
type Divisible interface {
	Split
	// Divide returns from 1 to n splits that have the same rows in the same order.
	Divide(n int) []Split
}

// Divide divides a split if it can be, and otherwise returns it alone.
func Divide(split Split, n int) []Split {
	if divisible, ok := split.(Divisible); ok {
		return divisible.Divide(n)
	}
	return []Split{split}
}

// Reader reads splits one after another, keeping its buffers between them.
type Reader interface {
	// Open starts on a split, and abandons any earlier one.
	Open(ctx context.Context, split Split) error
	// Next moves to the next run of rows, and returns their number; 0 at the end of the split.
	Next() (int, error)
	// Column returns the given rows of the run, which ascend, for the column at a position in Scan.Columns; nil is
	// all rows. It may be called any number of times in a run, or never. The vector is on loan until the next call
	// for that column, or of Next. With coded set, a column that is stored with a dictionary comes back coded, which
	// suits a filter; without, only strings do.
	Column(position int, rows []int32, coded bool) (*vector.Vector, error)
	// Close releases the reader's files.
	Close() error
}

// Operator is the test that a predicate makes.
type Operator uint8

// The operators. All but IsNull are false for NULL, and compare as vector.Compare does.
const (
	Equal Operator = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	In
	StartsWith
	IsNull
	IsNotNull
)

// Predicate compares a top-level column with constants of its own type.
type Predicate struct {
	Column   string
	Operator Operator
	// Values holds no NULL. It has one row, or any number for In, and is nil for IsNull and IsNotNull.
	Values *vector.Vector
}

// Statistics are estimates, for planning only.
type Statistics struct {
	Rows float64
	// Columns follows the schema, or is nil if nothing is known of them.
	Columns []ColumnStatistics
}

// ColumnStatistics are estimates for one column. A zero field is unknown.
type ColumnStatistics struct {
	Distinct float64
	Nulls    float64
	// Width is the mean length of a string, in bytes.
	Width float64
	// Min and Max are constants of the column's type.
	Min, Max *vector.Vector
}

// MetadataColumn is the name of the struct that tells which file a row came from. A star does not include it.
const MetadataColumn = "_metadata"

// FileSource is a source that can tell which file each row came from.
type FileSource interface {
	Source
	// WithMetadata returns the source with MetadataColumn after its other columns, or nil if it has one of that name.
	WithMetadata() Source
}
