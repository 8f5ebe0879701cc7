package exec

import (
	"slices"

	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// subset is some of a batch's columns.
type subset struct {
	columns   []logical.Column
	positions []int
}

// subsetOf returns those of some columns that are wanted.
func subsetOf(columns []logical.Column, wanted logical.ColumnSet) subset {
	var s subset
	for i, c := range columns {
		if wanted.Has(c.ID) {
			s.columns, s.positions = append(s.columns, c), append(s.positions, i)
		}
	}
	return s
}

// gather makes out the given rows of those columns of in.
func (s subset) gather(out []*vector.Vector, in *vector.Batch, rows []int32) {
	for i, at := range s.positions {
		out[i].Gather(in.Columns[at], rows)
	}
}

// keep is gather for rows that ascend and do not repeat, which costs nothing if they are all there.
func (s subset) keep(out []*vector.Vector, in *vector.Batch, rows []int32) {
	if len(rows) < in.Len {
		s.gather(out, in, rows)
		return
	}
	for i, at := range s.positions {
		out[i].Reference(in.Columns[at])
	}
}

// withComputed returns the needed columns of input, followed by any that the expressions need of their own; and the
// position of each expression's value.
func withComputed(input producer, needed logical.ColumnSet, exprs []logical.Expr) (producer, subset, []int) {
	kept := subsetOf(input.columns, needed)
	all, columns := logical.Refs(kept.columns), slices.Clone(kept.columns)
	positions := make([]int, len(exprs))
	for i, e := range exprs {
		positions[i] = slices.IndexFunc(all, func(other logical.Expr) bool { return logical.Same(e, other) })
		if positions[i] < 0 || !logical.IsDeterministic(e) {
			positions[i], all, columns = len(all), append(all, e), append(columns, logical.Column{Type: e.Type()})
		}
	}
	return project(input, all, columns), subsetOf(columns[:len(kept.columns)], needed), positions
}

// pick sets out to the columns of a batch at some positions.
func pick(out []*vector.Vector, batch *vector.Batch, positions []int) []*vector.Vector {
	out = out[:0]
	for _, at := range positions {
		out = append(out, batch.Columns[at])
	}
	return out
}

// typesOf returns the type of each expression.
func typesOf(exprs []logical.Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type()
	}
	return list
}

// rowsAt writes to out, which may be rows, the rows at the given positions.
func rowsAt(out, rows, positions []int32) []int32 {
	out = vector.Sized(out, len(positions))
	simd.Gather(out, rows, positions)
	return out
}

// keyExprs returns the expressions of some keys.
func keyExprs(keys []logical.SortKey) []logical.Expr {
	exprs := make([]logical.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// ordersOf returns how each key is sorted.
func ordersOf(keys []logical.SortKey) []sorting.Order {
	orders := make([]sorting.Order, len(keys))
	for i, key := range keys {
		orders[i] = sorting.Order{Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return orders
}
