package aggregate

import (
	"slices"

	"github.com/flint/flint/internal/builtin"
	"github.com/flint/flint/internal/memory"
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
			switch t := call.Result; vector.LayoutOf(t) {
			case vector.Int32:
				return newIntegerExtreme[int32](arena, t, wanted), nil
			case vector.Int64:
				return newIntegerExtreme[int64](arena, t, wanted), nil
			}
			return newChooser(arena, call.Result, wanted, true), nil
		},
	}
}

func isOrdered(t types.Type) bool {
	return t.Kind() != types.KindMap && t.Kind() != types.KindCalendarInterval &&
		!slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return !isOrdered(f.Type) })
}

// integerExtreme keeps the greatest value of each group. For the least, it keeps the values' complements.
type integerExtreme[T int32 | int64] struct {
	arena *memory.Arena
	typ   types.Type
	flip  T
	best  []T
	empty []bool
}

func newIntegerExtreme[T int32 | int64](arena *memory.Arena, t types.Type, wanted choice) *integerExtreme[T] {
	return &integerExtreme[T]{arena: arena, typ: t, flip: -T(vector.OneIf(wanted == least))}
}

func (e *integerExtreme[T]) StateType() types.Type { return e.typ }

func (e *integerExtreme[T]) Resize(groups int) {
	old, lowest := len(e.best), T(-1)<<(8*vector.LayoutOf(e.typ).Width()-1)
	e.best, e.empty = memory.Resize(e.arena, e.best, groups), memory.Resize(e.arena, e.empty, groups)
	for i := old; i < groups; i++ {
		e.best[i], e.empty[i] = lowest, true
	}
}

func (e *integerExtreme[T]) Update(groups []int32, args []*vector.Vector) error {
	return e.Merge(groups, args[0])
}

func (e *integerExtreme[T]) Merge(groups []int32, v *vector.Vector) error {
	best, empty, flip, nulls := e.best, e.empty[:len(e.best)], e.flip, v.Nulls
	for i, value := range vector.Values[T](v)[:len(groups)] {
		if nulls == nil || !nulls[i] {
			group := groups[i]
			best[group], empty[group] = max(best[group], value^flip), false
		}
	}
	return nil
}

func (e *integerExtreme[T]) State(from, to int, out *vector.Vector) error {
	return e.Final(from, to, out)
}

func (e *integerExtreme[T]) Final(from, to int, out *vector.Vector) error {
	out.Reset(to - from)
	results := vector.Values[T](out)
	for i, value := range e.best[from:to] {
		results[i] = value ^ e.flip
	}
	if slices.Contains(e.empty[from:to], true) {
		copy(out.WritableNulls(), e.empty[from:to])
	}
	return nil
}
