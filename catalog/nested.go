package catalog

import "github.com/flint/flint/types"

// WithFields returns a nested type of the same kind as t, with other fields.
func WithFields(t types.Type, fields types.Schema) types.Type {
	switch t.Kind() {
	case types.KindArray:
		return types.Array(fields[0].Type)
	case types.KindMap:
		return types.Map(fields[0].Type, fields[1].Type)
	}
	return types.Struct(fields...)
}
