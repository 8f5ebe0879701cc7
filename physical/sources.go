package physical

import (
	"github.com/flint/flint/logical"
)

// source is a column of an input that stands for a column of a node. If nothing has a use for the node's rows that
// fail a test, which NULL fails, then the input's rows that fail it may be dropped.
type source struct {
	input  int
	column logical.Column
	// exact is set if that holds for any test, even one that grows stricter as rows go by, and the types are the same.
	exact bool
}

// A tracer returns the sources of a column.
type tracer func(logical.Column) []source

// noSources is for a node whose result depends on rows that it does not give, and for a leaf.
func noSources(logical.Column) []source { return nil }

// sameColumn is for a node that passes on the columns of its one input, and treats each row alone.
func sameColumn(c logical.Column) []source { return []source{{column: c, exact: true}} }

// computedBy is for a node that treats each row alone, and whose first columns are exprs.
func computedBy(exprs []logical.Expr, columns []logical.Column) tracer {
	return func(c logical.Column) []source {
		at := logical.IndexOf(columns[:len(exprs)], c.ID)
		if at < 0 {
			return nil
		}
		column, ok := keyColumn(exprs[at])
		if !ok {
			return nil
		}
		_, isCopy := exprs[at].(*logical.Ref)
		return []source{{column: column, exact: isCopy}}
	}
}

// groupedBy is for a node that treats each group of rows alone, and whose first columns are the keys.
func groupedBy(keys []logical.Expr, columns []logical.Column) tracer {
	trace := computedBy(keys, columns)
	return func(c logical.Column) []source {
		sources := trace(c)
		for i := range sources {
			sources[i].exact = false // a test that changes could drop part of a group
		}
		return sources
	}
}

// keyColumn returns the column whose values e has. Filters take integers of all widths alike.
func keyColumn(e logical.Expr) (logical.Column, bool) {
	if cast, ok := e.(*logical.Cast); ok && cast.Input.Type().IsInteger() && cast.To.IsInteger() &&
		cast.Input.Type().Kind() < cast.To.Kind() {
		e = cast.Input
	}
	ref, ok := e.(*logical.Ref)
	if !ok {
		return logical.Column{}, false
	}
	return ref.Column, true
}
