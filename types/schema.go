package types

import (
	"slices"
	"strings"
)

// Field is a column of a table or a field of a struct.
type Field struct {
	Name string
	Type Type
}

// Schema lists fields in order. Names may repeat.
type Schema []Field

// Index returns the position of the first field with the name, matched without regard to case, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Equal reports whether the schemas have the same names and types in the same order.
func (s Schema) Equal(other Schema) bool {
	return slices.EqualFunc(s, other, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// String returns the schema as a struct type: struct<id:int,name:string>.
func (s Schema) String() string {
	fields := make([]string, len(s))
	for i, f := range s {
		fields[i] = f.Name + ":" + f.Type.String()
	}
	return "struct<" + strings.Join(fields, ",") + ">"
}
