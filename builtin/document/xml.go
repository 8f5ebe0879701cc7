package document

import (
	"cmp"
	"math"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/format/xml"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const xmlOptionsDoc = " The options are a map of Spark's, such as attributePrefix, valueTag, nullValue and dateFormat."

func init() {
	schemaOf := inferring("xml",
		`schema_of_xml('<p k="1"><a>x</a><a/></p>') => STRUCT<_k: BIGINT, a: ARRAY<STRING>>`, xml.CellType)
	schemaOf.Doc = "Returns the schema that from_xml needs for a sample." + xmlOptionsDoc
	double := xpathNumber("xpath_double", "DOUBLE", "3.5", func(n float64) float64 { return n })
	double.Aliases = "xpath_number"
	declare.Register(declare.Function{
		Sig: "from_xml(xml STRING, schema ANY[, options ANY]) the type that schema names", Traits: declare.Strict,
		Doc:      "Reads XML as a struct. What is malformed gives NULLs." + xmlOptionsDoc,
		Examples: `from_xml('<p k="1"><a>2</a><a>3</a></p>', '_k INT, a ARRAY<INT>') => {1, [2, 3]}`,
		Result:   resolveSchema(checkXML), Compile: reading(xml.NewCellReader),
	}, declare.Function{
		Sig: "to_xml(x STRUCT[, options ANY]) STRING", Traits: declare.Strict, Doc: "Writes x as XML." + xmlOptionsDoc,
		Examples: `to_xml(named_struct('_k', 1, '_VALUE', 'a')) => <ROW k="1">a</ROW>`,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if coerce.Holds(params[0], types.KindVariant) {
				return types.Null, types.UnsupportedFeature.Errorf("a VARIANT cannot be written as XML; cast it")
			}
			_, err := optionsOf(call, 1)
			return types.String, cmp.Or(err, checkNoTime(call, params[0]))
		},
		Compile: writingXML,
	}, declare.Function{
		Sig: "xpath(xml STRING, path CONSTANT STRING) ARRAY<STRING>", Traits: declare.Strict,
		Doc:      "Returns the texts and attributes that an XPath selects, with NULL for an element.",
		Examples: "xpath('<a><b>1</b><b>2</b></a>', 'a/b/text()') => [1, 2]", Compile: following("", listNodes),
	}, declare.Function{
		Sig: "xpath_string(xml STRING, path CONSTANT STRING) STRING", Traits: declare.Strict,
		Doc:      "Returns the text of the first node that an XPath selects, or the path's value.",
		Examples: "xpath_string('<a><b>1</b><b>2</b></a>', 'a/b') => 1",
		Compile:  following("string", evaluating(xml.Evaluate[string], func(text string) []byte { return []byte(text) })),
	}, declare.Function{
		Sig: "xpath_boolean(xml STRING, path CONSTANT STRING) BOOLEAN", Traits: declare.Strict,
		Doc: "Tells whether an XPath is true, or selects a node.", Examples: "xpath_boolean('<a><b/></a>', 'a/b') => true",
		Compile: following("boolean", evaluating(xml.Evaluate[bool], func(value bool) bool { return value })),
	},
		schemaOf, double,
		xpathNumber("xpath_float", "FLOAT", "3.5", func(n float64) float32 { return float32(n) }),
		xpathNumber("xpath_long", "BIGINT", "3", func(n float64) int64 { return clamped(n, math.MaxInt64) }),
		xpathNumber("xpath_int", "INT", "3", func(n float64) int32 { return int32(clamped(n, math.MaxInt32)) }),
		xpathNumber("xpath_short", "SMALLINT", "3", func(n float64) int16 { return int16(clamped(n, math.MaxInt32)) }))
}

func checkXML(call *builtin.Call, t types.Type) error {
	if t.Kind() != types.KindStruct {
		return declare.Mismatch(call, "INVALID_XML_SCHEMA", "the schema must be a struct, not %s", t)
	}
	return checkXMLParts(call, t)
}

func checkXMLParts(call *builtin.Call, t types.Type) error {
	if t.Kind() == types.KindMap && t.Key() != types.String {
		return declare.Mismatch(call, "INVALID_XML_MAP_KEY_TYPE", "the keys of %s must be strings", t)
	}
	for _, field := range t.Fields() {
		if field.Type == types.Variant || field.Type.Kind() == types.KindArray && t.Kind() != types.KindStruct {
			return types.UnsupportedFeature.Errorf("XML cannot be read as %s", t)
		}
		if err := checkXMLParts(call, field.Type); err != nil {
			return err
		}
	}
	return nil
}

func writingXML(call *builtin.Call) (kernel.Func, error) {
	o, err := optionsOf(call, 1)
	if err != nil {
		return nil, err
	}
	w := xml.NewWriter(o, call.Settings)
	return kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
		dst, err := w.Append(dst, args[0], row&args[0].Mask())
		if err != nil {
			return nil, err
		}
		return dst, kernel.CheckLength(int64(len(dst)))
	}), o.Err()
}

// following compiles the path of a call. An empty path gives NULL, as an empty document does.
func following(conversion string, newKernel func(*xml.Path) kernel.Func) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		text, _ := declare.Text(call, 1)
		if text == "" {
			return kernel.AllNull, nil
		}
		path, err := xml.CompilePath(text, conversion)
		return newKernel(path), err
	}
}

func evaluating[T bool | float64 | string, R kernel.Value](evaluate func(*xml.Path, []byte) (T, error),
	convert func(T) R) func(*xml.Path) kernel.Func {
	return func(path *xml.Path) kernel.Func {
		return kernel.Strict1(func(document []byte) (result R, _ error) {
			if len(document) == 0 {
				return result, kernel.ErrNull
			}
			value, err := evaluate(path, document)
			return convert(value), err
		})
	}
}

func listNodes(path *xml.Path) kernel.Func {
	return kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
		if len(args[0].Bytes(row)) == 0 {
			return kernel.ErrNull
		}
		return path.EachNode(args[0].Bytes(row), func(value string, hasValue bool) {
			if hasValue {
				out.Children[0].AppendString(value)
			} else {
				out.Children[0].AppendNulls(1)
			}
		})
	})
}

func xpathNumber[R kernel.Value](name, result, example string, convert func(float64) R) declare.Function {
	return declare.Function{
		Sig: name + "(xml STRING, path CONSTANT STRING) " + result, Traits: declare.Strict,
		Doc:      "Returns the value of an XPath as a number. What is no number gives NaN, or as an integer 0.",
		Examples: name + "('<a><b>1</b><b>2.5</b></a>', 'sum(a/b)') => " + example,
		Compile:  following("", evaluating(xml.Number, convert)),
	}
}

// clamped makes an integer as Java does: the nearest that the type has, toward zero, and 0 for NaN.
func clamped(n float64, largest int64) int64 {
	switch {
	case math.IsNaN(n):
		return 0
	case n >= float64(largest):
		return largest
	case n <= float64(-largest-1):
		return -largest - 1
	}
	return int64(n)
}
