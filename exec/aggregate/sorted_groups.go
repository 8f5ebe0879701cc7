package aggregate

import (
	"slices"

	"github.com/flint/flint/exec/sort"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// sortedGroups is rows that start with a number, and are read back a number at a time.
type sortedGroups struct {
	*sort.Sorter
	// piece is for rows on their way in or out.
	piece *vector.Batch
	// The rows of batch from at on have not been taken.
	batch *vector.Batch
	at    int
	// err is why the rows ended early.
	err error
}

// newSortedGroups sorts the rows of a number by the first keyCount of their other columns.
func (s *spilledStates) newSortedGroups(keyCount int, others ...types.Type) *sortedGroups {
	columns := []logical.Column{{Type: types.BigInt}}
	for _, t := range others {
		columns = append(columns, logical.Column{Type: t})
	}
	return &sortedGroups{Sorter: sort.NewSorter(s.task, growingOwner, columns, 1+keyCount, s.counters), piece: s.task.NewBatch(columns)}
}

func (g *sortedGroups) clear() {
	g.Clear()
	g.batch = nil
}

// take lends some more rows of a number, or returns nil. It passes over those of lower ones.
func (g *sortedGroups) take(group int64) *vector.Batch {
	for g.err == nil {
		if g.batch == nil || g.at == g.batch.Len {
			g.batch, g.err = g.Next()
			g.at = 0
		}
		if g.batch == nil || g.err != nil {
			return nil
		}
		groups := vector.Values[int64](g.batch.Columns[0])[:g.batch.Len]
		if groups[g.at] > group {
			return nil
		}
		from, _ := slices.BinarySearch(groups, group)
		from = max(from, g.at)
		g.at, _ = slices.BinarySearch(groups, group+1)
		if from < g.at {
			g.piece.Slice(g.batch, from, g.at)
			return g.piece
		}
	}
	return nil
}
