package flint

import (
	"slices"

	"github.com/flint/flint/logical/unresolved"
)

// Grouped is a DataFrame whose rows are in groups, and waits for its aggregates.
type Grouped struct {
	df      *DataFrame
	keys    []unresolved.Expr
	groupBy *unresolved.GroupBy
	pivot   *unresolved.Pivot
}

// GroupBy groups the rows with equal keys. With no keys, all rows are one group.
func (df *DataFrame) GroupBy(keys ...Column) Grouped {
	return Grouped{df: df, keys: exprsOf(keys), groupBy: unresolved.Keys(exprsOf(keys)...)}
}

// Rollup groups by all the keys, then by all but the last, and so on down to none.
func (df *DataFrame) Rollup(keys ...Column) Grouped {
	return Grouped{df: df, keys: exprsOf(keys), groupBy: unresolved.Combine(unresolved.Rollup, exprsOf(keys)...)}
}

// Cube groups by each subset of the keys.
func (df *DataFrame) Cube(keys ...Column) Grouped {
	return Grouped{df: df, keys: exprsOf(keys), groupBy: unresolved.Combine(unresolved.Cube, exprsOf(keys)...)}
}

// Pivot makes Agg give its aggregates once for each of the values of a column, side by side. A value is a Go value, or
// a Column from Lit, which may have a name. A slice that is the only value stands for its elements.
func (g Grouped) Pivot(by Column, values ...any) Grouped {
	if values = spread(values); len(values) == 0 {
		g.df = g.df.with(invalid("Pivot needs the values that are to become columns"))
	}
	if g.pivot != nil || g.groupBy.Elements[0].Kind != unresolved.Plain {
		g.df = g.df.with(invalid("Pivot must follow GroupBy"))
	}
	g.pivot = &unresolved.Pivot{
		Columns: []unresolved.Expr{by.unnamed()}, Values: exprsOf(mapped(values, Lit)), GroupBy: g.groupBy, Input: g.df.plan(),
	}
	return g
}

// Agg gives a row for each group: its keys, then the aggregates.
func (g Grouped) Agg(aggregates ...Column) *DataFrame {
	if g.pivot != nil {
		node := *g.pivot
		node.Aggregates = exprsOf(aggregates)
		return g.df.with(&node)
	}
	return g.df.with(&unresolved.Select{Items: slices.Concat(g.keys, exprsOf(aggregates)), GroupBy: g.groupBy, From: g.df.plan()})
}

// Count gives a row for each group: its keys, then the number of its rows, as count.
func (g Grouped) Count() *DataFrame { return g.Agg(Call("count", Lit(1)).As("count")) }
