package collection

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "array(elements ANY...) ARRAY", Traits: declare.Total,
		Doc: "Returns an array of the arguments.", Examples: "array(1, 2.5) => [1.0, 2.5]",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			element, err := declare.Unite(call, params)
			return types.Array(element), err
		},
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			evenSpans(out, n, len(args))
			interleave(out.Children[0], args, n)
			return nil
		},
	}, declare.Function{
		Sig: "array_repeat(element ANY, n INT) ARRAY", Doc: "Returns an array of n copies of an element.",
		Examples: "array_repeat('a', 2) => [a, a]",
		Result:   func(_ *builtin.Call, params []types.Type) (types.Type, error) { return types.Array(params[0]), nil },
		Kernel: kernel.CollectionRows(func(args []*vector.Vector, row int, out *vector.Vector) error {
			if args[1].IsNull(row) {
				return kernel.ErrNull
			}
			count := max(args[1].Integer(row), 0)
			err := kernel.CheckElements(int64(out.Children[0].Len()) + count)
			if err == nil {
				out.Children[0].Append(args[0], slices.Repeat([]int32{int32(row)}, int(count)))
			}
			return err
		}),
	},
		inserting("array_append(array ARRAY, element ANY) SAME", "Adds an element at the end.",
			"array_append(array(1), 2) => [1, 2]", -1),
		inserting("array_prepend(array ARRAY, element ANY) SAME", "Adds an element at the start.",
			"array_prepend(array(1), 2) => [2, 1]", 1),
		inserting("array_insert(array ARRAY, position INT, element ANY) SAME",
			"Adds an element so that it has a position, counted from 1 or back from -1. NULLs fill any gap.",
			"array_insert(array(1), 3, 9) => [1, null, 9]", 0),
		declare.Function{
			Sig: "slice(array ARRAY, start INT, length INT) SAME", Traits: declare.Strict,
			Doc:      "Returns up to length elements from a position, counted from 1 or back from -1.",
			Examples: "slice(array(1, 2, 3), -2, 5) => [2, 3]", Compile: picking(slice),
		}, declare.Function{
			Sig: "array_compact(array ARRAY) SAME", Traits: declare.Safe,
			Doc: "Removes the NULLs.", Examples: "array_compact(array(1, NULL)) => [1]",
			Compile: picking(keeping(func(args []*vector.Vector, _, at int) bool { return !args[0].Children[0].IsNull(at) })),
		}, declare.Function{
			Sig: "array_remove(array ARRAY, value ANY) SAME", Traits: declare.Safe,
			Doc: "Removes the elements that equal a value.", Examples: "array_remove(array(1, 2, 1), 1) => [2]",
			Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
				array, err := uniteElement(call, params, declare.Rules(call).Tightest)
				return array, cmp.Or(err, ordered(call, array))
			},
			Compile: picking(keeping(func(args []*vector.Vector, row, at int) bool {
				return vector.Compare(args[0].Children[0], at, args[1], row) != 0
			})),
		}, declare.Function{
			Sig: "sort_array(array ARRAY, ascending CONSTANT BOOLEAN = true) SAME", Traits: declare.Safe,
			Doc:      "Sorts the elements. NULLs come first when ascending, and otherwise last.",
			Examples: "sort_array(array(2, NULL, 1)) => [null, 1, 2]",
			Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
				result, err := sameIfOrdered(call, params)
				if err == nil && len(call.Args) > 1 && call.Args[1].Type == types.String {
					err = declare.WrongType(call, 1, "BOOLEAN")
				}
				return result, err
			},
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				sign := 2*int(call.Args[1].Constant.Integer(0)) - 1
				return pick(sorting(func(v *vector.Vector, i, j int) int { return sign * vector.Compare(v, i, v, j) })), nil
			},
		}, declare.Function{
			Sig: "shuffle(array ARRAY[, seed CONSTANT BIGINT]) SAME", Traits: declare.Safe | declare.Volatile,
			Doc:      "Puts the elements in a random order. With a seed, each partition gives the same orders as in Spark.",
			Examples: "sort_array(shuffle(array(2, 1))) => [1, 2]",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				random := declare.NewTwister(call, 1)
				return pick(rearranging(func(_ *vector.Vector, positions []int32) {
					for i := range positions {
						j := random.Below(int32(i + 1))
						positions[i], positions[j] = positions[j], positions[i]
					}
				})), nil
			},
		}, declare.Function{
			Sig: "reverse(x STRING|ARRAY) SAME", Traits: declare.Safe,
			Doc: "Reverses the characters of a string, or the elements of an array.", Examples: "reverse('abc') => cba",
			Compile: func(call *builtin.Call) (kernel.Func, error) {
				if call.Result == types.String {
					return kernel.Append1(appendReversed), nil
				}
				return pick(rearranging(func(_ *vector.Vector, positions []int32) { slices.Reverse(positions) })), nil
			},
		})
}

