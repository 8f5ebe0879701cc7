package parquet

import (
	"slices"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// mergeTypes returns a type that both can be read as, or the first and false.
func mergeTypes(a, b types.Type) (types.Type, bool) {
	switch {
	case a.Equal(b) || holds(a, b):
		return a, true
	case holds(b, a):
		return b, true
	case !a.IsNested() || a.Kind() != b.Kind():
		return a, false
	}
	fields := slices.Clone(a.Fields())
	for _, field := range b.Fields() {
		var ok bool
		if at := format.Position(fields, field.Name); at < 0 {
			fields = append(fields, field)
		} else if fields[at].Type, ok = mergeTypes(fields[at].Type, field.Type); !ok {
			return a, false
		}
	}
	return format.WithFields(a, fields), true
}

// holds reports whether the values of one type mean the same when read as another. It is not enough that they are
// stored alike, as TIMESTAMP and TIMESTAMP_NTZ are: only a schema that the user gives may read one as the other.
func holds(wide, narrow types.Type) bool {
	if narrow == types.Null || isBytes(wide) && isBytes(narrow) {
		return true
	}
	widen, _ := widenerFor(&node{typ: narrow}, wide)
	return widen != nil
}

// nullsAsInts gives what is NULL in every file the type that Spark does.
func nullsAsInts(t types.Type) types.Type {
	if t == types.Null {
		return types.Int
	} else if !t.IsNested() {
		return t
	}
	fields := slices.Clone(t.Fields())
	for i := range fields {
		fields[i].Type = nullsAsInts(fields[i].Type)
	}
	return format.WithFields(t, fields)
}
