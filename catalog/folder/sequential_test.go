package folder

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/flint/flint/format"
	_ "github.com/flint/flint/format/avro"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// avroFile returns one record, whose field v has a type and the bytes that the specification gives its value.
func avroFile(t *testing.T, fieldType, datum string) []byte {
	var out bytes.Buffer
	var marker [16]byte
	schema := avro.MustParse(`{"type": "record", "name": "r", "fields": [{"name": "v", "type": ` + fieldType + `}]}`)
	w, err := ocf.NewWriter(&out, schema, ocf.WithSyncMarker(marker))
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return slices.Concat(out.Bytes(), []byte{2, byte(2 * len(datum))}, []byte(datum), marker[:])
}

func TestAvroTypes(t *testing.T) {
	for _, c := range []struct{ fieldType, datum, wantType, want string }{
		{`{"type": "enum", "name": "e", "symbols": ["a", "b"]}`, "\x02", "string", "b"},
		{`{"type": "fixed", "name": "f", "size": 2}`, "hi", "binary", "hi"},
		{`{"type": "fixed", "name": "f", "size": 2, "logicalType": "decimal", "precision": 4, "scale": 2}`,
			"\xff\x9c", "decimal(4,2)", "-1.00"},
		{`["null", "int", "long"]`, "\x02\x05", "bigint", "-3"},
		{`["double", "float"]`, "\x02\x00\x00\xc0\x3f", "double", "1.5"},
		{`{"type": "int", "logicalType": "date"}`, "\x01", "date", "1969-12-31"},
		{`{"type": "long", "logicalType": "local-timestamp-millis"}`, "\x01", "timestamp_ntz", "1969-12-31 23:59:59.999"},
		{`{"type": "int", "logicalType": "time-millis"}`, "\x02", "time(6)", "00:00:00.001"},
		{`{"type": "long", "logicalType": "unheard-of"}`, "\x02", "bigint", "1"},
		{`{"type": "record", "name": "p", "fields": [{"name": "a", "type": {"type": "fixed", "name": "f", "size": 1}},
			{"name": "b", "type": "f"}]}`, "xy", "struct<a:binary,b:binary>", "{x, y}"},
	} {
		paths := save(t, "t.avro", avroFile(t, c.fieldType, c.datum))
		schema, rows, err := read(t, Request{Paths: paths, Settings: settings(t)})
		if err != nil || schema[0].Type.String() != c.wantType || !slices.Equal(rows, []string{c.want}) {
			t.Errorf("%s: got %s, %q, %v", c.fieldType, schema, rows, err)
		}
	}
	for _, fieldType := range []string{`["int", "string"]`, `["null", "r"]`} {
		_, _, err := read(t, Request{Paths: save(t, "t.avro", avroFile(t, fieldType, "\x00")), Settings: settings(t)})
		if !errors.Is(err, format.ErrType) {
			t.Errorf("%s: got %v", fieldType, err)
		}
	}
}

// Avro and a stream of Arrow may end after any block, which for these files is only after the header or the rows.
func TestCutAndDamagedFiles(t *testing.T) {
	words := vector.New(types.String)
	words.AppendString("a word that is not short")
	words.AppendNulls(1)
	batch := &vector.Batch{Len: 2, Columns: []*vector.Vector{words}}
	for name, wantSound := range map[string]int{"t.arrow": 0, "t.arrows": 2, "t.avro": 1} {
		encoding, err := format.NewFileEncoding(name, "", types.Schema{{Name: "w", Type: types.String}}, nil, settings(t))
		if err != nil {
			t.Fatal(err)
		}
		data := encode(t, encoding, batch)
		sound := 0
		for at := range data {
			if _, _, err := read(t, Request{Paths: save(t, name, data[:at]), Settings: settings(t)}); err == nil {
				sound++
			}
			// These formats have no checksum over all their bytes, so what is asked is a named error, if any.
			damaged := slices.Clone(data)
			damaged[at] ^= 0x41
			_, _, err := read(t, Request{Paths: save(t, name, damaged), Settings: settings(t)})
			if _, isNamed := errors.AsType[*types.Error](err); err != nil && !isNamed {
				t.Errorf("%s, damaged at %d: got %v", name, at, err)
			}
		}
		if sound != wantSound {
			t.Errorf("%s could be cut at %d places, want %d", name, sound, wantSound)
		}
	}
}