func sameIfOrdered(call *builtin.Call, params []types.Type) (types.Type, error) {
	return params[0], ordered(call, params[0])
}

// evenSpans resets out to n rows of width elements each, whose children are yet to be filled.
func evenSpans(out *vector.Vector, n, width int) {
	out.Reset(n)
	spans := vector.Values[vector.Span](out)
	for row := range spans {
		spans[row] = vector.Span{Offset: int32(row * width), Len: int32(width)}
	}
}

// interleave makes out the first row of each column, then the second, and so on. A nil column gives NULLs.
func interleave(out *vector.Vector, columns []*vector.Vector, n int) {
	out.Reset(n * len(columns))
	rows := make([]int32, n)
	for i, column := range columns {
		for row := range rows {
			rows[row] = int32(row*len(columns) + i)
		}
		if column == nil {
			column = vector.ConstantNull(out.Type)
		}
		out.Scatter(column, rows)
	}
}

// inserting takes the position from the call if the given one is 0.
func inserting(sig, doc, examples string, fixed int) declare.Function {
	return declare.Function{
		Sig: sig, Doc: doc, Examples: examples,
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			return uniteElement(call, params, declare.Rules(call).Tightest)
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if fixed != 0 {
				return adding(call.Result, fixed > 0), nil
			}
			return kernel.CollectionRows(func(args []*vector.Vector, row int, out *vector.Vector) error {
				if args[0].IsNull(row) || args[1].IsNull(row) {
					return kernel.ErrNull
				}
				return insert(out.Children[0], args[0], args[2], row, int(args[1].Integer(row)))
			}), nil
		},
	}
}

// adding joins each array with an array of the one element.
func adding(t types.Type, atStart bool) kernel.Func {
	join, singles, flat := concatenating(t), vector.New(t), vector.New(t.Element())
	if atStart {
		join = kernel.Swapped(join)
	}
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		evenSpans(singles, n, 1)
		singles.Children = []*vector.Vector{args[1].Flat(flat)}
		return join([]*vector.Vector{args[0], singles}, n, out)
	}
}

func insert(elements, array, element *vector.Vector, row, position int) error {
	from, to := kernel.Range(array, row)
	at := from + position - 1
	if position == 0 {
		return kernel.IndexOfZero()
	} else if position < 0 {
		at = to + position + 1
	}
	if err := kernel.CheckElements(int64(elements.Len() + max(position, -position))); err != nil {
		return err
	}
	cut := min(max(at, from), to)
	elements.AppendRange(array.Children[0], from, cut)
	if at > to {
		elements.AppendNulls(at - to)
	}
	if elements.AppendRow(element, row); at < from {
		elements.AppendNulls(from - at)
	}
	elements.AppendRange(array.Children[0], cut, to)
	return nil
}

func slice(positions []int32, args []*vector.Vector, row int) ([]int32, error) {
	from, to := kernel.Range(args[0], row)
	start, length := int(args[1].Integer(row)), int(args[2].Integer(row))
	switch {
	case start == 0:
		return nil, (kernel.InvalidParameter + ".START").Errorf("slice starts at a position from 1 or back from -1, not at 0")
	case length < 0:
		return nil, (kernel.InvalidParameter + ".LENGTH").Errorf("the length of a slice cannot be %d", length)
	case start > 0:
		start += from - 1
	default:
		start += to
	}
	if start < from {
		return positions, nil
	}
	return appendRange(positions, start, min(start+length, to)), nil
}

func keeping(wanted func(args []*vector.Vector, row, at int) bool) picker {
	return func(positions []int32, args []*vector.Vector, row int) ([]int32, error) {
		for at, to := kernel.Range(args[0], row); at < to; at++ {
			if wanted(args, row, at) {
				positions = append(positions, int32(at))
			}
		}
		return positions, nil
	}
}

func rearranging(rearrange func(elements *vector.Vector, positions []int32)) picker {
	return func(positions []int32, args []*vector.Vector, row int) ([]int32, error) {
		from, to := kernel.Range(args[0], row)
		positions = appendRange(positions, from, to)
		rearrange(args[0].Children[0], positions[len(positions)-(to-from):])
		return positions, nil
	}
}

func sorting(compare func(elements *vector.Vector, i, j int) int) picker {
	return rearranging(func(elements *vector.Vector, positions []int32) {
		slices.SortStableFunc(positions, func(i, j int32) int { return compare(elements, int(i), int(j)) })
	})
}

func appendReversed(dst, s []byte) []byte {
	dst = append(dst, s...)
	if len(s) >= 8 && kernel.IsASCII(s) {
		for at := 0; at < len(s); at += 8 {
			from := min(at, len(s)-8)
			binary.BigEndian.PutUint64(dst[len(s)-8-from:], binary.LittleEndian.Uint64(s[from:]))
		}
		return dst
	}
	for len(s) > 0 {
		size := kernel.CharSize(s)
		copy(dst[len(s)-size:], s[:size])
		s = s[size:]
	}
	return dst
}
