package collection

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Name: "[]", Sig: "collection[index]", Traits: declare.Strict,
		Doc:      "Returns the element of an array at an index from 0, or the value of a map for a key.",
		Examples: "array(10, 20)[1] => 20\nmap('a', 1)['b'] => NULL", Resolve: resolveSubscript,
		Compile: func(call *builtin.Call) (kernel.Func, error) { return subscript(call, kernel.Raise(call.ANSI)), nil },
	}, declare.Function{
		Sig: "get(array ARRAY, index INT) the element", Traits: declare.Safe,
		Doc: "Returns the element at an index from 0, or NULL if there is none.", Examples: "get(array(1), 5) => NULL",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			return params[0].Element(), declare.Typed(call, 1)
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) { return subscript(call, false), nil },
	},
		elementAt("element_at", "", "element_at(array(10, 20), -1) => 20", true),
		elementAt("try_element_at", " A position beyond the array gives NULL.", "try_element_at(array(10), 2) => NULL", false),
		declare.Function{
			Sig: "size(collection ARRAY|MAP) INT", Aliases: "cardinality", Traits: declare.Total,
			Doc: "Returns the number of elements or entries. Outside ANSI mode, NULL gives -1.", Examples: "size(array(1, 2)) => 2",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				if call.ANSI {
					return sizes, nil
				}
				return kernel.Rows(func(args []*vector.Vector, row int) (int32, error) {
					if args[0].IsNull(row) {
						return -1, nil
					}
					return int32(size(args[0], row)), nil
				}), nil
			},
		}, declare.Function{
			Sig: "array_size(array ARRAY) INT", Traits: declare.Safe,
			Doc: "Returns the number of elements.", Examples: "array_size(array()) => 0", Kernel: sizes,
		}, declare.Function{
			Sig: "array_contains(array ANY, value ANY) BOOLEAN", Traits: declare.Safe,
			Doc:      "Tells whether an element equals the value. If none does but one is NULL, the result is NULL.",
			Examples: "array_contains(array(1, 2), 2) => true", Result: searching(types.Boolean),
			Kernel: kernel.Strict(func(args []*vector.Vector, row int) (bool, error) {
				found := find(args[0], args[1], row) != absent
				return found, kernel.NullUnless(found || !holdsNull(args[0], row))
			}),
		}, declare.Function{
			Sig: "array_position(array ANY, value ANY) BIGINT", Traits: declare.Safe,
			Doc:      "Returns the position, from 1, of the first element that equals the value, or 0.",
			Examples: "array_position(array('a', 'b'), 'b') => 2", Result: searching(types.BigInt),
			Kernel: kernel.Strict(func(args []*vector.Vector, row int) (int64, error) {
				from, _ := kernel.Range(args[0], row)
				return int64(max(find(args[0], args[1], row)-from+1, 0)), nil
			}),
		},
		extreme("array_min", "least", "array_min(array(2, NULL, 1)) => 1", -1),
		extreme("array_max", "greatest", "array_max(array(2, NULL, 1)) => 2", 1),
	)
}

var sizes = kernel.Pure1(func(span vector.Span) int32 { return span.Len })

func resolveSubscript(call *builtin.Call) ([]types.Type, types.Type, error) {
	if len(call.Args) != 2 {
		return nil, types.Null, declare.WrongCount(call)
	}
	collection, index := call.Args[0].Type, call.Args[1].Type
	switch kind := collection.Kind(); {
	case kind != types.KindArray && kind != types.KindMap:
		return nil, types.Null, types.ErrorClass("INVALID_EXTRACT_BASE_FIELD_TYPE").Errorf(
			"a value of the type %s has no parts; only an array, map or struct has", collection)
	case kind == types.KindMap && !coerce.Orderable(collection.Key()):
		return nil, types.Null, declare.Unordered(call, collection.Key())
	case kind == types.KindMap && declare.Rules(call).Implicit(index, collection.Key()):
		index = collection.Key()
	case kind == types.KindMap:
		return nil, types.Null, declare.WrongType(call, 1, collection.Key().String())
	case index == types.Null:
		index = types.Int
	case !index.IsInteger():
		return nil, types.Null, declare.WrongType(call, 1, "INTEGRAL")
	}
	return []types.Type{collection, index}, collection.Element(), nil
}

func valueForKey(args []*vector.Vector, row int) (int, error) {
	return find(args[0], args[1], row), nil
}

func subscript(call *builtin.Call, raise kernel.Raise) kernel.Func {
	if call.Args[0].Type.Kind() == types.KindMap {
		return pickOne(valueForKey)
	}
	constant, isConstant := declare.Integer(call, 1)
	return pickOne(func(args []*vector.Vector, row int) (int, error) {
		from, to := kernel.Range(args[0], row)
		index := int(int32(constant))
		if !isConstant {
			index = int(int32(args[1].Integer(row)))
		}
		if index < 0 || index >= to-from {
			return 0, raise.Errorf("INVALID_ARRAY_INDEX",
				"an array of %d elements has no index %d; get gives NULL instead", to-from, index)
		}
		return from + index, nil
	})
}

