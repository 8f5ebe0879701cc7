package server

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/types"
)

// typeOf also reads a type that comes as SQL or as JSON.
func (t *translator) typeOf(w *wire.Type) (types.Type, error) {
	if w.GetUnparsed() != nil {
		parsed, err := t.parseType(w.Unparsed.Text)
		if err != nil {
			return types.Null, err
		}
		w = parsed
	}
	imported, ok := wire.ImportType(w)
	if !ok {
		return types.Null, refuse("one of the plan's types")
	}
	return imported, nil
}

// parseType reads a type or a list of columns, in SQL or in Spark's JSON.
func (t *translator) parseType(text string) (*wire.Type, error) {
	if !json.Valid([]byte(text)) {
		parsed, err := sql.ParseTypeOrSchema(t.spelled(text))
		return wire.ExportType(parsed), err
	}
	var described jsonType
	if err := json.Unmarshal([]byte(text), &described); err != nil {
		return nil, errArgument.Errorf("a schema's JSON is not valid: %w", err)
	}
	return described.message()
}

// parseSchema takes a type other than a struct for one column.
func (t *translator) parseSchema(text string) ([]*wire.Type_Field, types.Schema, error) {
	parsed, err := t.parseType(text)
	if err != nil {
		return nil, nil, err
	}
	if parsed.Struct == nil {
		parsed = &wire.Type{Struct: &wire.Type_Struct{Fields: []*wire.Type_Field{{Name: "value", Type: parsed, Nullable: true}}}}
	}
	schema, err := wire.ImportSchema(parsed)
	return parsed.Struct.Fields, schema, err
}

// jsonType is a type in Spark's JSON: a name, or an object for a nested one.
type jsonType struct {
	Type                            string
	ElementType, KeyType, ValueType *jsonType
	ContainsNull, ValueContainsNull bool
	Fields                          []struct {
		Name     string
		Type     *jsonType
		Nullable bool
		Metadata map[string]json.RawMessage
	}
}

func (j *jsonType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &j.Type)
	}
	type object jsonType
	return json.Unmarshal(data, (*object)(j))
}

func (j *jsonType) message() (*wire.Type, error) {
	if j == nil {
		return nil, malformed("schema").Err
	}
	switch j.Type {
	case "udt":
		return nil, refuse("user-defined types")
	case "array":
		element, err := j.ElementType.message()
		return &wire.Type{Array: &wire.Type_Array{Element: element, Nullable: j.ContainsNull}}, err
	case "map":
		key, keyErr := j.KeyType.message()
		value, err := j.ValueType.message()
		return &wire.Type{Map: &wire.Type_Map{Key: key, Value: value, Nullable: j.ValueContainsNull}}, cmp.Or(keyErr, err)
	case "struct":
		fields := &wire.Type_Struct{}
		for _, f := range j.Fields {
			own, err := f.Type.message()
			if err != nil {
				return nil, err
			}
			if err := setCollations(own, f.Name, f.Metadata[collationsKey]); err != nil {
				return nil, err
			}
			delete(f.Metadata, collationsKey)
			field := &wire.Type_Field{Name: f.Name, Type: own, Nullable: f.Nullable}
			if metadata, _ := json.Marshal(f.Metadata); len(f.Metadata) > 0 { // it was read from JSON
				field.Metadata = string(metadata)
			}
			fields.Fields = append(fields.Fields, field)
		}
		return &wire.Type{Struct: fields}, nil
	}
	parsed, err := sql.ParseType(j.Type)
	return wire.ExportType(parsed), err
}

// collationsKey is where the metadata of a field has the collations of its strings, by paths such as name.element.
const collationsKey = "__COLLATIONS"

func setCollations(field *wire.Type, name string, text json.RawMessage) error {
	if text == nil {
		return nil
	}
	var byPath map[string]string
	if err := json.Unmarshal(text, &byPath); err != nil {
		return errArgument.Errorf("a schema's collations are not valid: %w", err)
	}
	var set func(t *wire.Type, path string)
	set = func(t *wire.Type, path string) {
		switch {
		case t.Array != nil:
			set(t.Array.Element, path+".element")
		case t.Map != nil:
			set(t.Map.Key, path+".key")
			set(t.Map.Value, path+".value")
		case t.Text != nil && byPath[path] != "":
			_, t.Text.Collation, _ = strings.Cut(byPath[path], ".") // the first part names its provider
		}
	}
	set(field, name)
	return nil
}

// treeOf returns a schema as printSchema shows it, to a number of levels, or with 0, whole.
func treeOf(schema *wire.Type, levels int) string {
	columns, _ := wire.ImportType(schema) // it was made from Flint's types
	return render.SchemaTree(columns.Fields(), levels, func(path []int) bool { return isNullableAt(schema, path) })
}

// isNullableAt follows the positions of fields, as render.SchemaTree gives them, into a type.
func isNullableAt(of *wire.Type, path []int) (isNullable bool) {
	for _, position := range path {
		switch {
		case of.Struct != nil:
			isNullable = of.Struct.Fields[position].Nullable
			of = of.Struct.Fields[position].Type
		case of.Array != nil:
			isNullable = of.Array.Nullable
			of = of.Array.Element
		case position == 0:
			isNullable = false
			of = of.Map.Key
		default:
			isNullable = of.Map.Nullable
			of = of.Map.Value
		}
	}
	return isNullable
}
