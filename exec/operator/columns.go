package operator

import (
	"slices"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// Subset is some of a batch's columns.
type Subset struct {
	Columns   []logical.Column
	Positions []int
}

// SubsetOf returns those of some columns that are wanted.
func SubsetOf(columns []logical.Column, wanted logical.ColumnSet) Subset {
	var s Subset
	for i, c := range columns {
		if wanted.Has(c.ID) {
			s.Columns = append(s.Columns, c)
			s.Positions = append(s.Positions, i)
		}
	}
	return s
}

// Gather makes out the given rows of those columns of in.
func (s Subset) Gather(out []*vector.Vector, in *vector.Batch, rows []int32) {
	for i, at := range s.Positions {
		out[i].Gather(in.Columns[at], rows)
	}
}

// Keep is Gather for rows that ascend and do not repeat, which costs nothing if they are all there.
func (s Subset) Keep(out []*vector.Vector, in *vector.Batch, rows []int32) {
	if len(rows) < in.Len {
		s.Gather(out, in, rows)
		return
	}
	for i, at := range s.Positions {
		out[i].Reference(in.Columns[at])
	}
}

// WithComputed returns the needed columns of input, followed by any that the expressions need of their own; and the
// position of each expression's value.
func WithComputed(input Producer, needed logical.ColumnSet, exprs []logical.Expr) (Producer, Subset, []int) {
	kept := SubsetOf(input.Columns, needed)
	all := logical.Refs(kept.Columns)
	columns := slices.Clone(kept.Columns)
	positions := make([]int, len(exprs))
	var known logical.ExprMap[int]
	for i, ref := range all {
		known.Add(ref, i)
	}
	for i, e := range exprs {
		at, ok := known.Get(e)
		if !ok || !logical.IsDeterministic(e) {
			at = len(all)
			known.Add(e, at)
			all = append(all, e)
			columns = append(columns, logical.Column{Type: e.Type()})
		}
		positions[i] = at
	}
	return Project(input, all, columns), SubsetOf(columns[:len(kept.Columns)], needed), positions
}

// Pick sets out to the columns of a batch at some positions.
func Pick(out []*vector.Vector, batch *vector.Batch, positions []int) []*vector.Vector {
	out = out[:0]
	for _, at := range positions {
		out = append(out, batch.Columns[at])
	}
	return out
}

// TypesOf returns the type of each expression.
func TypesOf(exprs []logical.Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type()
	}
	return list
}

// RowsAt writes to out, which may be rows, the rows at the given positions.
func RowsAt(out, rows, positions []int32) []int32 {
	out = vector.Sized(out, len(positions))
	simd.Gather(out, rows, positions)
	return out
}

// KeyExprs returns the expressions of some keys.
func KeyExprs(keys []logical.SortKey) []logical.Expr {
	exprs := make([]logical.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// OrdersOf returns how each key is sorted.
func OrdersOf(keys []logical.SortKey) []sorting.Order {
	orders := make([]sorting.Order, len(keys))
	for i, key := range keys {
		orders[i] = sorting.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return orders
}
