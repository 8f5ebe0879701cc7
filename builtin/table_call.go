package builtin

import (
	"context"
	"iter"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// TableCall is one call of a table function in another language.
type TableCall struct {
	// Generator serves a call that is given no table.
	Generator *Function
	Columns   types.Schema
	Layout    TableLayout
	// Map returns what computes a partition of a call that is given a table. The input has the arguments, and then the
	// keys of any PARTITION BY, by which it is sorted. With isWhole, it is the only partition.
	Map func(input types.Schema, isWhole bool) PartitionFunc
}

// PartitionFunc computes the batches of one partition from those of another.
type PartitionFunc func(context.Context, iter.Seq2[*vector.Batch, error]) iter.Seq2[*vector.Batch, error]

// TableLayout is how a function wants its table. The strings are expressions in SQL.
type TableLayout struct {
	SinglePartition bool
	PartitionBy     []string
	OrderBy         []struct {
		SQL                    string
		Descending, NullsFirst bool
	}
	// Select is empty if all columns are wanted.
	Select []struct{ SQL, Alias string }
}
