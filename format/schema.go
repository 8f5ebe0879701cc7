package format

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/flint/flint/types"
)

// Names returns the names of the columns.
func Names(schema types.Schema) []string {
	names := make([]string, len(schema))
	for i, field := range schema {
		names[i] = field.Name
	}
	return names
}

// JSONType is a type that is stored in the JSON form that Spark gives types.
type JSONType struct{ types.Type }

type jsonNested struct {
	Type              string      `json:"type"`
	Element           *JSONType   `json:"elementType,omitempty"`
	ContainsNull      bool        `json:"containsNull,omitempty"`
	Key               *JSONType   `json:"keyType,omitempty"`
	Value             *JSONType   `json:"valueType,omitempty"`
	ValueContainsNull bool        `json:"valueContainsNull,omitempty"`
	Fields            []jsonField `json:"fields,omitzero"`
}

type jsonField struct {
	Name     string   `json:"name"`
	Type     JSONType `json:"type"`
	Nullable bool     `json:"nullable"`
	Metadata struct{} `json:"metadata"`
}

var jsonNames = map[types.Type]string{
	types.TinyInt: "byte", types.SmallInt: "short", types.Int: "integer", types.BigInt: "long",
}

func jsonName(t types.Type) string {
	if name, ok := jsonNames[t]; ok {
		return name
	}
	return t.String()
}

var typesByJSONName = func() map[string]types.Type {
	all := []types.Type{types.Null, types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float,
		types.Double, types.String, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ, types.CalendarInterval}
	for first := types.Year; first <= types.Second; first++ {
		for last := first; last <= types.Second && (first <= types.Month) == (last <= types.Month); last++ {
			all = append(all, types.Interval(first, last))
		}
	}
	byName := map[string]types.Type{}
	for _, t := range all {
		byName[jsonName(t)] = t
	}
	return byName
}()

// MarshalJSON writes a name, or an object for a nested type.
func (t JSONType) MarshalJSON() ([]byte, error) {
	switch t.Kind() {
	case types.KindArray:
		return json.Marshal(jsonNested{Type: "array", Element: &JSONType{t.Element()}, ContainsNull: true})
	case types.KindMap:
		return json.Marshal(jsonNested{Type: "map", Key: &JSONType{t.Key()}, Value: &JSONType{t.Element()},
			ValueContainsNull: true})
	case types.KindStruct:
		fields := []jsonField{}
		for _, field := range t.Fields() {
			fields = append(fields, jsonField{Name: field.Name, Type: JSONType{field.Type}, Nullable: true})
		}
		return json.Marshal(jsonNested{Type: "struct", Fields: fields})
	}
	return json.Marshal(jsonName(t.Type))
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (t *JSONType) UnmarshalJSON(data []byte) error {
	if name, isName := strings.CutPrefix(string(data), `"`); isName {
		var precision, scale int
		var known bool
		if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale); err == nil &&
			precision >= 1 && precision <= types.MaxPrecision && scale >= 0 && scale <= precision {
			t.Type = types.Decimal(precision, scale)
		} else if t.Type, known = typesByJSONName[strings.TrimSuffix(name, `"`)]; !known {
			return fmt.Errorf("the type %s is unknown", data)
		}
		return nil
	}
	var nested jsonNested
	switch err := json.Unmarshal(data, &nested); {
	case err != nil:
		return err
	case nested.Type == "array" && nested.Element != nil:
		t.Type = types.Array(nested.Element.Type)
	case nested.Type == "map" && nested.Key != nil && nested.Value != nil:
		t.Type = types.Map(nested.Key.Type, nested.Value.Type)
	case nested.Type == "struct":
		var fields types.Schema
		for _, field := range nested.Fields {
			fields = append(fields, types.Field{Name: field.Name, Type: field.Type.Type})
		}
		t.Type = types.Struct(fields...)
	default:
		return fmt.Errorf("the type %s is unknown", data)
	}
	return nil
}

// ErrType is raised for a column whose type a format cannot hold.
const ErrType types.ErrorClass = "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"

// CheckNames returns an error if two columns have one name.
func CheckNames(names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[strings.ToLower(name)] {
			return types.ErrorClass("COLUMN_ALREADY_EXISTS").Errorf("there are two columns named %s", name)
		}
		seen[strings.ToLower(name)] = true
	}
	return nil
}

// MakeUnique adds its position to each name that an earlier one has, in any case. It returns the slice.
func MakeUnique(names []string) []string {
	taken := map[string]bool{}
	for i := range names {
		for taken[strings.ToLower(names[i])] {
			names[i] += "_" + strconv.Itoa(i)
		}
		taken[strings.ToLower(names[i])] = true
	}
	return names
}
