package analyzer

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// withSortedMaps returns e with the entries of its maps, at any depth, in the order of their keys. Maps that have
// the same entries are then one key of a group.
func (a *analyzer) withSortedMaps(e logical.Expr) logical.Expr {
	t := e.Type()
	if !holdsMap(t) {
		return e
	}
	//exhaustive:ignore the type holds a map, so it is nested
	switch t.Kind() {
	case types.KindArray:
		element := a.variable(-1, "element", t.Element())
		return a.operator("transform", e, &logical.Lambda{Params: []logical.Column{element}, Body: a.withSortedMaps(element.Ref())})
	case types.KindMap:
		if t.Key().HasCollation() {
			return a.fail(types.UnsupportedFeature+".COLLATIONS_IN_MAP_KEYS",
				"maps with collated keys cannot be grouped")
		}
		entries := a.withSortedMaps(a.operator("map_entries", e))
		// The keys differ, so the values, which may have no order, are never compared.
		sorted := &logical.Call{Function: builtin.Lookup("sort_array"), Args: []logical.Expr{entries, logical.True}, Result: entries.Type()}
		return a.operator("map_from_entries", sorted)
	}
	return a.once(e, func(e logical.Expr) logical.Expr {
		rebuilt := &logical.Call{Function: builtin.Lookup("struct"), Result: t}
		for i := range t.Fields() {
			rebuilt.Args = append(rebuilt.Args, a.withSortedMaps(&logical.GetField{Input: e, Index: i}))
		}
		return &logical.Case{Conditions: []logical.Expr{&logical.IsNull{Input: e}}, Results: []logical.Expr{logical.Null(t)}, Else: rebuilt}
	})
}
