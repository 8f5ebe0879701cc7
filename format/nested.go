package format

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// WithFields returns a nested type of the same kind as t, with other fields.
func WithFields(t types.Type, fields types.Schema) types.Type {
	//exhaustive:ignore t is nested
	switch t.Kind() {
	case types.KindArray:
		return types.Array(fields[0].Type)
	case types.KindMap:
		return types.Map(fields[0].Type, fields[1].Type)
	}
	return types.Struct(fields...)
}

// Prune returns a flat vector as a type whose structs may have only some of their fields.
func Prune(v *vector.Vector, t types.Type) *vector.Vector {
	if v.Type.Equal(t) {
		return v
	}
	pruned := vector.New(t)
	pruned.Reference(v)
	pruned.Children = slices.Clone(v.Children[:len(t.Fields())])
	for i, field := range t.Fields() {
		at := slices.IndexFunc(v.Type.Fields(), func(f types.Field) bool { return f.Name == field.Name })
		pruned.Children[i] = Prune(v.Children[at], field.Type)
	}
	return pruned
}
