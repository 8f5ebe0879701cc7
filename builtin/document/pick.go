package document

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "get_json_object(json STRING, path STRING) STRING", Traits: declare.Safe,
		Doc:      "Returns what a path such as $.a[0]['b c'][*] picks, or NULL.",
		Examples: `get_json_object('{"a": [{"b": "x"}]}', '$.a[0].b') => x`,
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if path, ok := constantPath(call, 1); ok {
				picker := json.NewPicker(path)
				return kernel.Text1(func(dst, data []byte) ([]byte, error) {
					picker.Read(data)
					dst, found := picker.Append(dst, 0)
					return dst, kernel.NullUnless(found)
				}), nil
			}
			compile := kernel.Cached(func(text string) (json.Path, error) {
				path, ok := json.CompilePath(text)
				return path, kernel.NullUnless(ok)
			})
			return kernel.Text2(func(dst, data, text []byte) ([]byte, error) {
				path, err := compile(text)
				if err != nil {
					return nil, err
				}
				dst, found := path.Append(dst, data)
				return dst, kernel.NullUnless(found)
			}), nil
		},
	}, declare.Function{
		Sig: "$get_json_objects(json STRING, paths STRING...) STRUCT", Traits: declare.Total | declare.Hidden,
		Doc: "Gives get_json_object of each of some constant paths, in one pass.",
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			return numberedStrings(len(params) - 1), nil
		},
		Compile: pickingSeveral,
	}, declare.Function{
		Sig: "json_array_length(json STRING) INT", Traits: declare.Safe, Doc: "Counts the items of an array, or gives NULL.",
		Examples: "json_array_length('[1, [2, 3]]') => 2", Result: onlyStrings(types.Int),
		Kernel: kernel.Strict1(func(data []byte) (int32, error) {
			count, ok := json.ArrayLength(data)
			return int32(count), kernel.NullUnless(ok)
		}),
	}, declare.Function{
		Sig: "json_object_keys(json STRING) ARRAY<STRING>", Traits: declare.Safe, Doc: "Returns the names in an object, or NULL.",
		Examples: `json_object_keys('{"a": 1, "b": {"c": 2}}') => [a, b]`, Result: onlyStrings(types.Array(types.String)),
		Kernel: kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
			return kernel.NullUnless(json.EachMember(args[0].Bytes(row), func(name, _ []byte) { out.Children[0].AppendBytes(name) }))
		}),
	}, declare.Function{
		Sig: "json_tuple(json ANY, name ANY, names ANY...) rows", Kind: builtin.Generator, Traits: declare.Total,
		Doc:      "Gives one row, with the members of an object that have these names as strings (c0, c1, ...).",
		Examples: `json_tuple('{"a": 1, "b": "x"}', 'b', 'c') => x, NULL`,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if slices.ContainsFunc(params, func(t types.Type) bool { return t != types.String }) {
				return types.Null, declare.Mismatch(call, "NON_STRING_TYPE", "all arguments must be strings")
			}
			return types.Array(numberedStrings(len(params) - 1)), nil
		},
		Kernel: kernel.CollectionRows(tuple),
	})
}

func onlyStrings(result types.Type) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, _ []types.Type) (types.Type, error) {
		return result, declare.Uncast(call, 0, types.String.Equal, "STRING")
	}
}

func tuple(args []*vector.Vector, row int, out *vector.Vector) error {
	at := out.Children[0].Grow(1)
	columns := out.Children[0].Children
	setAllNull := func() {
		for _, column := range columns {
			column.SetNull(at)
		}
	}
	setAllNull()
	if !args[0].IsNull(row) && !json.EachMember(args[0].Bytes(row), func(name, value []byte) {
		for i, wanted := range args[1:] {
			if value != nil && !wanted.IsNull(row) && bytes.Equal(wanted.Bytes(row), name) {
				columns[i].SetBytes(at, value)
				columns[i].Nulls[at] = false
			}
		}
	}) {
		setAllNull()
	}
	return nil
}

func constantPath(call *builtin.Call, position int) (json.Path, bool) {
	text, _ := declare.Text(call, position)
	return json.CompilePath(text)
}

// numberedStrings returns a struct of strings that are called c0, c1 and so on.
func numberedStrings(count int) types.Type {
	fields := make([]types.Field, count)
	for i := range fields {
		fields[i] = types.Field{Name: "c" + strconv.Itoa(i), Type: types.String}
	}
	return types.Struct(fields...)
}

func pickingSeveral(call *builtin.Call) (kernel.Func, error) {
	paths, isValid := make([]json.Path, len(call.Args)-1), make([]bool, len(call.Args)-1)
	for i := range paths {
		paths[i], isValid[i] = constantPath(call, i+1)
	}
	picker, writers := json.NewPicker(paths...), make([]*kernel.TextWriter, len(paths))
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args[:1], n, out)
		for i, field := range out.Children {
			writers[i] = kernel.NewTextWriter(field)
		}
		texts := kernel.TextsOf(args[0])
		for row := range n {
			if out.Nulls != nil && out.Nulls[row] {
				continue
			}
			picker.Read(texts.At(row))
			for i, w := range writers {
				if text, found := picker.Append(w.Room(), i); found && isValid[i] {
					w.Set(row, text)
				} else {
					out.Children[i].SetNull(row)
				}
			}
		}
		for _, w := range writers {
			w.Close()
		}
		return nil
	}, nil
}
