package collection

import (
	"cmp"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "map(keysAndValues ANY...) MAP", Doc: "Returns a map of the arguments: a key, its value, a key, and so on.",
		Examples: "map('a', 1, 'b', 2) => {a -> 1, b -> 2}", Result: resolveMap,
		Compile: buildingMaps(func(args []*vector.Vector, n int, out *vector.Vector) error {
			evenSpans(out, n, len(args)/2)
			for i, child := range out.Children {
				interleave(child, every(args, i, 2), n)
			}
			return nil
		}),
	}, declare.Function{
		Sig: "map_from_arrays(keys ARRAY, values ARRAY) MAP", Traits: declare.Strict,
		Doc: "Returns a map of two arrays of one length.", Examples: "map_from_arrays(array('a'), array(1)) => {a -> 1}",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			return mapType(call, params[0].Element(), params[1].Element())
		},
		Compile: buildingMaps(kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
			if keys, values := size(args[0], row), size(args[1], row); keys != values {
				return kernel.InvalidParameter.Errorf("map_from_arrays has %d keys but %d values", keys, values)
			}
			for i, arg := range args {
				from, to := kernel.Range(arg, row)
				out.Children[i].AppendRange(arg.Children[0], from, to)
			}
			return nil
		})),
	}, declare.Function{
		Sig: "map_from_entries(entries ARRAY) MAP", Traits: declare.Strict,
		Doc: "Returns a map of structs that hold a key and a value.", Examples: "map_from_entries(array(('a', 1))) => {a -> 1}",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			entry := params[0].Element()
			if entry.Kind() != types.KindStruct || len(entry.Fields()) != 2 {
				return entry, declare.WrongType(call, 0, "an array of structs of two fields")
			}
			return mapType(call, entry.Fields()[0].Type, entry.Fields()[1].Type)
		},
		Compile: buildingMaps(kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
			from, to := kernel.Range(args[0], row)
			for i, field := range args[0].Children[0].Children {
				out.Children[i].AppendRange(field, from, to)
			}
			return kernel.NullUnless(!holdsNull(args[0], row))
		})),
	}, declare.Function{
		Sig: "map_concat(maps MAP...) MAP", Traits: declare.Strict,
		Doc: "Joins maps, which by default must not share a key.", Examples: "map_concat(map(1, 'a'), map(2, 'b')) => {1 -> a, 2 -> b}",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if len(params) == 0 {
				return types.Map(types.String, types.String), nil
			}
			t, err := declare.Unite(call, params)
			return t, cmp.Or(declare.Typed(call, len(params)), err)
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			return CheckingKeys(call, concatenating(call.Result)), nil
		},
	}, declare.Function{
		Sig: "map_entries(map MAP) ARRAY<STRUCT>", Traits: declare.Safe,
		Doc: "Returns the entries as structs of key and value.", Examples: "map_entries(map('a', 1)) => [{a, 1}]",
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			return types.Array(types.Struct(params[0].Fields()...)), nil
		},
		Compile: asStructs,
	}, declare.Function{
		Sig: "map_contains_key(map MAP, key ANY) BOOLEAN", Traits: declare.Safe,
		Doc: "Tells whether a map has a key.", Examples: "map_contains_key(map('a', 1), 'a') => true",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if params[1] == types.Null {
				return types.Boolean, declare.Mismatch(call, "NULL_TYPE", "a NULL key must be cast to a type")
			}
			_, err := uniteKey(call, params)
			return types.Boolean, err
		},
		Kernel: kernel.Strict(func(args []*vector.Vector, row int) (bool, error) {
			return find(args[0], args[1], row) != absent, nil
		}),
	},
		mapSide("keys", "map_keys(map('a', 1)) => [a]", 0), mapSide("values", "map_values(map('a', 1)) => [1]", 1),
	)
}

// every returns the items from first on, a step apart.
func every[T any](items []T, first, step int) (chosen []T) {
	for i := first; i < len(items); i += step {
		chosen = append(chosen, items[i])
	}
	return chosen
}

func resolveMap(call *builtin.Call, params []types.Type) (types.Type, error) {
	if len(params)%2 != 0 {
		return types.Null, declare.WrongCount(call)
	}
	var sides [2]types.Type
	for i, side := range []string{"KEY", "VALUE"} {
		var ok bool
		if sides[i], ok = declare.Rules(call).Common(every(params, i, 2)...); !ok {
			return types.Null, declare.Mismatch(call, "CREATE_MAP_"+side+"_DIFF_TYPES",
				"the types %v have no common type", every(params, i, 2))
		}
	}
	for i := range params {
		params[i] = sides[i%2]
	}
	return mapType(call, sides[0], sides[1])
}

func mapType(call *builtin.Call, key, value types.Type) (types.Type, error) {
	if coerce.Holds(key, types.KindMap) || coerce.Holds(key, types.KindVariant) {
		return key, declare.Mismatch(call, "INVALID_MAP_KEY_TYPE", "a key cannot hold a map or a variant, as %s does", key)
	}
	return types.Map(key, value), nil
}

func mapSide(side, examples string, child int) declare.Function {
	return declare.Function{
		Sig: "map_" + side + "(map MAP) ARRAY", Traits: declare.Safe, Doc: "Returns the " + side + ".", Examples: examples,
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			return types.Array(params[0].Fields()[child].Type), nil
		},
		Kernel: func(args []*vector.Vector, _ int, out *vector.Vector) error {
			withChildren(out, args[0], args[0].Children[child])
			return nil
		},
	}
}

// asStructs compiles a function that gives, for each element or entry, a struct of it.
func asStructs(call *builtin.Call) (kernel.Func, error) {
	structs := vector.New(call.Result.Element())
	return func(args []*vector.Vector, _ int, out *vector.Vector) error {
		structs.Reset(args[0].Children[0].Len())
		structs.Children = args[0].Children
		withChildren(out, args[0], structs)
		return nil
	}, nil
}
