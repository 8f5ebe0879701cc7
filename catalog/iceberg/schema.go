package iceberg

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"slices"

	ice "github.com/apache/iceberg-go"

	"github.com/flint/flint/format"
	"github.com/flint/flint/types"
)

// field is a column, a part of one, or the struct of all columns.
type field struct {
	id         int
	name, doc  string
	isRequired bool
	stored     ice.Type
	typ        types.Type
	// fields follows typ.Fields().
	fields []*field
	// initial is the value in older files, and written that in new rows which give none, as JSON. Both may be nil.
	initial, written json.RawMessage
}

// schema is one of a table's. It never changes.
type schema struct {
	*ice.Schema
	root *field
}

var sqlTypes = map[ice.Type]types.Type{
	ice.BooleanType{}: types.Boolean, ice.Int32Type{}: types.Int, ice.Int64Type{}: types.BigInt,
	ice.Float32Type{}: types.Float, ice.Float64Type{}: types.Double, ice.StringType{}: types.String,
	ice.BinaryType{}: types.Binary, ice.DateType{}: types.Date, ice.TimeType{}: types.Time(types.MaxTimePrecision),
	ice.TimestampType{}: types.TimestampNTZ, ice.TimestampTzType{}: types.Timestamp, ice.UUIDType{}: types.String,
	ice.VariantType{}: types.Variant, ice.UnknownType{}: types.Null,
}

func parseSchema(text json.RawMessage) (*schema, error) {
	s := &schema{Schema: &ice.Schema{}}
	if err := json.Unmarshal(text, s.Schema); err != nil {
		return nil, err
	}
	root, err := newField(ice.NestedField{Type: &ice.StructType{FieldList: s.Fields()}})
	if err != nil {
		return nil, err
	}
	s.root = root
	return s, root.readDefaults(text)
}

func newField(stored ice.NestedField) (*field, error) {
	f := &field{id: stored.ID, name: stored.Name, doc: stored.Doc, isRequired: stored.Required, stored: stored.Type}
	if nested, ok := stored.Type.(ice.NestedType); ok {
		for _, part := range nested.Fields() {
			inner, err := newField(part)
			if err != nil {
				return nil, err
			}
			f.fields = append(f.fields, inner)
		}
	}
	isKnown := true
	switch t := stored.Type.(type) {
	case *ice.StructType:
		f.typ = types.Struct(columnsOf(f.fields)...)
	case *ice.ListType:
		f.typ = types.Array(f.fields[0].typ)
	case *ice.MapType:
		f.typ = types.Map(f.fields[0].typ, f.fields[1].typ)
	case ice.FixedType:
		f.typ = types.Binary
	case ice.DecimalType:
		isKnown = t.Precision() >= 1 && t.Precision() <= types.MaxPrecision && t.Scale() >= 0 && t.Scale() <= t.Precision()
		if isKnown {
			f.typ = types.Decimal(t.Precision(), t.Scale())
		}
	default:
		f.typ, isKnown = sqlTypes[t]
	}
	if !isKnown {
		return nil, errFeature.Errorf("the column %s is of Iceberg's type %s, which Flint lacks", f.name, stored.Type)
	}
	return f, nil
}

func columnsOf(fields []*field) types.Schema {
	columns := make(types.Schema, len(fields))
	for i, f := range fields {
		columns[i] = types.Field{Name: f.name, Type: f.typ}
	}
	return columns
}

// readDefaults takes them from the JSON of the field's type. The library has them as float64, which loses digits.
func (f *field) readDefaults(text json.RawMessage) error {
	if len(f.fields) == 0 || !bytes.Contains(text, []byte(`-default"`)) {
		return nil
	}
	var stored struct {
		Element, Key, Value json.RawMessage
		Fields              []struct {
			Type    json.RawMessage
			Initial *json.RawMessage `json:"initial-default"`
			Written *json.RawMessage `json:"write-default"`
		}
	}
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	if f.typ.Kind() == types.KindArray {
		return f.fields[0].readDefaults(stored.Element)
	}
	if f.typ.Kind() == types.KindMap {
		return cmp.Or(f.fields[0].readDefaults(stored.Key), f.fields[1].readDefaults(stored.Value))
	}
	for i, part := range stored.Fields {
		f.fields[i].initial = valueOf(part.Initial)
		f.fields[i].written = valueOf(part.Written)
		if err := f.fields[i].readDefaults(part.Type); err != nil {
			return err
		}
	}
	return nil
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// defaultText returns one of the field's defaults as a string that casts to it, or nil for NULL.
func (f *field) defaultText(value json.RawMessage) (*string, error) {
	if value == nil {
		return nil, nil
	}
	if f.typ.IsNested() || f.typ == types.Variant {
		return nil, errFeature.Errorf("the column %s has a default of type %s, which Flint cannot give", f.name, f.typ)
	}
	text := string(value)
	if value[0] == '"' {
		if err := json.Unmarshal(value, &text); err != nil {
			return nil, err
		}
	}
	if f.typ != types.Binary {
		return &text, nil
	}
	raw, err := hex.DecodeString(text)
	return new(string(raw)), err
}

// partNamed returns nil if there is none.
func (f *field) partNamed(name string) *field {
	if at := slices.IndexFunc(f.fields, func(part *field) bool { return part.name == name }); at >= 0 {
		return f.fields[at]
	}
	return nil
}

// pathTo returns the fields from a column down to the one with an id, or nil if no structs lead to it.
func (f *field) pathTo(id int) []*field {
	if f.typ.Kind() != types.KindStruct {
		return nil
	}
	for _, part := range f.fields {
		if part.id == id {
			return []*field{part}
		}
		if rest := part.pathTo(id); rest != nil {
			return append([]*field{part}, rest...)
		}
	}
	return nil
}

// find is pathTo for the last field alone.
func (f *field) find(id int) *field {
	path := f.pathTo(id)
	if path == nil {
		return nil
	}
	return path[len(path)-1]
}

func namesOf(path []*field) []string { return format.Names(columnsOf(path)) }

func (f *field) isUUID() bool { return f.stored.Equals(ice.UUIDType{}) }

// mapped says how the parts of a field are found in files. Those without ids go by the names of a name mapping.
func (f *field) mapped(names []ice.MappedField) (parts []format.MappedField, _ error) {
	for _, part := range f.fields {
		var named ice.MappedField
		if at := slices.IndexFunc(names, func(n ice.MappedField) bool { return n.FieldID != nil && *n.FieldID == part.id }); at >= 0 {
			named = names[at]
		}
		initial, err := part.defaultText(part.initial)
		if err != nil {
			return nil, err
		}
		mapped := format.MappedField{Name: part.name, ID: int32(part.id), Aliases: named.Names, IsUUID: part.isUUID()}
		if initial != nil {
			mapped.Default = new([]byte(*initial))
		}
		mapped.Fields, err = part.mapped(named.Fields)
		if err != nil {
			return nil, err
		}
		parts = append(parts, mapped)
	}
	return parts, nil
}
