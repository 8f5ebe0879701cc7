package document

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

var variantItem = types.Struct(
	types.Field{Name: "pos", Type: types.Int}, types.Field{Name: "key", Type: types.String},
	types.Field{Name: "value", Type: types.Variant})

func init() {
	declare.Register(declare.Function{
		Sig: "parse_json(json STRING) VARIANT", Traits: declare.Strict, Doc: "Reads JSON as a variant.",
		Examples: `parse_json('{"b": 1.50, "a": [true]}') => {"a":[true],"b":1.5}`,
		Result:   onlyStrings(types.Variant), Compile: parsing(true),
	}, declare.Function{
		Sig: "try_parse_json(json STRING) VARIANT", Traits: declare.Safe,
		Doc: "Is parse_json, but gives NULL for a text that is not valid.", Examples: `try_parse_json('{"a"') => NULL`,
		Result: onlyStrings(types.Variant), Compile: parsing(false),
	}, declare.Function{
		Sig: "variant_get(v VARIANT, path STRING[, type ANY]) a variant, or the type that is named", Traits: declare.Strict,
		Doc: "Returns what a path such as $.a[0]['b c'] picks, cast to the type, or NULL if it picks nothing. " +
			"`v:a[0]::int` is short for `variant_get(v, '$.a[0]', 'int')`.",
		Examples: `variant_get(parse_json('{"a": ["7"]}'), '$.a[0]', 'int') => 7`,
		Result:   pickedType, Compile: picking(false),
	}, declare.Function{
		Sig:    "try_variant_get(v VARIANT, path STRING[, type ANY]) a variant, or the type that is named",
		Traits: declare.Strict, Doc: "Is variant_get, but gives NULL for each value that cannot be cast.",
		Examples: `try_variant_get(parse_json('[1, "x"]'), '$', 'array<int>') => [1, null]`,
		Result:   pickedType, Compile: picking(true),
	}, declare.Function{
		Sig: "is_variant_null(v VARIANT) BOOLEAN", Traits: declare.Total,
		Doc:      "Tells whether a variant holds JSON's null. It is false for NULL.",
		Examples: "is_variant_null(parse_json('null')) => true",
		Result:   onlyVariants(types.Boolean),
		Kernel: kernel.Rows(func(args []*vector.Vector, row int) (bool, error) {
			return !args[0].IsNull(row) && variant.IsNull(args[0].Bytes(row)), nil
		}),
	}, declare.Function{
		Sig: "to_variant_object(x ANY) VARIANT", Traits: declare.Strict,
		Doc:      "Makes a variant of a struct, an array or a map. Structs, and maps with strings for keys, become objects.",
		Examples: `to_variant_object(named_struct('b', 1, 'a', map('k', 'v'))) => {"a":{"k":"v"},"b":1}`,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if !params[0].IsNested() || !cast.VariantConverts(params[0], true) {
				return types.Null, declare.Mismatch(call, "CAST_WITHOUT_SUGGESTION",
					"cannot make an object or array of %s", params[0])
			}
			return types.Variant, nil
		},
		Compile: func(*builtin.Call) (kernel.Func, error) { return cast.ToVariant(), nil },
	}, declare.Function{
		Sig: "variant_explode(v VARIANT) rows", Kind: builtin.Generator,
		Doc:      "Gives a row (pos, key, value) for each field of an object or element of an array.",
		Examples: `SELECT * FROM variant_explode(parse_json('{"a": 7}')) => 0, a, 7`,
		Result:   onlyVariants(types.Array(variantItem)), Compile: exploding(false),
	}, declare.Function{
		Sig: "variant_explode_outer(v VARIANT) rows", Kind: builtin.Generator,
		Doc:      "Is variant_explode, but gives one row of NULLs where that gives none.",
		Examples: `SELECT * FROM variant_explode_outer(parse_json('[]')) => NULL, NULL, NULL`,
		Result:   onlyVariants(types.Array(variantItem)), Compile: exploding(true),
	})
}

func onlyVariants(result types.Type) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, _ []types.Type) (types.Type, error) {
		return result, declare.Uncast(call, 0, types.Variant.Equal, "VARIANT")
	}
}

func parsing(raise kernel.Raise) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		parser := json.NewVariantParser(conf.VariantDuplicateKeys.Get(call.Settings))
		return kernel.Text1(func(dst, data []byte) ([]byte, error) {
			dst, err := parser.Append(dst, data)
			return dst, raise.Filter(err)
		}), nil
	}
}

func pickedType(call *builtin.Call, params []types.Type) (types.Type, error) {
	if err := declare.Uncast(call, 0, types.Variant.Equal, "VARIANT"); err != nil || len(params) == 2 {
		return types.Variant, err
	}
	written, ok := declare.Text(call, 2)
	if !ok || params[2] != types.String {
		return types.Null, types.ErrorClass("INVALID_SCHEMA.NON_STRING_LITERAL").Errorf("the type must be a constant string")
	}
	t, err := call.ParseType(written)
	if err != nil {
		return t, err
	}
	return t, cast.Check(true, types.Variant, t, cast.Default)
}

func parsePath(text string) (variant.Path, error) {
	path, ok := variant.ParsePath(text)
	if !ok {
		return nil, types.ErrorClass("INVALID_VARIANT_GET_PATH").Errorf(
			"%.60q is not a path, which is a $ and then any of .name, ['name'] and [0]", text)
	}
	return path, nil
}

func picking(isTry bool) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		p := &picker{reader: cast.NewVariantReader(call.Env, isTry), pathOf: kernel.Cached(parsePath)}
		return p.pick, nil
	}
}

// picker is the kernel of variant_get.
type picker struct {
	reader *cast.VariantReader
	pathOf func(text []byte) (variant.Path, error)
}

func (p *picker) pick(args []*vector.Vector, n int, out *vector.Vector) (err error) {
	kernel.Begin(args, n, out)
	variants, nulls := kernel.TextsOf(args[0]), out.Nulls
	var path variant.Path
	var picked variant.Value
	hasPath := false
	for row := range n {
		if nulls != nil && nulls[row] {
			continue
		}
		if !hasPath {
			if path, err = p.pathOf(args[1].Bytes(row)); err != nil {
				return err
			}
			hasPath = args[1].Encoding == vector.Constant
		}
		found, err := path.Follow(variants.At(row), &picked)
		if found {
			err = p.reader.Set(out, row, picked)
		} else {
			out.SetNull(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func exploding(isOuter bool) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		reader := cast.NewVariantReader(call.Env, false)
		return kernel.CollectionRows(func(args []*vector.Vector, row int, out *vector.Vector) (err error) {
			rows := out.Children[0]
			positions, keys, values := rows.Children[0], rows.Children[1], rows.Children[2]
			var items variant.Items
			v := variant.NullValue
			if !args[0].IsNull(row) {
				if v, err = variant.Of(args[0].Bytes(row)); err != nil {
					return err
				}
			}
			if v.Kind() == variant.Object || v.Kind() == variant.Array {
				items = v.Items()
			}
			if items.Len == 0 && isOuter {
				at := rows.Grow(1)
				for _, column := range rows.Children {
					column.SetNull(at)
				}
			}
			first := rows.Grow(items.Len)
			for i := range items.Len {
				vector.Values[int32](positions)[first+i] = int32(i)
				if v.Kind() == variant.Object {
					keys.SetBytes(first+i, items.Name(i))
				} else {
					keys.SetNull(first + i)
				}
				if err := reader.Set(values, first+i, items.At(i)); err != nil {
					return err
				}
			}
			return nil
		}), nil
	}
}
