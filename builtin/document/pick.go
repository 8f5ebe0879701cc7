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
		Compile: func(*builtin.Call) (kernel.Func, error) {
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
			fields := make([]types.Field, len(params)-1)
			for i := range fields {
				fields[i] = types.Field{Name: "c" + strconv.Itoa(i), Type: types.String}
			}
			return types.Array(types.Struct(fields...)), nil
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
