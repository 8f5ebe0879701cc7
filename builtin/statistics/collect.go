package statistics

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// keyWidth is the number of arguments that a sort key of WITHIN GROUP arrives as.
const keyWidth = 3

func init() {
	declare.Register(declare.Function{
		Sig: "collect_list(x ANY) ARRAY", Aliases: "array_agg", Traits: declare.Total | declare.Collects,
		Doc: "Returns the values that are not NULL.", Examples: declare.Over("collect_list(x)", "1, NULL, 1", "[1, 1]"),
		Result: func(_ *builtin.Call, params []types.Type) (types.Type, error) { return types.Array(params[0]), nil },
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			return newBag(call, arena, collected, 0), nil
		},
	}, declare.Function{
		Sig: "collect_set(x ANY) ARRAY", Traits: declare.Total,
		Doc: "Returns the distinct values that are not NULL.", Examples: declare.Over("collect_set(x)", "1, NULL, 1", "[1]"),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if coerce.Holds(params[0], types.KindMap) {
				return types.Null, declare.Mismatch(call, "UNSUPPORTED_INPUT_TYPE", "maps cannot be told apart")
			}
			return types.Array(params[0]), nil
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			return newBag(call, arena, collected, 0).tallying(), nil
		},
	}, declare.Function{
		Sig: "listagg(x STRING|BINARY [, separator STRING|BINARY]) [WITHIN GROUP (ORDER BY key, ...)]", Aliases: "string_agg",
		Doc:      "Joins the values that are not NULL, with a constant separator.",
		Examples: declare.Over("listagg(x, '-') WITHIN GROUP (ORDER BY x DESC)", "'a', 'b', NULL", "b-a"),
		Traits:   declare.Collects, Resolve: resolveList, NewAccumulator: newList,
	}, declare.Function{
		Sig: "mode(x ANY [, deterministic BOOLEAN])\nmode() WITHIN GROUP (ORDER BY x)", Traits: declare.Total,
		Doc: "Returns the most frequent value that is not NULL. Of several, it returns any, unless " +
			"`deterministic` asks for the least, or WITHIN GROUP for the first.",
		Examples: declare.Over("mode(x)", "1, 2, 2", "2"),
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			if len(call.Args) == 0 || len(call.Args) > keyWidth {
				return nil, types.Null, declare.WrongCount(call)
			} else if len(call.Args) == 2 && call.Args[1].Type != types.Boolean && call.Args[1].Type != types.Null {
				return nil, types.Null, types.ErrorClass("UNEXPECTED_INPUT_TYPE").Errorf("argument 2 of mode must be true or false")
			} else if len(call.Args) == 2 && declare.Constant(call, 1, types.Boolean) == nil {
				return nil, types.Null, declare.WrongType(call, 1, "true or false")
			}
			return argumentTypes(call), call.Args[0].Type, nil
		},
		NewAccumulator: newMode,
	})
}

func collected(b *bag, entries []int32, out *vector.Vector) error {
	appendArray(out, b.values(), entries)
	return nil
}

func argumentTypes(call *builtin.Call) []types.Type {
	params := make([]types.Type, len(call.Args))
	for i, arg := range call.Args {
		params[i] = arg.Type
	}
	return params
}

func resolveList(call *builtin.Call) ([]types.Type, types.Type, error) {
	params := argumentTypes(call)
	written := len(params) % keyWidth
	if written == 0 {
		return nil, types.Null, declare.WrongCount(call)
	}
	result := declare.TextOrBinary(params[:1])
	switch {
	case call.Args[0].Type.IsNested():
		return nil, result, declare.WrongType(call, 0, "STRING|BINARY")
	case written == 2 && call.Args[1].Constant == nil:
		return nil, result, declare.Mismatch(call, "NON_FOLDABLE_INPUT", "the separator must be a constant")
	case written == 2 && params[1] != types.Null && (params[1] == types.Binary) != (result == types.Binary):
		return nil, result, declare.Mismatch(call, "DATA_DIFF_TYPES", "the values and the separator must be of one type")
	}
	params[written-1] = result
	return params, result, nil
}

func newList(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	columns, written, separator := []int{0}, len(call.Args)%keyWidth, ""
	if written == 2 {
		separator, _ = declare.Text(call, 1)
	}
	var orders []func(*vector.Vector, int32, int32) int
	for position := written; position < len(call.Args); position += keyWidth {
		columns, orders = append(columns, position), append(orders, sortOrder(call, position))
	}
	var text []byte
	var entries []int32
	return newBag(call, arena, func(b *bag, unsorted []int32, out *vector.Vector) error {
		entries = memory.Resize(arena, entries[:0], len(unsorted))
		copy(entries, unsorted)
		var compared int
		var isAbandoned bool
		slices.SortStableFunc(entries, func(i, j int32) (order int) {
			compared++
			isAbandoned = isAbandoned || compared%longStretch == 0 && arena.IsAbandoned()
			if isAbandoned {
				return 0
			}
			for k := 0; k < len(orders) && order == 0; k++ {
				order = orders[k](b.kept.Children[k+1], i, j)
			}
			return order
		})
		text = text[:0]
		for _, entry := range entries {
			value, at := b.values().Bytes(int(entry)), len(text)
			length := at + len(separator) + len(value)
			if err := kernel.CheckLength(int64(length)); err != nil {
				return err
			}
			text = memory.Resize(arena, text, length)
			copy(text[at:], separator)
			copy(text[at+len(separator):], value)
		}
		if len(entries) > 0 {
			out.AppendBytes(text[len(separator):])
		}
		return kernel.NullUnless(len(entries) > 0)
	}, columns...), nil
}
