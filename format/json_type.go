package format

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/flint/flint/types"
)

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
	Name     string       `json:"name"`
	Type     JSONType     `json:"type"`
	Nullable bool         `json:"nullable"`
	Metadata jsonMetadata `json:"metadata"`
}

type jsonMetadata struct {
	Collations fieldCollations `json:"__COLLATIONS,omitempty"`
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
		types.Double, types.String, types.Binary, types.Date, types.Timestamp, types.TimestampNTZ, types.CalendarInterval,
		types.Variant}
	for first := types.Year; first <= types.Second; first++ {
		for last := first; last <= types.Second && (first <= types.Month) == (last <= types.Month); last++ {
			all = append(all, types.Interval(first, last))
		}
	}
	for precision := range types.MaxTimePrecision + 1 {
		all = append(all, types.Time(precision))
	}
	byName := map[string]types.Type{}
	for _, t := range all {
		byName[jsonName(t)] = t
	}
	return byName
}()

// MarshalJSON writes a name, or an object for a nested type.
func (t JSONType) MarshalJSON() ([]byte, error) {
	if err := checkCollations(t.Type); err != nil {
		return nil, err
	}
	//exhaustive:ignore any other type is written as its name
	switch t.Kind() {
	case types.KindArray:
		return json.Marshal(jsonNested{Type: "array", Element: &JSONType{t.Element()}, ContainsNull: true})
	case types.KindMap:
		return json.Marshal(jsonNested{Type: "map", Key: &JSONType{t.Key()}, Value: &JSONType{t.Element()},
			ValueContainsNull: true})
	case types.KindStruct:
		fields := []jsonField{}
		for _, field := range t.Fields() {
			fields = append(fields, jsonFieldOf(field))
		}
		return json.Marshal(jsonNested{Type: "struct", Fields: fields})
	}
	return json.Marshal(jsonName(t.Type))
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (t *JSONType) UnmarshalJSON(data []byte) error {
	if name, isName := strings.CutPrefix(string(data), `"`); isName {
		named, known := typeNamed(strings.TrimSuffix(name, `"`))
		if !known {
			return fmt.Errorf("the type %s is unknown", data)
		}
		t.Type = named
		return nil
	}
	var nested jsonNested
	if err := json.Unmarshal(data, &nested); err != nil {
		return err
	}
	switch {
	case nested.Type == "array" && nested.Element != nil:
		t.Type = types.Array(nested.Element.Type)
	case nested.Type == "map" && nested.Key != nil && nested.Value != nil:
		t.Type = types.Map(nested.Key.Type, nested.Value.Type)
	case nested.Type == "struct":
		var fields types.Schema
		for _, field := range nested.Fields {
			read, err := field.sqlField()
			if err != nil {
				return err
			}
			fields = append(fields, read)
		}
		t.Type = types.Struct(fields...)
	default:
		return fmt.Errorf("the type %s is unknown", data)
	}
	return nil
}

// typeNamed returns the type, which is not nested, that has a name in JSON.
func typeNamed(name string) (types.Type, bool) {
	if name, ok := strings.CutPrefix(name, "string collate "); ok {
		t, err := types.Collated(name)
		return t, err == nil
	}
	var precision, scale int
	_, err := fmt.Sscanf(name, "decimal(%d,%d)", &precision, &scale)
	if err == nil && precision >= 1 && precision <= types.MaxPrecision && scale >= 0 && scale <= precision {
		return types.Decimal(precision, scale), true
	}
	t, known := typesByJSONName[name]
	return t, known
}
