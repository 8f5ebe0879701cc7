package unresolved

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Column returns a name of one part.
func Column(name string) *Name { return &Name{Parts: []string{name}} }

// Text returns a STRING literal.
func Text(value string) *Literal { return &Literal{Value: vector.ConstantText(types.String, value)} }

// Integer returns a literal of a type that is stored as an integer.
func Integer(t types.Type, value int64) *Literal {
	return &Literal{Value: vector.ConstantInteger(t, value)}
}

// Bool returns TRUE or FALSE.
func Bool(value bool) *Literal { return &Literal{Value: vector.ConstantOf(types.Boolean, value)} }

// Null returns a NULL with no type.
func Null() *Literal { return &Literal{Value: vector.ConstantNull(types.Null)} }

// Apply returns a plain call.
func Apply(function string, args ...Expr) *Call { return &Call{Name: function, Args: args} }

// Named returns e AS name.
func Named(e Expr, name string) *Alias { return &Alias{Input: e, Names: []string{name}} }

// Keys returns a GROUP BY of plain keys.
func Keys(keys ...Expr) *GroupBy { return &GroupBy{Elements: []Grouping{{Keys: keys}}} }

// Combine returns ROLLUP (keys) or CUBE (keys).
func Combine(kind GroupingKind, keys ...Expr) *GroupBy {
	parts := make([]Grouping, len(keys))
	for i, key := range keys {
		parts[i].Keys = []Expr{key}
	}
	return &GroupBy{Elements: []Grouping{{Kind: kind, Parts: parts}}}
}
