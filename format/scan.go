package format

import (
	"context"
	"errors"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/storage"
	"github.com/flint/flint/types"
)

// Scan says what is wanted of a source.
type Scan struct {
	// Columns are a subset of the schema, by exact name. A struct, at any depth, may have only some of its fields.
	Columns types.Schema
	// Predicates all hold for every wanted row. A source may return rows that fail them.
	Predicates []Predicate
	// KeepPartitions, if set, is given rows of the partition columns, or of the first few, and returns which of them are wanted.
	KeepPartitions func(values *vector.Batch) ([]int32, error)
	// KeepFiles, if set, is given a row for each file, with only the column that describes it, as that is in Columns. It
	// returns which of them are wanted.
	KeepFiles func(metadata *vector.Batch) ([]int32, error)
	// BatchRows is the most rows in one run.
	BatchRows int
	// BatchBytes, unless it is 0, is about the most that the columns of a run of several rows take together.
	BatchBytes int64
	// HeldBytes, unless it is 0, is about the most that a reader should keep between runs, as of pages, if it has a choice.
	HeldBytes int64
	// Limit, unless it is 0, tells that only the first so many rows are wanted. It is not set with predicates.
	Limit int64
	// Pruning, if set, is where the source counts what it makes no splits of.
	Pruning *Pruning
}

// ErrRunTooLarge is what a Reader's Column returns if the run turns out to be far over BatchBytes. It is no failure: the
// caller drops the run, and the next calls of Next give its rows again, in smaller ones.
var ErrRunTooLarge = errors.New("the run is too large")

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

// Remote is a split that can tell what it will read, so that a store can be asked ahead.
type Remote interface {
	Split
	// Part returns the zero Part if the split's file is not remote.
	Part() storage.Part
}

// PartOf returns what a split will read of a remote file, which may be nothing.
func PartOf(split Split) storage.Part {
	if remote, ok := split.(Remote); ok {
		return remote.Part()
	}
	return storage.Part{}
}

// Counted is a split that knows how many rows it has.
type Counted interface {
	Split
	Rows() int64
}

// Placed is a split that knows where its rows lie in its file.
type Placed interface {
	Counted
	// Position returns that of its first row, counted from 0.
	Position() int64
}

// PlacedReader is a reader of Placed splits.
type PlacedReader interface {
	Reader
	// Position returns that of the first row of the run in its file.
	Position() int64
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
