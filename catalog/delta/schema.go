package delta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// Keys in the metadata of a field.
const (
	commentKey      = "comment"
	physicalNameKey = "delta.columnMapping.physicalName"
	fieldIDKey      = "delta.columnMapping.id"
	generatedKey    = "delta.generationExpression"
	invariantsKey   = "delta.invariants"
	identityKey     = "delta.identity.start"
	typeChangesKey  = "delta.typeChanges"
	defaultKey      = "CURRENT_DEFAULT"
	charsKey        = "__CHAR_VARCHAR_TYPE_STRING"
)

// maxDepth is as deep as Parquet files are read.
const maxDepth = 100

// field is a column, a part of one, or the struct of all columns.
type field struct {
	name string
	// leaf is the type, unless kind is that of a nested one, whose parts are then in fields.
	leaf     types.Type
	kind     types.Kind
	fields   []*field
	nullable bool
	metadata map[string]json.RawMessage
}

func newField(name string, t types.Type) *field {
	f := &field{name: name, kind: t.Kind(), nullable: true, metadata: map[string]json.RawMessage{}}
	if !t.IsNested() {
		f.leaf = t
	}
	for _, part := range t.Fields() {
		f.fields = append(f.fields, newField(part.Name, part.Type))
	}
	return f
}

func (f *field) isStruct() bool { return f.kind == types.KindStruct }

func (f *field) sqlType() types.Type {
	parts := make(types.Schema, len(f.fields))
	for i, part := range f.fields {
		parts[i] = types.Field{Name: part.name, Type: part.sqlType()}
	}
	//exhaustive:ignore the rest are leaves
	switch f.kind {
	case types.KindArray:
		return types.Array(parts[0].Type)
	case types.KindMap:
		return types.Map(parts[0].Type, parts[1].Type)
	case types.KindStruct:
		return types.Struct(parts...)
	}
	return f.leaf
}

// index returns the position of the part with a name, in any case, or -1.
func (f *field) index(name string) int {
	return slices.IndexFunc(f.fields, func(part *field) bool { return strings.EqualFold(part.name, name) })
}

// each calls visit with every part, at any depth, and with the field that it is in.
func (f *field) each(visit func(parent, part *field)) {
	for _, part := range f.fields {
		visit(f, part)
		part.each(visit)
	}
}

func (f *field) text(key string) string { return valueOf(infoValue[string](f.metadata, key)) }

// setText removes the key for empty text.
func (f *field) setText(key, text string) {
	setInfo(f.metadata, key, text)
	if text == "" {
		delete(f.metadata, key)
	}
}

// jsonType is a nested type in Spark's JSON.
type jsonType struct {
	Type              string          `json:"type"`
	Element           json.RawMessage `json:"elementType,omitempty"`
	ContainsNull      *bool           `json:"containsNull,omitempty"`
	Key               json.RawMessage `json:"keyType,omitempty"`
	Value             json.RawMessage `json:"valueType,omitempty"`
	ValueContainsNull *bool           `json:"valueContainsNull,omitempty"`
	Fields            []jsonField     `json:"fields,omitzero"`
}

type jsonField struct {
	Name     string                     `json:"name"`
	Type     json.RawMessage            `json:"type"`
	Nullable *bool                      `json:"nullable"`
	Metadata map[string]json.RawMessage `json:"metadata"`
}

// parts returns the kind of the type, and its parts as if they were a struct's.
func (t jsonType) parts() (types.Kind, []jsonField, error) {
	switch t.Type {
	case "struct":
		return types.KindStruct, t.Fields, nil
	case "array":
		return types.KindArray, []jsonField{{Name: "element", Type: t.Element, Nullable: t.ContainsNull}}, nil
	case "map":
		return types.KindMap, []jsonField{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Value, Nullable: t.ValueContainsNull}}, nil
	}
	return 0, nil, fmt.Errorf("the type %q is unknown", t.Type)
}

func parseSchema(text string) (*field, error) {
	root, err := parseField(jsonField{Type: json.RawMessage(text)}, 0)
	if err == nil && !root.isStruct() {
		return nil, errors.New("it is not a struct")
	}
	return root, err
}

func parseField(from jsonField, depth int) (*field, error) {
	f := &field{name: from.Name, nullable: from.Nullable == nil || *from.Nullable, metadata: orEmpty(from.Metadata)}
	if from.Metadata[format.CollationsKey] != nil {
		return nil, types.UnsupportedFeature.Errorf(
			"the column %s has a collation, which Flint does not read in a Delta table", from.Name)
	}
	if bytes.HasPrefix(from.Type, []byte(`"`)) {
		var leaf format.JSONType
		err := json.Unmarshal(from.Type, &leaf)
		f.leaf = leaf.Type
		f.kind = leaf.Kind()
		return f, err
	}
	if depth == maxDepth {
		return nil, fmt.Errorf("it is over %d levels deep", maxDepth)
	}
	var nested jsonType
	if err := json.Unmarshal(from.Type, &nested); err != nil {
		return nil, err
	}
	kind, parts, err := nested.parts()
	if err != nil {
		return nil, err
	}
	f.kind = kind
	names := make([]string, len(parts))
	for i, part := range parts {
		parsed, err := parseField(part, depth+1)
		if err != nil {
			return nil, err
		}
		f.fields = append(f.fields, parsed)
		names[i] = part.Name
	}
	return f, format.CheckNames(names)
}

func (f *field) typeJSON() json.RawMessage {
	var nested jsonType
	//exhaustive:ignore the rest are leaves
	switch f.kind {
	case types.KindArray:
		nested = jsonType{Type: "array", Element: f.fields[0].typeJSON(), ContainsNull: &f.fields[0].nullable}
	case types.KindMap:
		nested = jsonType{Type: "map", Key: f.fields[0].typeJSON(), Value: f.fields[1].typeJSON(), ValueContainsNull: &f.fields[1].nullable}
	case types.KindStruct:
		nested = jsonType{Type: "struct", Fields: []jsonField{}}
		for _, part := range f.fields {
			nested.Fields = append(nested.Fields, jsonField{part.name, part.typeJSON(), &part.nullable, part.metadata})
		}
	default:
		text, _ := json.Marshal(format.JSONType{Type: f.leaf})
		return text
	}
	text, _ := json.Marshal(nested) // every part of it is sound JSON
	return text
}

// mapped returns how the parts of a field are named in files.
func (f *field) mapped() (parts []format.MappedField) {
	for _, part := range f.fields {
		as := format.MappedField{Fields: part.mapped()}
		if f.isStruct() {
			as.Name = part.name
			as.Stored = cmp.Or(part.text(physicalNameKey), part.name)
			as.ID = valueOf(infoValue[int32](part.metadata, fieldIDKey))
		}
		parts = append(parts, as)
	}
	return parts
}
