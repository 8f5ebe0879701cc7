package exec

import (
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// runtimeKeys returns the keys that a runtime filter asks for, or nil if they are too many to be of use to a scan.
func runtimeKeys(c *compiler, f physical.RuntimeFilter, scanRows float64) *keySet {
	const fewKeys = 1 << 15
	in := c.inputs[f.Stage]
	if in == nil || float64(in.rows) > scanRows/2 && in.rows > fewKeys {
		return nil
	}
	set, err := in.filters.of(in.outputs, f.Key, c.Budget, func(arena *memory.Arena) (*keySet, error) {
		return newKeySet(in.columns[f.Key], arena, func(add func(*vector.Vector)) error {
			return c.each(in, func(batch *vector.Batch) error {
				add(batch.Columns[f.Key])
				return nil
			})
		})
	})
	c.fail(err)
	if set == nil && c.distributed {
		// Without the filter this executor would have other splits than the rest.
		c.fail(types.OutOfMemory.Errorf("a runtime filter does not fit in an executor's memory"))
	}
	return set
}

// scanFilter is the keys that the column at a position must be among.
type scanFilter struct {
	position int
	set      *keySet
}

// partitionFilter returns the test of which folders to read, or nil.
func (c *compiler) partitionFilter(n *physical.Scan, filters []scanFilter) func(*vector.Batch) ([]int32, error) {
	names := n.Source.PartitionColumns()
	conditions := slices.DeleteFunc(n.PartitionConditions(), optimizer.CanFail)
	if len(names) == 0 || len(conditions)+len(filters) == 0 {
		return nil
	}
	return func(folders *vector.Batch) ([]int32, error) {
		columns := make([]logical.Column, len(names))
		for _, column := range n.Columns {
			if at := slices.Index(names, column.Name); at >= 0 {
				columns[at] = column
			}
		}
		kept := slices.Clone(vector.Sequence(folders.Len))
		if len(conditions) > 0 && folders.Len > 0 {
			predicate, err := eval.Context{Env: c.Env}.Predicate(logical.AllOf(conditions...), columns)
			if err != nil {
				return nil, err
			}
			if kept, err = predicate.Select(folders); err != nil {
				return nil, err
			}
		}
		for _, f := range filters {
			if at := slices.Index(names, n.Columns[f.position].Name); at >= 0 && len(kept) > 0 {
				column := vector.New(columns[at].Type)
				column.Append(folders.Columns[at], kept)
				kept = rowsAt(nil, kept, f.set.newTester(nil).selectMembers(column))
			}
		}
		return kept, nil
	}
}
