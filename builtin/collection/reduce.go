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
		Sig: "aggregate(array ARRAY, start ANY, merge LAMBDA[, finish LAMBDA]) the type of start, or what finish gives", Aliases: "reduce",
		Doc:      "Merges each element in turn into a state, and returns the last state, or what finish gives for it.",
		Examples: "aggregate(array(1, 2, 3), 0, (sum, x) -> sum + x, sum -> sum * 10) => 60",
		LambdaParams: func(call *builtin.Call, position int) ([]types.Type, error) {
			parts, err := partsOf(call, 0, types.KindArray)
			if err != nil || position < 2 {
				return nil, cmp.Or(err, declare.WrongType(call, position, "a value"))
			} else if position == 3 {
				parts = nil
			}
			return offer(call, position, 1+len(parts), append([]types.Type{call.Args[1].Type}, parts...), nil)
		},
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if !coerce.SameShape(params[1], params[2]) {
				return types.Null, declare.WrongType(call, 2, params[1].String())
			} else if params[2] = params[1]; len(params) == 4 {
				return params[3], nil
			}
			return params[1], nil
		},
		Compile: reducing,
	}, declare.Function{
		Sig: "array_sort(array ARRAY[, compare LAMBDA]) SAME",
		Doc: "Sorts the elements: ascending with NULLs last, or by a lambda that gives a negative number, zero or a " +
			"positive one as its first parameter is to come before, beside or after its second.",
		Examples: "array_sort(array(2, NULL, 1)) => [1, 2, null]\narray_sort(array(1, 2), (a, b) -> b - a) => [2, 1]",
		LambdaParams: func(call *builtin.Call, position int) ([]types.Type, error) {
			parts, err := partsOf(call, 0, types.KindArray)
			return offer(call, position, 2, append(parts, parts...), err)
		},
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if len(params) == 1 {
				return sameIfOrdered(call, params)
			} else if params[1] != types.Int {
				return params[0], declare.Mismatch(call, "UNEXPECTED_RETURN_TYPE", "the lambda must give an INT, not %s", params[1])
			}
			return params[0], nil
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			if len(call.Args) == 2 {
				return sortingBy(call.Args[1].Lambda, call.Result.Element()), nil
			}
			return pick(sorting(func(v *vector.Vector, i, j int) int {
				return cmp.Or(vector.OneIf(v.IsNull(i))-vector.OneIf(v.IsNull(j)), vector.Compare(v, i, v, j))
			})), nil
		},
	})
}

// reducing merges the first elements of all rows at once, then the second, and so on, as rows drop out.
func reducing(call *builtin.Call) (kernel.Func, error) {
	t := call.Args[1].Type
	// The lambda's result may share the storage of its parameter, so two vectors take turns as that.
	spare, done, elements := [2]*vector.Vector{vector.New(t), vector.New(t)}, vector.New(t), vector.New(call.Args[0].Type.Element())
	starts := vector.New(t)
	// kept and ended hold places among the states: of the rows that have another element, and of those that have not.
	var rows, kept, ended, positions, doneRows, places []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) (err error) {
		array, states := args[0], args[1]
		spans, mask := vector.Values[vector.Span](array), array.Mask()
		rows, doneRows, places = rows[:0], doneRows[:0], vector.Sized(places, n)
		for row := range int32(n) {
			places[row] = absent
			if array.Nulls == nil || !array.Nulls[int(row)&mask] {
				rows = append(rows, row)
			}
		}
		if len(rows) < n {
			starts.Gather(states, rows)
			states = starts
		}
		done.Reset(0)
		for step := int32(0); len(rows) > 0; step++ {
			kept, ended = vector.Sized(kept, len(rows)), vector.Sized(ended, len(rows))
			positions = vector.Sized(positions, len(rows))
			count := 0
			for i, row := range rows {
				span := spans[int(row)&mask]
				kept[count], ended[i-count], positions[count] = int32(i), int32(i), span.Offset+step
				count += vector.OneIf(step < span.Len)
			}
			kept, ended, positions = kept[:count], ended[:len(rows)-count], positions[:count]
			for _, i := range ended {
				places[rows[i]] = int32(len(doneRows))
				doneRows = append(doneRows, rows[i])
			}
			done.Append(states, ended)
			for to, from := range kept {
				rows[to] = rows[from]
			}
			rows = rows[:count]
			spare[step%2].Reset(0)
			spare[step%2].Append(states, kept)
			elements.Gather(array.Children[0], positions)
			if states, err = call.Args[2].Lambda([]*vector.Vector{spare[step%2], elements}, rows); err != nil {
				return err
			}
		}
		if states = done; len(args) == 4 {
			if states, err = call.Args[3].Lambda([]*vector.Vector{done}, doneRows); err != nil {
				return err
			}
		}
		gather(out, states, places)
		return nil
	}, nil
}

func sortingBy(compare builtin.Lambda, element types.Type) kernel.Func {
	pair, at := []*vector.Vector{vector.New(element), vector.New(element)}, make([]int32, 1)
	sort := pick(func(positions []int32, args []*vector.Vector, row int) (_ []int32, err error) {
		at[0] = int32(row)
		positions, _ = sorting(func(elements *vector.Vector, i, j int) int {
			if err != nil {
				return 0
			}
			pair[0].Slice(elements, i, i+1)
			pair[1].Slice(elements, j, j+1)
			var order *vector.Vector
			if order, err = compare(pair, at); err != nil {
				return 0
			} else if order.IsNull(0) {
				err = types.ErrorClass("COMPARATOR_RETURNS_NULL").Errorf("the lambda of array_sort must give a number, not NULL")
				return 0
			}
			return int(order.Integer(0))
		})(positions, args, row)
		return positions, err
	})
	return func(args []*vector.Vector, n int, out *vector.Vector) error { return sort(args[:1], n, out) }
}
