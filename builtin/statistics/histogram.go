package statistics

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

func init() {
	declare.Register(declare.Function{
		Sig: "histogram_numeric(x " + anyPoint + ", bins CONSTANT INT) ARRAY<STRUCT<x, y>>", Traits: declare.Total,
		Doc:      "Returns a histogram of bins that differ in width: the centre of each, x, and its height, y.",
		Examples: declare.Over("histogram_numeric(x, 2)", "0, 2, 10", "[{1, 2.0}, {10, 1.0}]"),
		Result: func(call *builtin.Call, params []types.Type) (types.Type, error) {
			if bins, _ := declare.Integer(call, 1); bins < 2 {
				return types.Null, declare.Mismatch(call, "VALUE_OUT_OF_RANGE", "there must be at least 2 bins")
			}
			return types.Array(types.Struct(types.Field{Name: "x", Type: params[0]}, types.Field{Name: "y", Type: types.Double})), nil
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			limit, _ := declare.Integer(call, 1)
			return newBag(call, arena, func(b *bag, entries []int32, out *vector.Vector) error {
				if len(entries) == 0 {
					return kernel.ErrNull
				}
				h := histogram{limit: int(limit), random: declare.NewJavaRandom(tieSeed)}
				for i, entry := range entries {
					if i%longStretch == longStretch-1 && arena.IsAbandoned() {
						break
					}
					h.add(asDouble(b.values(), int(entry)))
				}
				h.appendTo(out)
				return nil
			}, 0), nil
		},
	})
}

// histogram is that of Ben-Haim and Tom-Tov: when there are too many bins, the two nearest become one.
type histogram struct {
	bins  []bin
	limit int
	// random breaks ties.
	random declare.JavaRandom
}

type bin struct{ centre, height float64 }

const tieSeed = 31183

func (h *histogram) add(x float64) {
	at, found := slices.BinarySearchFunc(h.bins, x, func(b bin, x float64) int { return cmp.Compare(b.centre, x) })
	if found {
		h.bins[at].height++
		return
	}
	if h.bins = slices.Insert(h.bins, at, bin{x, 1}); len(h.bins) <= h.limit {
		return
	}
	gap := func(i int) float64 { return h.bins[i+1].centre - h.bins[i].centre }
	nearest, ties := 0, 1.0
	for i := 1; i < h.limit; i++ {
		if gap(i) < gap(nearest) {
			nearest, ties = i, 1
		} else if gap(i) == gap(nearest) {
			if ties++; h.random.Double() <= 1/ties {
				nearest = i
			}
		}
	}
	a, b := h.bins[nearest], h.bins[nearest+1]
	height := a.height + b.height
	h.bins = slices.Replace(h.bins, nearest, nearest+2, bin{a.centre*(a.height/height) + b.centre/height*b.height, height})
}

func (h *histogram) appendTo(out *vector.Vector) {
	bins := vector.New(out.Type.Element())
	bins.Reset(len(h.bins))
	bins.Children[0].Reset(0)
	for i, b := range h.bins {
		appendNumber(bins.Children[0], b.centre)
		vector.Values[float64](bins.Children[1])[i] = b.height
	}
	appendArray(out, bins, vector.Sequence(len(h.bins)))
}
