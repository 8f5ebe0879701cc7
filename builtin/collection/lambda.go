package collection

import (
	"cmp"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "transform(array ARRAY, f LAMBDA) ARRAY", Doc: "Returns what f gives for each element, and its index from 0.",
		Examples: "transform(array(5, 6), (x, i) -> x * i) => [0, 6]", LambdaParams: entryParams(types.Int),
		Result:  func(_ *builtin.Call, params []types.Type) (types.Type, error) { return types.Array(params[1]), nil },
		Compile: replacing(0),
	}, declare.Function{
		Sig: "transform_keys(map MAP, f LAMBDA) MAP", Doc: "Replaces each key with what f gives for it and its value.",
		Examples: "transform_keys(map(1, 5), (k, v) -> k + v) => {6 -> 5}", LambdaParams: entryParams(),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			return mapType(call, params[1], params[0].Element())
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			replace, err := replacing(0)(call)
			return CheckingKeys(call, replace), err
		},
	}, declare.Function{
		Sig: "transform_values(map MAP, f LAMBDA) MAP", Doc: "Replaces each value with what f gives for its key and it.",
		Examples: "transform_values(map(1, 5), (k, v) -> k + v) => {1 -> 6}", LambdaParams: entryParams(),
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) {
			return types.Map(params[0].Key(), params[1]), nil
		},
		Compile: replacing(1),
	}, declare.Function{
		Sig: "filter(array ARRAY, condition LAMBDA) SAME", Doc: "Keeps the elements that, with their index from 0, meet a condition.",
		Examples: "filter(array(1, 2, 3), x -> x % 2 = 1) => [1, 3]", LambdaParams: entryParams(types.Int),
		Result: sameIfCondition, Compile: filtering,
	}, declare.Function{
		Sig: "map_filter(map MAP, condition LAMBDA) SAME", Doc: "Keeps the entries whose key and value meet a condition.",
		Examples: "map_filter(map(1, 0, 2, 5), (k, v) -> k < v) => {2 -> 5}", LambdaParams: entryParams(),
		Result: sameIfCondition, Compile: filtering,
	},
		quantifier("exists", "any element meets", "true", true), quantifier("forall", "all elements meet", "false", false),
		declare.Function{
			Sig:      "zip_with(left ARRAY, right ARRAY, f LAMBDA) ARRAY",
			Doc:      "Returns what f gives for each pair of elements. NULLs fill the shorter array.",
			Examples: "zip_with(array(1, 2), array(10), (x, y) -> x + y) => [11, null]",
			LambdaParams: func(call *builtin.Call, position int) ([]types.Type, error) {
				left, err := partsOf(call, 0, types.KindArray)
				right, rightErr := partsOf(call, 1, types.KindArray)
				return offer(call, position, 2, append(left, right...), cmp.Or(err, rightErr))
			},
			Result:  func(_ *builtin.Call, params []types.Type) (types.Type, error) { return types.Array(params[2]), nil },
			Compile: zipArrays,
		}, declare.Function{
			Sig:          "map_zip_with(left MAP, right MAP, f LAMBDA) MAP",
			Doc:          "Returns a map of the keys of both, with what f gives for a key and its two values.",
			Examples:     "map_zip_with(map(1, 2), map(1, 3, 4, 5), (k, x, y) -> x * y) => {1 -> 6, 4 -> null}",
			LambdaParams: zippedEntry,
			Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
				entry, err := zippedEntry(call, 2)
				if err != nil {
					return types.Null, err
				}
				params[0], params[1] = types.Map(entry[0], entry[1]), types.Map(entry[0], entry[2])
				return types.Map(entry[0], params[2]), nil
			},
			Compile: zipMaps,
		})
}

// partsOf returns the type of the elements of an argument, or those of its keys and values.
func partsOf(call *builtin.Call, position int, kind types.Kind) (parts []types.Type, err error) {
	if position >= len(call.Args) {
		return nil, declare.WrongCount(call)
	} else if arg := call.Args[position]; arg.Type.Kind() != kind || arg.Arity > 0 {
		//exhaustive:ignore lambdas run only over these
		return nil, declare.WrongType(call, position, map[types.Kind]string{types.KindArray: "ARRAY", types.KindMap: "MAP"}[kind])
	}
	for _, field := range call.Args[position].Type.Fields() {
		parts = append(parts, field.Type)
	}
	return parts, nil
}

