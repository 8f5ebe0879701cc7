package aggregate

import (
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Min and Max are min and max.
var (
	Min = extreme("min", least, "Returns the least value that is not NULL.", over("min(x)", "2, NULL, 1", "1"))
	Max = extreme("max", greatest, "Returns the greatest value that is not NULL.", over("max(x)", "2, NULL, 1", "2"))
)

func extreme(name string, wanted choice, doc string, example builtin.Example) *builtin.Function {
	return &builtin.Function{
		Name: name, Kind: builtin.Aggregate, Sig: name + "(x ANY)", Doc: doc, Examples: []builtin.Example{example},
		Total: true,
		Resolve: func(call *builtin.Call) ([]types.Type, types.Type, error) {
			if err := checkCount(call, 1, 1); err != nil {
				return nil, types.Null, err
			}
			t := call.Args[0].Type
			if !isOrdered(t) {
				return nil, t, errUnordered.Errorf("%s cannot order values of type %s", name, t)
			}
			return []types.Type{t}, t, nil
		},
		NewAccumulator: func(call *builtin.Call, arena *memory.Arena) (builtin.Accumulator, error) {
			//exhaustive:ignore these are fast paths, and the chooser serves any layout
			switch t := call.Result; vector.LayoutOf(t) {
			case vector.Int32:
				return newIntegerExtreme[int32](arena, t, wanted), nil
			case vector.Int64:
				return newIntegerExtreme[int64](arena, t, wanted), nil
			case vector.Float32:
				return &floatExtreme[float32]{extremes[float32]{arena: arena, typ: t}, wanted}, nil
			case vector.Float64:
				return &floatExtreme[float64]{extremes[float64]{arena: arena, typ: t}, wanted}, nil
			}
			return newChooser(arena, call.Result, wanted, true), nil
		},
	}
}

func isOrdered(t types.Type) bool {
	return t.Kind() != types.KindMap && t.Kind() != types.KindCalendarInterval && t != types.Variant &&
		!slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return !isOrdered(f.Type) })
}

// extremes is the best number of each group.
type extremes[T int32 | int64 | vector.Floating] struct {
	arena *memory.Arena
	typ   types.Type
	best  []T
	empty []bool
}

func (e *extremes[T]) StateType() types.Type { return e.typ }

func (e *extremes[T]) Resize(groups int) {
	old := min(len(e.best), groups)
	e.best, e.empty = memory.Extend(e.arena, e.best, groups), memory.Resize(e.arena, e.empty, groups)
	vector.Fill(e.empty[old:], true)
}

func (e *extremes[T]) State(from, to int, out *vector.Vector) error { return e.Final(from, to, out) }

func (e *extremes[T]) Final(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	copy(vector.Values[T](out), e.best[from:to])
	if slices.Contains(e.empty[from:to], true) {
		copy(out.WritableNulls(), e.empty[from:to])
	}
	return nil
}

// integerExtreme finds the greatest value. For the least, flip turns the values into their complements.
type integerExtreme[T int32 | int64] struct {
	extremes[T]
	flip T
	wide []int64
}

func newIntegerExtreme[T int32 | int64](arena *memory.Arena, t types.Type, wanted choice) *integerExtreme[T] {
	return &integerExtreme[T]{extremes: extremes[T]{arena: arena, typ: t}, flip: -T(vector.OneIf(wanted == least))}
}

func (e *integerExtreme[T]) Resize(groups int) {
	old, lowest := min(len(e.best), groups), T(-1)<<(8*vector.LayoutOf(e.typ).Width()-1)
	e.extremes.Resize(groups)
	vector.Fill(e.best[old:], lowest^e.flip)
}

func (e *integerExtreme[T]) Update(groups []int32, args []*vector.Vector) error {
	return e.Merge(groups, args[0])
}

func (e *integerExtreme[T]) Merge(groups []int32, v *vector.Vector) error {
	best, empty, flip, nulls := e.best, e.empty[:len(e.best)], e.flip, v.Nulls
	values := vector.Values[T](v)[:len(groups)]
	if len(best) == 1 && nulls == nil && len(values) > 2 {
		low, high := simd.Bounds(v.Integers(&e.wide), math.MaxInt64, math.MinInt64)
		values = []T{T(low), T(high)}
	}
	for i, value := range values {
		if nulls == nil || !nulls[i] {
			group := groups[i]
			best[group], empty[group] = max(best[group]^flip, value^flip)^flip, false
		}
	}
	return nil
}

// floatExtreme takes NaN as the greatest value, and keeps the first of equal ones: of 0 and -0, that matters.
type floatExtreme[T vector.Floating] struct {
	extremes[T]
	wanted choice
}

func (e *floatExtreme[T]) Update(groups []int32, args []*vector.Vector) error {
	return e.Merge(groups, args[0])
}

func (e *floatExtreme[T]) Merge(groups []int32, v *vector.Vector) error {
	best, empty, nulls, wantsLeast := e.best, e.empty[:len(e.best)], v.Nulls, e.wanted == least
	values := vector.Values[T](v)[:len(groups)]
	for i := 0; i < len(values); i++ {
		if len(best) == 1 && !empty[0] {
			i += countLosers(values[i:len(values)-1], best[0], wantsLeast)
		}
		value, group := values[i], groups[i]
		lower, higher := best[group], value
		if wantsLeast {
			lower, higher = higher, lower
		}
		// Few values win, so NULL is tested last.
		loses := higher <= lower || math.IsNaN(float64(lower))
		if (!loses || empty[group]) && (nulls == nil || !nulls[i]) {
			best[group], empty[group] = value, false
		}
	}
	return nil
}

// countLosers returns how many of the first values are sure not to beat the best.
func countLosers[T vector.Floating](values []T, best T, wantsLeast bool) (n int) {
	if wantsLeast {
		for n < len(values) && values[n] >= best {
			n++
		}
		return n
	}
	for n < len(values) && values[n] <= best {
		n++
	}
	return n
}
