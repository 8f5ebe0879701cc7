package exec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
)

// HeavyKeys returns, for people, the keys that fill the largest partition of a hashed stage, judged from a sample.
func (q *Query) HeavyKeys(stage *physical.Stage) []string {
	const sampleRows, shown = 1 << 16, 3
	exprs := operator.KeyExprs(stage.Keys)
	rows := slices.Max(stage.Sizes.PartitionRows)
	table := keys.NewTable(nil, operator.TypesOf(exprs))
	slice := core.Partition(slices.Index(stage.Sizes.PartitionRows, rows))
	slice.Parts = int(rows/sampleRows) + 1
	var counts []int64
	err := q.readable[stage.ID].eachKeys(q.Env.Context, exprs, stage.Columns, slice, func(batch *vector.Batch) {
		ids := table.Insert(batch.Columns, batch.Len)
		counts = append(counts, make([]int64, table.Len()-len(counts))...)
		for _, id := range ids {
			counts[id] += int64(slice.Parts)
		}
	})
	if err != nil {
		return nil // the join itself will meet the error
	}
	ids := slices.Clone(vector.Sequence(len(counts)))
	key := vector.NewBatch(nil, operator.TypesOf(exprs))
	slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(counts[b], counts[a]) })
	var heaviest []string
	for _, id := range ids[:min(shown, len(ids))] {
		table.Keys(int(id), int(id)+1, key.Columns)
		values := make([]string, len(exprs))
		for i, column := range key.Columns {
			values[i] = logical.FormatValue(column, 0)
		}
		if counts[id] >= rows/20 {
			heaviest = append(heaviest, fmt.Sprintf("(%s) in about %d rows", strings.Join(values, ", "), counts[id]))
		}
	}
	return heaviest
}
