package scan

import (
	"slices"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// runtimeKeys returns the keys that a runtime filter asks for, or nil if they are too many to be of use to a scan.
func runtimeKeys(c *operator.Compiler, f physical.RuntimeFilter, scanRows float64) *runtimefilter.KeySet {
	const fewKeys, keysPerPart, mostParts = 1 << 15, 1 << 16, 63
	in := c.Inputs[f.Stage]
	if in == nil || float64(in.Rows) > scanRows/2 && in.Rows > fewKeys {
		return nil
	}
	set, err := in.Filters.Of(in.Outputs, f.Key, c.Budget, func(arena *memory.Arena) (*runtimefilter.KeySet, error) {
		keys := runtimefilter.Keys{Type: in.Columns[f.Key], Parts: 1}
		if !c.Distributed {
			keys.Parts += int(min(in.Rows/keysPerPart, mostParts))
		}
		keys.Read = func(add func(int, *vector.Vector)) error {
			return c.EachPart(in, keys.Parts, func(part int, batch *vector.Batch) { add(part, batch.Columns[f.Key]) })
		}
		return runtimefilter.NewKeySet(keys, arena)
	})
	c.Fail(err)
	if set == nil && c.Distributed {
		// Without the filter this executor would have other splits than the rest.
		c.Fail(types.OutOfMemory.Errorf("a runtime filter does not fit in an executor's memory"))
	}
	return set
}

// scanFilter is the keys that the column at a position must be among.
type scanFilter struct {
	position int
	set      *runtimefilter.KeySet
}

// Pruning returns what rules out partitions of a scan before any runtime filter is known.
func Pruning(c *operator.Compiler, n *physical.Scan) *format.Scan {
	return &format.Scan{Predicates: n.Predicates(), KeepPartitions: partitionFilter(c, n, nil)}
}

// fileFilter returns the test of which files to read, by the conditions on their metadata alone, or nil.
func fileFilter(c *operator.Compiler, n *physical.Scan) func(*vector.Batch) ([]int32, error) {
	at := slices.IndexFunc(n.Columns, func(column logical.Column) bool { return column.Name == catalog.MetadataColumn })
	if at < 0 {
		return nil
	}
	metadata := n.Columns[at : at+1]
	conditions := slices.DeleteFunc(slices.Clone(n.Conditions), func(e logical.Expr) bool {
		return !logical.References(e).SubsetOf(logical.SetOf(metadata)) || logical.HasSubquery(e) || optimizer.CanFail(e)
	})
	if len(conditions) == 0 {
		return nil
	}
	return func(files *vector.Batch) ([]int32, error) {
		predicate, err := eval.Context{Env: c.Env}.Predicate(logical.AllOf(conditions...), metadata)
		if err != nil {
			return nil, err
		}
		return predicate.Select(files)
	}
}

// partitionFilter returns the test of which folders to read, or nil.
func partitionFilter(c *operator.Compiler, n *physical.Scan, filters []scanFilter) func(*vector.Batch) ([]int32, error) {
	names := n.Source.PartitionColumns()
	conditions := slices.DeleteFunc(n.PartitionConditions(), optimizer.CanFail)
	if len(names) == 0 || len(conditions)+len(filters) == 0 {
		return nil
	}
	return func(folders *vector.Batch) ([]int32, error) {
		names := names[:len(folders.Columns)]
		columns := make([]logical.Column, len(names))
		for _, column := range n.Columns {
			if at := slices.Index(names, column.Name); at >= 0 {
				columns[at] = column
			}
		}
		conditions := slices.DeleteFunc(slices.Clone(conditions), func(condition logical.Expr) bool {
			return !logical.References(condition).SubsetOf(logical.SetOf(columns))
		})
		kept := slices.Clone(vector.Sequence(folders.Len))
		if len(conditions) > 0 && folders.Len > 0 {
			predicate, err := eval.Context{Env: c.Env}.Predicate(logical.AllOf(conditions...), columns)
			if err != nil {
				return nil, err
			}
			kept, err = predicate.Select(folders)
			if err != nil {
				return nil, err
			}
		}
		for _, f := range filters {
			if at := slices.Index(names, n.Columns[f.position].Name); at >= 0 && len(kept) > 0 {
				column := vector.New(columns[at].Type)
				column.Append(folders.Columns[at], kept)
				kept = operator.RowsAt(nil, kept, f.set.NewTester(nil, column.Type).SelectMembers(column))
			}
		}
		return kept, nil
	}
}
