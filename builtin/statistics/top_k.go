package statistics

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const (
	usualTopK    = 5
	usualTracked = 10_000
	mostTracked  = 1_000_000
)

func init() {
	declare.Register(declare.Function{
		Sig: "approx_top_k(x ANY[, k INT[, tracked INT]]) ARRAY", Traits: declare.Total,
		Doc: "Returns the k most frequent values, 5 by default, as structs of an item and its count. NULL is a value. " +
			"The counts are exact, so `tracked`, the size of Spark's sketch, is only checked.",
		Examples: declare.Over("approx_top_k(x, 2)", "'a', 'b', 'b', 'c', 'c', 'c'", "[{c, 3}, {b, 2}]"),
		Result:   resolveTopK, NewAccumulator: newTopK,
	})
}

func resolveTopK(call *builtin.Call, params []types.Type) (types.Type, error) {
	const errPrefix types.ErrorClass = "APPROX_TOP_K_"
	t := params[0]
	if !t.IsNumeric() && !coerce.IsDatetime(t) && t != types.Boolean && t.Kind() != types.KindString {
		return t, declare.Mismatch(call, "TYPE_CHECK_FAILURE_WITH_HINT", "values of the type %s cannot be counted", t)
	}
	sizes := []int64{usualTopK, usualTracked}
	for i, arg := range call.Args[1:] {
		size, ok := declare.Integer(call, i+1)
		switch {
		case arg.Constant == nil:
			return t, declare.Mismatch(call, "TYPE_CHECK_FAILURE_WITH_HINT", "argument %d must be a constant", i+2)
		case !ok:
			return t, (errPrefix + "NULL_ARG").Errorf("argument %d of approx_top_k cannot be NULL", i+2)
		case size < 1:
			return t, (errPrefix + "NON_POSITIVE_ARG").Errorf("argument %d of approx_top_k must be positive", i+2)
		}
		sizes[i] = size
	}
	if k, tracked := sizes[0], sizes[1]; tracked > mostTracked {
		return t, (errPrefix + "MAX_ITEMS_TRACKED_EXCEEDS_LIMIT").Errorf("at most %d items can be tracked", mostTracked)
	} else if tracked < k {
		return t, (errPrefix + "MAX_ITEMS_TRACKED_LESS_THAN_K").Errorf("k is %d, but only %d items are tracked", k, tracked)
	}
	entry := types.Struct(types.Field{Name: "item", Type: t}, types.Field{Name: "count", Type: types.BigInt})
	return types.Array(entry), nil
}

// topK tallies each value inside a struct, since a bag would skip a NULL.
type topK struct {
	*bag
	wrapped *vector.Vector
}

func newTopK(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
	k, ok := declare.Integer(call, 1)
	if !ok {
		k = usualTopK
	}
	wrapped := vector.New(structOf(call.Args[0].Type))
	var ranked []int32
	finish := func(b *bag, entries []int32, out *vector.Vector) error {
		items, totals := b.values().Children[0], counts(b.kept)
		ranked = append(ranked[:0], entries...)
		slices.SortFunc(ranked, func(i, j int32) int {
			if order := cmp.Compare(totals[j], totals[i]); order != 0 {
				return order
			}
			return vector.Compare(b.values(), int(i), b.values(), int(j))
		})
		top := ranked[:min(len(ranked), int(k))]
		beginArray(out, len(top))
		rows := out.Children[0]
		rows.Extend(len(top))
		rows.Children[0].Append(items, top)
		rows.Children[1].Append(b.kept.Children[1], top)
		return nil
	}
	overWrapped := &builtin.Call{Args: []builtin.Arg{{Type: wrapped.Type}}}
	return &topK{newBag(overWrapped, arena, finish, 0).tallying(), wrapped}, nil
}

func (t *topK) Update(groups []int32, args []*vector.Vector) error {
	t.wrapped.Reset(len(groups))
	t.wrapped.Children[0].Reference(args[0])
	return t.bag.Update(groups, []*vector.Vector{t.wrapped})
}
