package avro

import (
	"bytes"
	"cmp"
	"compress/flate"
	"io"
	"math/big"
	"time"

	"github.com/google/uuid"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// encoding is its own encoder, as that has no state. All its files have one header, and so one marker between
// blocks, which lets a piece go in any of them.
type encoding struct {
	root        avro.SchemaNode
	schema      *avro.Schema
	compression string
	marker      [16]byte
	header      []byte
}

func newEncoding(columns types.Schema, o *format.Options, _ conf.Settings) (format.Encoding, error) {
	o.Refuse("avroSchema", "")
	e := &encoding{
		marker:      uuid.New(),
		compression: o.Choice("compression", "snappy", "snappy", "deflate", "zstandard", "uncompressed", "none"),
	}
	root, err := recordNode(columns, o.Text("recordName", "topLevelRecord"), o.Text("recordNamespace", ""))
	if err := cmp.Or(err, o.Err()); err != nil {
		return nil, err
	}
	e.root = root
	e.schema, err = root.Schema()
	if err != nil {
		return nil, types.ErrorClass("INVALID_COLUMN_NAME_AS_PATH").Errorf(
			"a name in Avro has only letters, digits and _; rename the column with AS: %w", err)
	}
	e.header, _, err = e.container(&vector.Batch{})
	return e, err
}

func (e *encoding) Extension() string { return ".avro" }

func (e *encoding) NewEncoder(*memory.Arena) format.Encoder { return e }

func (e *encoding) NewFile() format.Assembler { return &assembler{header: e.header} }

func (e *encoding) newCodec() (ocf.Codec, error) {
	switch e.compression {
	case "snappy":
		return ocf.SnappyCodec(), nil
	case "deflate":
		return ocf.DeflateCodec(flate.DefaultCompression), nil
	case "zstandard":
		return ocf.ZstdCodec(nil, nil)
	}
	return nil, nil
}

// container returns the two parts of a file that holds some rows.
func (e *encoding) container(rows *vector.Batch) (header, blocks []byte, _ error) {
	codec, err := e.newCodec()
	if err != nil {
		return nil, nil, err
	}
	var out bytes.Buffer
	w, err := ocf.NewWriter(&out, e.schema, ocf.WithCodec(codec), ocf.WithSyncMarker(e.marker))
	if err != nil {
		return nil, nil, err
	}
	for row := 0; row < rows.Len && err == nil; row++ {
		err = w.Encode(recordAt(&e.root, rows.Columns, row))
	}
	if err := cmp.Or(err, w.Close()); err != nil {
		return nil, nil, err
	}
	end := bytes.Index(out.Bytes(), e.marker[:]) + len(e.marker)
	return out.Bytes()[:end], out.Bytes()[end:], nil
}

type piece []byte

func (p piece) Bytes() []byte { return p }

func (e *encoding) Encode(rows *vector.Batch) (format.Piece, error) {
	_, blocks, err := e.container(rows)
	return piece(blocks), err
}

func recordAt(node *avro.SchemaNode, columns []*vector.Vector, row int) map[string]any {
	record := make(map[string]any, len(node.Fields))
	for i := range node.Fields {
		record[node.Fields[i].Name] = valueAt(&node.Fields[i].Type, columns[i], row)
	}
	return record
}

// valueAt returns a value as the library encodes it. A map or a record names its branch of the union, or else
// an only key such as "null" would be taken for that name.
func valueAt(union *avro.SchemaNode, v *vector.Vector, row int) any {
	if v.IsNull(row) {
		return nil
	}
	v, row = v.Locate(row)
	node := &union.Branches[0]
	//exhaustive:ignore the rest of what nullableNode allows are stored as integers
	switch v.Type.Kind() {
	case types.KindBoolean:
		return v.Bool(row)
	case types.KindFloat:
		return float32(v.Floating(row))
	case types.KindDouble:
		return v.Floating(row)
	case types.KindString:
		return string(v.Bytes(row))
	case types.KindBinary:
		return append([]byte{}, v.Bytes(row)...) // nil would be null
	case types.KindDecimal:
		value, _ := new(big.Rat).SetString(string(v.Unscaled(row).Append(nil, v.Type.Scale())))
		return value
	case types.KindTime:
		return time.Duration(v.Integer(row)) * time.Microsecond
	case types.KindStruct:
		return map[string]any{node.Namespace + "." + node.Name: recordAt(node, v.Children, row)}
	case types.KindArray:
		elements := []any{}
		for at, end := kernel.Range(v, row); at < end; at++ {
			elements = append(elements, valueAt(node.Items, v.Children[0], at))
		}
		return elements
	case types.KindMap:
		entries := map[string]any{}
		for at, end := kernel.Range(v, row); at < end; at++ {
			entries[string(v.Children[0].Bytes(at))] = valueAt(node.Values, v.Children[1], at)
		}
		return map[string]any{"map": entries}
	}
	return v.Integer(row)
}

// assembler has the header until it has written that.
type assembler struct{ header []byte }

func (a *assembler) Append(w io.Writer, p format.Piece) error {
	if err := a.Finish(w); err != nil {
		return err
	}
	_, err := w.Write(p.Bytes())
	return err
}

func (a *assembler) Finish(w io.Writer) error {
	_, err := w.Write(a.header)
	a.header = nil
	return err
}
