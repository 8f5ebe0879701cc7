package shell

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/flint/flint/types"
)

// schemaTree returns a line for each column, and below it one for each field of a struct in it.
func schemaTree(schema types.Schema) (lines []string) {
	var labels, kinds []string
	var add func(field types.Field, branch, indent string)
	add = func(field types.Field, branch, indent string) {
		kind, fields := outline(field.Type)
		labels = append(labels, branch+field.Name)
		kinds = append(kinds, kind)
		for i, inner := range fields {
			if i < len(fields)-1 {
				add(inner, indent+"├─ ", indent+"│  ")
			} else {
				add(inner, indent+"└─ ", indent+"   ")
			}
		}
	}
	for _, column := range schema {
		add(column, "  ", "  ")
	}
	width := 0
	for _, label := range labels {
		width = max(width, uniseg.StringWidth(label))
	}
	for i, label := range labels {
		lines = append(lines, label+strings.Repeat(" ", width-uniseg.StringWidth(label)+2)+kinds[i])
	}
	return lines
}

// outline returns the name of a type without the fields of its outermost struct, as in array<struct>, and those fields.
func outline(t types.Type) (name string, fields types.Schema) {
	//exhaustive:ignore no other type has fields
	switch t.Kind() {
	case types.KindStruct:
		return "struct", t.Fields()
	case types.KindArray:
		name, fields = outline(t.Element())
		return "array<" + name + ">", fields
	case types.KindMap:
		name, fields = outline(t.Element())
		return "map<" + t.Key().String() + "," + name + ">", fields
	}
	return t.String(), nil
}
