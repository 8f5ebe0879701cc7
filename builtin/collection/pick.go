package collection

import (
	"errors"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// absent is the position that gives NULL.
const absent = -1

// picker appends the positions, among the elements of the first argument, of the elements of one row's result.
type picker func(positions []int32, args []*vector.Vector, row int) ([]int32, error)

// pick returns the kernel of a strict function that gives some elements of its first argument.
func pick(body picker) kernel.Func {
	var positions []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) (err error) {
		kernel.Begin(args, n, out)
		if positions, err = layOut(positions[:0], args, out, body); err == nil {
			gatherChildren(out, args[0], positions)
		}
		return err
	}
}

// picking is pick for a body that holds no state.
func picking(body picker) func(*builtin.Call) (kernel.Func, error) {
	return func(*builtin.Call) (kernel.Func, error) { return pick(body), nil }
}

// layOut gives each row of out that is not NULL the span of the positions that body appends for it.
func layOut(positions []int32, args []*vector.Vector, out *vector.Vector, body picker) ([]int32, error) {
	spans := vector.Values[vector.Span](out)
	err := kernel.Each(out, func(row int) error {
		longer, err := body(positions, args, row)
		if err == nil {
			spans[row] = vector.Span{Offset: int32(len(positions)), Len: int32(len(longer) - len(positions))}
			positions = longer
		}
		return err
	})
	return positions, err
}

func gatherChildren(out, src *vector.Vector, positions []int32) {
	for i, child := range out.Children {
		gather(child, src.Children[i], positions)
	}
}

func gather(out, src *vector.Vector, positions []int32) {
	if slices.Contains(positions, absent) {
		out.GatherOrNull(src, positions)
	} else {
		out.Gather(src, positions)
	}
}

func appendRange(positions []int32, from, to int) []int32 {
	return kernel.AppendSeries(positions, int32(from), 1, max(to-from, 0))
}

// pickOne returns the kernel of a strict function that gives an element, or a value of a map, of its first argument.
func pickOne(body func(args []*vector.Vector, row int) (int, error)) kernel.Func {
	var positions []int32
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		positions = vector.Sized(positions, n)
		hasNulls := args[0].Nulls != nil || args[len(args)-1].Nulls != nil
		for row := range positions {
			positions[row] = absent
			if hasNulls && (args[0].IsNull(row) || args[len(args)-1].IsNull(row)) {
				continue
			}
			if at, err := body(args, row); err == nil {
				positions[row] = int32(at)
			} else if !errors.Is(err, kernel.ErrNull) {
				return err
			}
		}
		gather(out, args[0].Children[len(args[0].Children)-1], positions)
		return nil
	}
}

func size(v *vector.Vector, row int) int {
	from, to := kernel.Range(v, row)
	return to - from
}

// find returns the position of the first element of an array, or key of a map, that equals a row of value, which is not
// NULL.
func find(collection, value *vector.Vector, row int) int {
	from, to := kernel.Range(collection, row)
	elements := collection.Children[0]
	row &= value.Mask()
	//exhaustive:ignore these are fast paths, and the loop below serves any layout
	switch elements.Layout() {
	case vector.Int32:
		return findInteger(elements, from, to, vector.Values[int32](value)[row])
	case vector.Int64:
		return findInteger(elements, from, to, vector.Values[int64](value)[row])
	case vector.Views:
		views, wanted := vector.Values[vector.View](elements), &vector.Values[vector.View](value)[row]
		for at := from; at < to; at++ {
			view := &views[at]
			if (view.Len^wanted.Len)|(view.Prefix^wanted.Prefix) == 0 &&
				vector.EqualViews(view, elements.Buffers, wanted, value.Buffers) && !elements.IsNull(at) {
				return at
			}
		}
		return absent
	}
	for at := from; at < to; at++ {
		if vector.Compare(elements, at, value, row) == 0 {
			return at
		}
	}
	return absent
}

func findInteger[T int32 | int64](elements *vector.Vector, from, to int, wanted T) int {
	for i, value := range vector.Values[T](elements)[from:to] {
		if value == wanted && !elements.IsNull(from+i) {
			return from + i
		}
	}
	return absent
}

func holdsNull(array *vector.Vector, row int) bool {
	from, to := kernel.Range(array, row)
	return array.Children[0].Nulls != nil && slices.Contains(array.Children[0].Nulls[from:to], true)
}

// withChildren makes out the spans of src over other children.
func withChildren(out, src *vector.Vector, children ...*vector.Vector) {
	out.Reference(src)
	out.Children = children
}

// appendAll appends the elements or entries of a row of src to those of out.
func appendAll(out, src *vector.Vector, row int) error {
	from, to := kernel.Range(src, row)
	if err := kernel.CheckElements(int64(out.Children[0].Len() + to - from)); err != nil {
		return err
	}
	for i, child := range out.Children {
		child.AppendRange(src.Children[i], from, to)
	}
	return nil
}
