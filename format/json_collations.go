package format

import (
	"slices"
	"strings"

	"github.com/flint/flint/internal/collation"
	"github.com/flint/flint/types"
)

// CollationsKey is the key in a field's metadata under which Spark's JSON has the collations of its strings. Its type
// calls them plain, so that a program which knows no collations can still read it.
const CollationsKey = "__COLLATIONS"

// fieldCollations gives names such as icu.de_CI by paths such as names.element. A struct inside has its own.
type fieldCollations map[string]string

// mapStrings returns t with what f makes of its strings that are in no struct.
func mapStrings(t types.Type, path string, f func(path string, t types.Type) types.Type) types.Type {
	if t.Kind() == types.KindString {
		return f(path, t)
	} else if !t.IsNested() || t.Kind() == types.KindStruct {
		return t
	}
	parts := slices.Clone(t.Fields())
	for i, part := range parts {
		parts[i].Type = mapStrings(part.Type, path+"."+part.Name, f)
	}
	return WithFields(t, parts)
}

func jsonFieldOf(field types.Field) jsonField {
	found := fieldCollations{}
	plain := mapStrings(field.Type, field.Name, func(path string, t types.Type) types.Type {
		if collation.TraitsOf(t.Collation()).IsLinguistic() {
			found[path] = "icu." + t.Collation()
		} else if t.HasCollation() {
			found[path] = "spark." + t.Collation()
		}
		return types.String
	})
	return jsonField{Name: field.Name, Type: JSONType{plain}, Nullable: true, Metadata: jsonMetadata{found}}
}

func (f jsonField) sqlField() (_ types.Field, err error) {
	t := mapStrings(f.Type.Type, f.Name, func(path string, t types.Type) types.Type {
		if _, name, ok := strings.Cut(f.Metadata.Collations[path], "."); ok && err == nil {
			t, err = types.Collated(name)
		}
		return t
	})
	return types.Field{Name: f.Name, Type: t}, err
}

// checkCollations refuses a type that cannot be stored, because a string in it has no one collation.
func checkCollations(t types.Type) error {
	if collation.IsIndeterminate(t) {
		return types.ErrorClass("INDETERMINATE_COLLATION_IN_SCHEMA").Errorf(
			"a string that mixes collations cannot be stored; choose one with COLLATE")
	}
	return nil
}
