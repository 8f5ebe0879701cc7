package variant_test

import (
	"bytes"
	"encoding/hex"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint/format/json"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func encode(t testing.TB, text string) []byte {
	row, err := json.NewVariantParser(false).Append(nil, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return row
}

func decode(t testing.TB, row []byte) variant.Value {
	v, err := variant.Of(row)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func asJSON(v variant.Value) []byte { return cast.AppendJSON(nil, calendar.NewZone(time.UTC), v) }

func unhex(text string) []byte {
	data, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return data
}

// The bytes are worked out from the specification.
func TestEncoding(t *testing.T) {
	for _, c := range []struct{ text, metadata, value string }{
		{"null", "010000", "00"},
		{"-129", "010000", "10 7fff"},
		{"1.50", "010000", "20 02 96000000"},
		{`"hi"`, "010000", "09 6869"},
		{"[true,1]", "010000", "03 02 000103 04 0c01"},
		{`{"b":1,"a":false}`, "01 02 000102 6261", "02 02 0100 020003 0c01 08"},
	} {
		metadata, value := variant.Parts(encode(t, c.text))
		if !bytes.Equal(metadata, unhex(c.metadata)) || !bytes.Equal(value, unhex(c.value)) {
			t.Errorf("%s is %x and %x", c.text, metadata, value)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for what, c := range map[string]struct {
		metadata, value string
		want            types.ErrorClass
	}{
		"another version":            {"020000", "00", variant.ErrMalformed},
		"names past the end":         {"01010005 61", "00", variant.ErrMalformed},
		"no value":                   {"010000", "", variant.ErrMalformed},
		"a string that is cut short": {"010000", "40 ffffffff 61", variant.ErrMalformed},
		"a name that is not there":   {"010000", "02 01 00 0001 00", variant.ErrMalformed},
		"items that share bytes":     {"010000", "03 02 000001 00", variant.ErrMalformed},
		"a scale of 39":              {"010000", "20 27 01000000", variant.ErrMalformed},
		"an unknown type":            {"010000", "fc", variant.ErrUnknownType},
	} {
		if _, err := variant.Check(unhex(c.metadata), unhex(c.value)); !errors.Is(err, c.want) {
			t.Errorf("%s gives %v", what, err)
		}
	}
}

func TestAPartLeavesManyNamesBehind(t *testing.T) {
	var fields []string
	for i := range 1000 {
		fields = append(fields, fmt.Sprintf(`"k%d":{"x":%[1]d}`, i))
	}
	path, _ := variant.ParsePath("$.k777")
	var part variant.Value
	if found, err := path.Follow(encode(t, "{"+strings.Join(fields, ",")+"}"), &part); !found {
		t.Fatal("the part is missing:", err)
	}
	row, err := new(variant.Builder).AppendRow(nil, part)
	if err != nil || len(row) > 20 || string(asJSON(decode(t, row))) != `{"x":777}` {
		t.Errorf("got %x and %v", row, err)
	}
}

var samples = []string{
	`{"a": [1, 2.50, "x", null, {"b": 1e300}], "é": {"a": true}}`, "123456789012345678901234.5000",
	`"` + strings.Repeat("long ", 20) + `"`, "[[], {}, -70000, 9000000000]",
}

func followPaths(t *testing.T, metadata, value []byte, isSound bool) {
	rows := vector.New(types.Variant)
	rows.Reset(1)
	metadatas := vector.ConstantText(types.Binary, string(metadata))
	if variant.Join(rows, metadatas, vector.ConstantText(types.Binary, string(value))) != nil {
		return
	}
	for _, text := range []string{"$", "$.a[4].b", "$.é.a", "$[2]", "$.z"} {
		path, _ := variant.ParsePath(text)
		var part variant.Value
		found, err := path.Follow(rows.Bytes(0), &part)
		if isSound && err != nil || found && !stdjson.Valid(asJSON(part)) {
			t.Fatalf("%s gives %v, or what is not JSON", text, err)
		}
	}
}

// A path can be followed in any bytes, and whatever passes Check can be read in every way.
func FuzzDecode(f *testing.F) {
	for _, text := range samples {
		metadata, value := variant.Parts(encode(f, text))
		f.Add(metadata, value)
	}
	targets := []types.Type{
		types.Variant, types.String, types.Int, types.Decimal(20, 2), types.Timestamp, types.Date, types.Float,
		types.Array(types.Double), types.Map(types.String, types.Variant), types.Struct(types.Field{Name: "a"}),
	}
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		v, err := variant.Check(metadata, value)
		followPaths(t, metadata, value, err == nil)
		if err != nil {
			return
		}
		if text := asJSON(v); !stdjson.Valid(text) {
			t.Fatalf("%q is not JSON", text)
		}
		reader := cast.NewVariantReader(&kernel.Env{Zone: time.UTC}, true)
		for _, target := range targets {
			out := vector.New(target)
			out.Reset(1)
			if err := reader.Set(out, 0, v); err != nil && !errors.Is(err, variant.ErrDuplicateKey) {
				t.Fatalf("a cast to %s raises %v", target, err)
			}
		}
	})
}

// What is built passes Check, and gives JSON.
func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		row, err := json.NewVariantParser(true).Append(nil, text)
		if err != nil {
			return
		}
		v, err := variant.Check(variant.Parts(row))
		if err != nil {
			t.Fatal(err)
		}
		if !stdjson.Valid(asJSON(v)) {
			t.Fatalf("%q is not JSON", asJSON(v))
		}
	})
}

func FuzzPath(f *testing.F) {
	f.Add(`$.a[4]['b']["c"]`)
	row := encode(f, samples[0])
	f.Fuzz(func(t *testing.T, text string) {
		path, ok := variant.ParsePath(text)
		var part variant.Value
		if found, _ := path.Follow(row, &part); ok && found && !bytes.Contains(asJSON(decode(t, row)), asJSON(part)) {
			t.Fatalf("%s is no part of the value", asJSON(part))
		}
	})
}
