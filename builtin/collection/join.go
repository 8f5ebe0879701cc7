package collection

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "concat(parts STRING|BINARY|ARRAY...) STRING, BINARY or ARRAY", Aliases: "||", Traits: declare.Strict,
		Doc: "Joins strings, binary values or arrays.", Examples: "concat('a', 1) => a1\narray(1) || array(2) => [1, 2]",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if slices.ContainsFunc(params, types.Type.IsNested) {
				for i, arg := range call.Args {
					if arg.Type == types.Null {
						params[i] = types.Null
					}
				}
				return declare.Unite(call, params)
			}
			return declare.TextOrBinary(params), nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if call.Result.IsNested() {
				return concatenating(call.Result), nil
			}
			return func(args []*vector.Vector, n int, out *vector.Vector) error {
				kernel.Begin(args, n, out)
				return kernel.Join(nil, args, out)
			}, nil
		},
	}, declare.Function{
		Sig: "flatten(arrays ARRAY) ARRAY", Traits: declare.Strict,
		Doc: "Joins the arrays in an array. If one is NULL, so is the result.", Examples: "flatten(array(array(1), array(2))) => [1, 2]",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if params[0].Element().Kind() != types.KindArray {
				return types.Null, declare.WrongType(call, 0, "an array of arrays")
			}
			return params[0].Element(), nil
		},
		Compile: flattening,
	}, declare.Function{
		Sig: "array_join(array ARRAY, separator STRING[, nulls STRING]) STRING", Traits: declare.Strict,
		Doc:      "Joins the elements with a separator. NULLs are left out, unless a text is given for them.",
		Examples: "array_join(array('a', NULL, 'b'), '-', '?') => a-?-b",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if !declare.Rules(call).Implicit(params[0], types.Array(types.String)) {
				return types.String, declare.WrongType(call, 0, "ARRAY<STRING>")
			}
			params[0] = types.Array(types.String)
			return types.String, nil
		},
		Kernel: kernel.Text(appendJoined),
	}, declare.Function{
		Sig: "arrays_zip(arrays ARRAY...) ARRAY<STRUCT>", Traits: declare.Safe,
		Doc:      "Returns structs of the first elements, the second ones, and so on. NULLs fill up the shorter arrays.",
		Examples: "arrays_zip(array(1, 2), array('a')) => [{1, a}, {2, null}]",
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			fields := make([]types.Field, len(params))
			for i, t := range params {
				fields[i] = types.Field{Name: cmp.Or(call.Args[i].Name, strconv.Itoa(i)), Type: t.Element()}
			}
			return types.Array(types.Struct(fields...)), nil
		},
		Kernel: func(args []*vector.Vector, n int, out *vector.Vector) error {
			kernel.Begin(args, n, out)
			rows := longestOf(nil, args, out)
			out.Children[0].Reset(len(rows))
			for i, arg := range args {
				gatherAligned(out.Children[0].Children[i], arg, out)
			}
			return nil
		},
	})
}

// concatenating returns a kernel that joins arrays or maps of a type. It moves the elements of one argument at a time.
func concatenating(t types.Type) kernel.Func {
	moved := vector.New(t).Children
	var positions, places []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		kernel.Begin(args, n, out)
		spans, total := vector.Values[vector.Span](out), int64(0)
		for row := range spans {
			if out.Nulls == nil || !out.Nulls[row] {
				spans[row].Offset = int32(total)
				for _, arg := range args {
					total += int64(size(arg, row))
				}
			}
		}
		if err := kernel.CheckElements(total); err != nil {
			return err
		}
		for _, child := range out.Children {
			child.Reset(int(total))
		}
		for _, arg := range args {
			positions, places = positions[:0], places[:0]
			for row := range spans {
				if out.Nulls == nil || !out.Nulls[row] {
					from, to := kernel.Range(arg, row)
					positions = kernel.AppendSeries(positions, int32(from), 1, to-from)
					places = kernel.AppendSeries(places, spans[row].Offset+spans[row].Len, 1, to-from)
					spans[row].Len += int32(to - from)
				}
			}
			for i, child := range out.Children {
				moved[i].Gather(arg.Children[i], positions)
				child.Scatter(moved[i], places)
			}
		}
		return nil
	}
}

func flattening(*builtin.Call) (kernel.Func, error) {
	var positions []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) (err error) {
		kernel.Begin(args, n, out)
		if positions, err = layOut(positions[:0], args, out, innerElements); err == nil {
			out.Children[0].Gather(args[0].Children[0].Children[0], positions)
		}
		return err
	}, nil
}

// innerElements appends the positions of the elements of a row's arrays.
func innerElements(positions []int32, args []*vector.Vector, row int) ([]int32, error) {
	if holdsNull(args[0], row) {
		return nil, kernel.ErrNull
	}
	for at, end := kernel.Range(args[0], row); at < end; at++ {
		from, to := kernel.Range(args[0].Children[0], at)
		if err := kernel.CheckElements(int64(len(positions) + to - from)); err != nil {
			return nil, err
		}
		positions = appendRange(positions, from, to)
	}
	return positions, nil
}

func appendJoined(dst []byte, args []*vector.Vector, row int) (_ []byte, err error) {
	var separator []byte
	for at, to := kernel.Range(args[0], row); at < to && err == nil; at++ {
		element := args[0].Children[0].Bytes(at)
		if args[0].Children[0].IsNull(at) {
			if len(args) < 3 {
				continue
			}
			element = args[2].Bytes(row)
		}
		dst, separator = append(append(dst, separator...), element...), args[1].Bytes(row)
		err = kernel.CheckLength(int64(len(dst)))
	}
	return dst, err
}

// longestOf gives each row of out that is not NULL a span as long as its longest array, end to end. It appends the
// row that each of those elements belongs to.
func longestOf(rows []int32, arrays []*vector.Vector, out *vector.Vector) []int32 {
	spans := vector.Values[vector.Span](out)
	for row := range spans {
		if out.IsNull(row) {
			continue
		}
		longest := 0
		for _, array := range arrays {
			longest = max(longest, size(array, row))
		}
		spans[row] = vector.Span{Offset: int32(len(rows)), Len: int32(longest)}
		for range longest {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// gatherAligned makes out the elements of array as the spans of layout have them, with NULLs where it is shorter.
func gatherAligned(out, array, layout *vector.Vector) {
	var positions []int32
	for row, span := range vector.Values[vector.Span](layout) {
		from, to := kernel.Range(array, row)
		positions = appendRange(positions, from, min(to, from+int(span.Len)))
		for range int(span.Len) - (to - from) {
			positions = append(positions, absent)
		}
	}
	gather(out, array.Children[0], positions)
}
