package encode

import (
	"reflect"
	"slices"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
)

// Variant is a value of the type VARIANT: the two parts of the binary encoding of Spark and Parquet. The zero Variant
// is JSON's null.
type Variant struct{ Metadata, Value []byte }

func (v Variant) checked() (variant.Value, error) {
	if len(v.Metadata) == 0 && len(v.Value) == 0 {
		return variant.NullValue, nil
	}
	return variant.Check(v.Metadata, v.Value)
}

// MarshalJSON returns the value as JSON, with timestamps in UTC, or an error if its bytes are damaged.
func (v Variant) MarshalJSON() ([]byte, error) {
	value, err := v.checked()
	if err != nil {
		return nil, err
	}
	return cast.AppendJSON(nil, calendar.NewZone(time.UTC), value), nil
}

// String returns what MarshalJSON does, or the text of its error.
func (v Variant) String() string {
	text, err := v.MarshalJSON()
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func variantAt(in *vector.Vector, row int) Variant {
	metadata, value := variant.Parts(in.Bytes(row))
	metadata, value = slices.Clone(metadata), slices.Clone(value)
	return Variant{Metadata: metadata, Value: value}
}

// variantReader gives a string or a slice of bytes, such as a json.RawMessage, the JSON.
func variantReader(to reflect.Type) reader {
	switch {
	case to == variantType:
		return eachRow(variantAt)
	case isBytes(to):
		return readJSON[[]byte]
	case to.Kind() == reflect.String:
		return readJSON[string]
	}
	return nil
}

func readJSON[G string | []byte](in *vector.Vector, rows []int32, targets pointers, offset uintptr) error {
	zone := calendar.NewZone(time.UTC)
	for i, row := range rows {
		v, err := variant.Of(in.Bytes(int(row)))
		if err != nil {
			return err
		}
		*at[G](targets[i], offset) = G(cast.AppendJSON(nil, zone, v))
	}
	return nil
}

var writeVariants = eachValue(func(out *vector.Vector, row int, v Variant) error {
	checked, err := v.checked()
	if err != nil {
		return err
	}
	metadata, value := checked.Parts()
	out.SetBytes(row, slices.Concat(metadata, value))
	return nil
})