// offer returns the parameters for a lambda, which has to take at least some of them.
func offer(call *builtin.Call, position, least int, params []types.Type, err error) ([]types.Type, error) {
	if arity := call.Args[position].Arity; err == nil && (arity < least || arity > len(params)) {
		err = types.ErrorClass("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH").Errorf(
			"this lambda of %s must take %d parameters, not %d", call.Function.Name, least, arity)
	}
	return params, err
}

// entryParams offers an element and the optional parameters or, if the signature starts with a map, a key and a value.
func entryParams(optional ...types.Type) func(*builtin.Call, int) ([]types.Type, error) {
	return func(call *builtin.Call, position int) ([]types.Type, error) {
		kind := types.KindArray
		if strings.Contains(call.Function.Sig, "(map MAP") {
			kind = types.KindMap
		}
		parts, err := partsOf(call, 0, kind)
		return offer(call, position, len(parts), append(parts, optional...), err)
	}
}

func sameIfCondition(call *builtin.Call, params []types.Type) (types.Type, error) {
	if params[1] != types.Boolean && params[1] != types.Null {
		return params[0], declare.WrongType(call, 1, "BOOLEAN")
	}
	params[1] = types.Boolean
	return params[0], nil
}

// entries lays the elements or entries of a batch end to end, to run a lambda over them all at once.
type entries struct {
	lambda          builtin.Lambda
	positions, rows []int32
	// params holds the elements or the keys and values, and then the indexes.
	params []*vector.Vector
}

func newEntries(call *builtin.Call) *entries {
	e := &entries{lambda: call.Args[1].Lambda}
	for _, field := range call.Args[0].Type.Fields() {
		e.params = append(e.params, vector.New(field.Type))
	}
	if call.Args[1].Arity > len(e.params) {
		e.params = append(e.params, vector.New(types.Int))
	}
	return e
}

// apply resets layout to spans like those of in, and returns what the lambda gives for their contents.
func (e *entries) apply(in *vector.Vector, n int, layout *vector.Vector) (*vector.Vector, error) {
	layout.Reset(n)
	layout.MergeNulls(in)
	e.positions, e.rows = kernel.Compact(e.positions[:0], in, layout), e.rows[:0]
	for row, span := range vector.Values[vector.Span](layout) {
		e.rows = kernel.AppendSeries(e.rows, int32(row), 0, int(span.Len))
	}
	for i, child := range in.Children {
		e.params[i].Gather(child, e.positions)
	}
	if len(e.params) > len(in.Children) {
		number(e.params[len(in.Children)], layout)
	}
	return e.lambda(e.params, e.rows)
}

// replacing compiles a function that puts the lambda's results in the place of one child.
func replacing(child int) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		e, children := newEntries(call), make([]*vector.Vector, len(call.Result.Fields()))
		return func(args []*vector.Vector, n int, out *vector.Vector) (err error) {
			copy(children, e.params)
			if children[child], err = e.apply(args[0], n, out); err == nil {
				out.Children = children
			}
			return err
		}, nil
	}
}

func filtering(call *builtin.Call) (kernel.Func, error) {
	e := newEntries(call)
	// keptBefore counts, for each element, the earlier ones that are kept.
	var keptBefore []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		verdicts, err := e.apply(args[0], n, out)
		if err != nil {
			return err
		}
		positions, nulls := e.positions, verdicts.Nulls
		keptBefore = vector.Sized(keptBefore, len(positions)+1)
		keptBefore[0] = 0
		kept := 0
		for i, passes := range vector.Values[bool](verdicts)[:len(positions)] {
			positions[kept] = positions[i]
			kept += vector.OneIf(passes)
			if nulls != nil && nulls[i] {
				kept = int(keptBefore[i])
			}
			keptBefore[i+1] = int32(kept)
		}
		spans := vector.Values[vector.Span](out)
		for row, span := range spans {
			from, to := keptBefore[span.Offset], keptBefore[span.Offset+span.Len]
			spans[row] = vector.Span{Offset: from, Len: to - from}
		}
		for i, child := range out.Children {
			child.Gather(args[0].Children[i], positions[:kept])
		}
		return nil
	}, nil
}

