package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/types"
)

// SchemaTree returns a schema as Spark's printSchema shows it, to a number of levels, or with 0, whole. A path gives the
// position of a column, and then of a field in each type on the way down.
func SchemaTree(schema types.Schema, levels int, isNullable func(path []int) bool) string {
	text := []byte("root\n")
	var addFields func(of types.Type, parent []int)
	addFields = func(of types.Type, parent []int) {
		if levels > 0 && len(parent) >= levels {
			return
		}
		for i, f := range of.Fields() {
			path := append(slices.Clip(parent), i)
			name, flag := labelOf(of, i)
			typeName := cmp.Or(longNames[f.Type.Kind()], f.Type.String())
			text = fmt.Appendf(text, "%s |-- %s: %s", strings.Repeat(" |   ", len(parent)), Visible(name), typeName)
			if flag != "" {
				text = fmt.Appendf(text, " (%s = %t)", flag, isNullable(path))
			}
			text = append(text, '\n')
			addFields(f.Type, path)
		}
	}
	addFields(types.Struct(schema...), nil)
	return string(text)
}

// labelOf returns Spark's words for a field of a nested type, and for whether it may be NULL.
func labelOf(t types.Type, field int) (name, flag string) {
	switch {
	case t.Kind() == types.KindStruct:
		return t.Fields()[field].Name, "nullable"
	case t.Kind() == types.KindArray:
		return "element", "containsNull"
	case field == 0:
		return "key", ""
	}
	return "value", "valueContainsNull"
}

//exhaustive:ignore any other type has the name that SQL gives it
var longNames = map[types.Kind]string{
	types.KindTinyInt: "byte", types.KindSmallInt: "short", types.KindInt: "integer", types.KindBigInt: "long",
	types.KindArray: "array", types.KindMap: "map", types.KindStruct: "struct",
}