func elementAt(name, more, examples string, raises bool) declare.Function {
	return declare.Function{
		Sig:      name + "(array ARRAY, position INT) the element\n" + name + "(map MAP, key ANY) the value",
		Doc:      "Returns an element, counted from 1 or back from -1, or the value for a key." + more,
		Examples: examples, Traits: declare.Strict,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if params[0].Kind() == types.KindMap {
				return uniteKey(call, params)
			} else if given := call.Args[1].Type; given != types.Null && (!given.IsInteger() || given == types.BigInt) {
				return types.Null, declare.WrongType(call, 1, "INT")
			}
			return params[0].Element(), declare.Typed(call, 1)
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Args[0].Type.Kind() == types.KindMap {
				return pickOne(valueForKey), nil
			}
			return pickOne(func(args []*vector.Vector, row int) (int, error) {
				from, to := kernel.Range(args[0], row)
				switch position := int(args[1].Integer(row)); {
				case max(position, -position) > to-from:
					return 0, kernel.Raise(call.ANSI && raises).Errorf("INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
						"an array of %d elements has no position %d; try_element_at gives NULL instead", to-from, position)
				case position > 0:
					return from + position - 1, nil
				case position < 0:
					return to + position, nil
				}
				return 0, kernel.IndexOfZero()
			}), nil
		},
	}
}

// uniteKey gives a map's keys, and the key that follows it, one type. It returns that of the values.
func uniteKey(call *builtin.Call, params []types.Type) (types.Type, error) {
	key, ok := declare.Rules(call).WiderWithoutStrings(params[0].Key(), params[1])
	if !ok || call.Args[0].Type == types.Null {
		return key, declare.Mismatch(call, "MAP_FUNCTION_DIFF_TYPES", "%s has no keys of the type %s", params[0], params[1])
	}
	params[0], params[1] = types.Map(key, params[0].Element()), key
	return params[0].Element(), ordered(call, key)
}

// uniteElement gives the elements of the first argument, and the last argument, one type by a rule.
func uniteElement(call *builtin.Call, params []types.Type, unite func(a, b types.Type) (types.Type, bool)) (types.Type, error) {
	last, ok := len(params)-1, false
	var element types.Type
	if call.Args[0].Type.Kind() == types.KindArray {
		element, ok = unite(params[0].Element(), params[last])
	}
	if !ok {
		return element, declare.Mismatch(call, "ARRAY_FUNCTION_DIFF_TYPES",
			"%s is not an array of the type of the other argument, %s", params[0], params[last])
	}
	params[0], params[last] = types.Array(element), element
	return params[0], nil
}

// searching checks a call that looks for its second argument among the elements of its first.
func searching(result types.Type) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, params []types.Type) (types.Type, error) {
		if slices.Contains(params, types.Null) {
			return result, declare.Mismatch(call, "NULL_TYPE", "a NULL argument must be cast to a type")
		} else if params[0].Kind() != types.KindArray {
			return result, declare.WrongType(call, 0, "ARRAY")
		}
		array, err := uniteElement(call, params, declare.Rules(call).WiderWithoutStrings)
		return result, cmp.Or(err, ordered(call, array))
	}
}

func ordered(call *builtin.Call, t types.Type) error {
	if !coerce.Orderable(t) {
		return declare.Unordered(call, t)
	}
	return nil
}

func extreme(name, which, examples string, sign int) declare.Function {
	return declare.Function{
		Sig: name + "(array ARRAY) the element", Traits: declare.Safe, Examples: examples,
		Doc: "Returns the " + which + " element that is not NULL.",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			return params[0].Element(), ordered(call, params[0])
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			general := pickOne(func(args []*vector.Vector, row int) (int, error) {
				best, elements := absent, args[0].Children[0]
				for at, to := kernel.Range(args[0], row); at < to; at++ {
					if !elements.IsNull(at) && (best == absent || sign*vector.Compare(elements, at, elements, best) > 0) {
						best = at
					}
				}
				return best, nil
			})
			//exhaustive:ignore these are fast paths
			switch vector.LayoutOf(call.Result) {
			case vector.Int32:
				return extremeInteger[int32](sign, general), nil
			case vector.Int64:
				return extremeInteger[int64](sign, general), nil
			}
			return general, nil
		},
	}
}

// extremeInteger leaves to general any batch whose elements may be NULL.
func extremeInteger[T int32 | int64](sign int, general kernel.Func) kernel.Func {
	flip := T(sign >> 1) // the least value has the greatest complement
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if args[0].Children[0].Nulls != nil || args[0].Encoding == vector.Constant {
			return general(args, n, out)
		}
		kernel.Begin(args, n, out)
		values, results := vector.Values[T](args[0].Children[0]), vector.Values[T](out)
		for row, span := range vector.Values[vector.Span](args[0]) {
			if span.Len == 0 {
				out.SetNull(row)
				continue
			}
			best := values[span.Offset] ^ flip
			for _, value := range values[span.Offset+1 : span.Offset+span.Len] {
				best = max(best, value^flip)
			}
			results[row] = best ^ flip
		}
		return nil
	}
}