// quantifier declares a function whose result is the decisive value as soon as the lambda gives that.
func quantifier(name, when, example string, decisive bool) declare.Function {
	return declare.Function{
		Sig: name + "(array ARRAY, condition LAMBDA) BOOLEAN", Doc: "Tells whether " + when + " a condition.",
		Examples: name + "(array(1, 2), x -> x > 1) => " + example, LambdaParams: entryParams(),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			_, err := sameIfCondition(call, params)
			return types.Boolean, err
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			e, layout := newEntries(call), vector.New(call.Args[0].Type)
			return func(args []*vector.Vector, n int, out *vector.Vector) error {
				// An error may come from an element after the decisive one, so then they are tried one by one.
				all, failure := e.apply(args[0], n, layout)
				return kernel.Strict(func(_ []*vector.Vector, row int) (_ bool, err error) {
					known := true
					for at, to := kernel.Range(layout, row); at < to; at++ {
						verdicts, i := all, at
						if failure != nil {
							e.params[0].Gather(args[0].Children[0], e.positions[at:at+1])
							if verdicts, err = e.lambda(e.params, e.rows[at:at+1]); err != nil {
								return false, err
							}
							i = 0
						}
						if verdicts.IsNull(i) {
							known = false
						} else if verdicts.Bool(i) == decisive {
							return decisive, nil
						}
					}
					return !decisive, kernel.NullUnless(known)
				})(args[:1], n, out)
			}, nil
		},
	}
}

func zipArrays(call *builtin.Call) (kernel.Func, error) {
	params := []*vector.Vector{vector.New(call.Args[0].Type.Element()), vector.New(call.Args[1].Type.Element())}
	var rows []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args[:2], n, out)
		rows = longestOf(rows[:0], args[:2], out)
		for i, param := range params {
			gatherAligned(param, args[i], out)
		}
		results, err := call.Args[2].Lambda(params, rows)
		if err == nil {
			out.Children = []*vector.Vector{results}
		}
		return err
	}, nil
}

// zippedEntry returns the types of a key of two maps, and of its values in both.
func zippedEntry(call *builtin.Call, position int) ([]types.Type, error) {
	left, err := partsOf(call, 0, types.KindMap)
	right, rightErr := partsOf(call, 1, types.KindMap)
	if err = cmp.Or(err, rightErr); err != nil {
		return nil, err
	}
	key, ok := declare.Rules(call).Wider(left[0], right[0])
	if !ok || !cast.IsTotal(left[0], key) || !cast.IsTotal(right[0], key) {
		err = declare.Mismatch(call, "MAP_ZIP_WITH_DIFF_TYPES", "the keys have the types %s and %s", left[0], right[0])
	}
	return offer(call, position, 3, []types.Type{key, left[1], right[1]}, err)
}

func zipMaps(call *builtin.Call) (kernel.Func, error) {
	left, right := vector.New(call.Args[0].Type.Element()), vector.New(call.Args[1].Type.Element())
	var sides [2]set
	var positions [2][]int32
	var rows []int32
	unite := kernel.Collections(func(args []*vector.Vector, row int, out *vector.Vector) error {
		sides[0].load(args[0], row)
		sides[1].load(args[1], row)
		for side, arg := range args {
			for at, to := kernel.Range(arg, row); at < to; at++ {
				if other := sides[1-side].find(arg.Children[0], at); side == 0 || other == absent {
					out.Children[0].AppendRow(arg.Children[0], at)
					positions[side], positions[1-side] = append(positions[side], int32(at)), append(positions[1-side], int32(other))
					rows = append(rows, int32(row))
				}
			}
		}
		return nil
	})
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		positions[0], positions[1], rows = positions[0][:0], positions[1][:0], rows[:0]
		if err := unite(args[:2], n, out); err != nil {
			return err
		}
		gather(left, args[0].Children[1], positions[0])
		gather(right, args[1].Children[1], positions[1])
		values, err := call.Args[2].Lambda([]*vector.Vector{out.Children[0], left, right}, rows)
		if err == nil {
			out.Children = []*vector.Vector{out.Children[0], values}
		}
		return err
	}, nil
}
