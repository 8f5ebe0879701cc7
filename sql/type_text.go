package sql

import (
	"strings"

	"github.com/flint/flint/types"
)

// TypeText is Type.String with every field's name quoted.
func TypeText(t types.Type) string {
	//exhaustive:ignore any other type is spelled by its name
	switch t.Kind() {
	case types.KindArray:
		return "array<" + TypeText(t.Element()) + ">"
	case types.KindMap:
		return "map<" + TypeText(t.Key()) + ", " + TypeText(t.Element()) + ">"
	case types.KindStruct:
		return "struct<" + ColumnsText(t.Fields()) + ">"
	}
	return t.String()
}

// ColumnsText returns columns as ParseSchema reads them.
func ColumnsText(schema types.Schema) string {
	columns := make([]string, len(schema))
	for i, f := range schema {
		columns[i] = "`" + strings.ReplaceAll(f.Name, "`", "``") + "` " + TypeText(f.Type)
	}
	return strings.Join(columns, ", ")
}
