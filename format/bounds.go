package format

import (
	"bytes"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Bounds is what is known for certain of some rows of a column: a folder's, a row group's or a page's.
type Bounds struct {
	// Min and Max hold, at position At, values that no value is below or above. Nil, or NULL, is unknown.
	Min, Max *vector.Vector
	At       int
	// NoNulls is set if no row is NULL, and NoValues if every row is.
	NoNulls, NoValues bool
}

// Bounded is a split that knows bounds on its columns, other than partition columns.
type Bounded interface {
	Split
	// Bounds returns those of a column that is not nested, with values of the given type.
	Bounds(column types.Field) Bounds
}

// BoundsOf returns what a split knows of a column, which may be nothing.
func BoundsOf(split Split, column types.Field) Bounds {
	if bounded, ok := split.(Bounded); ok {
		return bounded.Bounds(column)
	}
	return Bounds{}
}

// MayHold reports whether a row within the bounds could pass the predicate.
func (p Predicate) MayHold(b Bounds) bool {
	switch {
	case p.Operator == IsNull:
		return !b.NoNulls
	case b.NoValues:
		return false
	case p.Operator == IsNotNull:
		return true
	}
	for i := range p.Values.Len() {
		if p.mayHoldFor(i, b) {
			return true
		}
	}
	return false
}

func (p Predicate) mayHoldFor(i int, b Bounds) bool {
	low, high := -1, 1 // how the bounds compare with the value
	if b.Min != nil && !b.Min.IsNull(b.At) {
		low = vector.Compare(b.Min, b.At, p.Values, i)
	}
	if b.Max != nil && !b.Max.IsNull(b.At) {
		high = vector.Compare(b.Max, b.At, p.Values, i)
	}
	switch p.Operator {
	case NotEqual:
		return low != 0 || high != 0
	case Less:
		return low < 0
	case LessOrEqual:
		return low <= 0
	case Greater:
		return high > 0
	case GreaterOrEqual:
		return high >= 0
	case StartsWith:
		return high >= 0 && (low <= 0 || bytes.HasPrefix(b.Min.Bytes(b.At), p.Values.Bytes(i)))
	}
	return low <= 0 && high >= 0
}
