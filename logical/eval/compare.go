package eval

import (
	"bytes"
	"math"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

type comparison struct {
	op          logical.Comparison
	left, right operand
	// a and b are the operands of the last call.
	a, b         *vector.Vector
	wideA, wideB []int64
	positions    []int32
	out          *vector.Vector
}

func (c *compiler) comparison(n *logical.Compare) *comparison {
	return &comparison{op: n.Op, left: c.flat(n.Left), right: c.flat(n.Right), out: c.scratch(types.Boolean)}
}

func (n *comparison) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	positions, err := n.truePositions(in, rows)
	if err != nil {
		return nil, err
	}
	n.out.Reset(len(rows))
	results := vector.Values[bool](n.out)
	clear(results)
	for _, position := range positions {
		results[position] = true
	}
	if n.op != logical.NullSafeEqual {
		n.out.MergeNulls(n.a)
		n.out.MergeNulls(n.b)
	}
	return n.out, nil
}

func (n *comparison) selectTrue(in *vector.Batch, rows []int32) ([]int32, error) {
	positions, err := n.truePositions(in, rows)
	return rowsAt(positions, rows, positions, in), err
}

func (n *comparison) truePositions(in *vector.Batch, rows []int32) (_ []int32, err error) {
	if n.a, err = n.left.plain(in, rows, true); err != nil {
		return nil, err
	}
	if n.b, err = n.right.plain(in, rows, true); err != nil {
		return nil, err
	}
	n.positions = vector.Sized(n.positions, len(rows))
	a, b, op := n.a, n.b, n.op
	if op == logical.NullSafeEqual {
		if a.Nulls != nil && b.Nulls != nil {
			return selectByOrder(n.positions, logical.Equal, func(i int) int { return vector.Compare(a, i, b, i) }), nil
		}
		op = logical.Equal
	}
	if a.Encoding == vector.Constant {
		a, b, op = b, a, op.Flipped()
	}
	return withoutNulls(withoutNulls(n.compare(a, b, op), a), b), nil
}

// compare ignores NULLs. Only if b is a constant may a be one.
func (n *comparison) compare(a, b *vector.Vector, op logical.Comparison) []int32 {
	out := n.positions
	switch {
	case a.Encoding == vector.Constant:
	case a.Layout() == vector.Int32 && b.Encoding == vector.Flat:
		return selectPairs(out, op, vector.Values[int32](a), vector.Values[int32](b))
	case a.Layout() == vector.Int32:
		return selectRange(out, vector.Values[int32](a), rangeOf(op, int64(vector.Values[int32](b)[0])))
	case isOrdinal(a) && isOrdinal(b):
		x, y := ordinals(a, &n.wideA), ordinals(b, &n.wideB)
		if b.Encoding == vector.Constant {
			return selectRange(out, x, rangeOf(op, y[0]))
		}
		return selectPairs(out, op, x, y)
	case a.Layout() == vector.Views:
		return selectStrings(out, op, a, b)
	}
	return selectByOrder(out, op, func(i int) int { return vector.Compare(a, i, b, i) })
}

// isOrdinal reports whether the values map to int64s that order alike.
func isOrdinal(v *vector.Vector) bool {
	if v.Layout() == vector.Int128 && v.Encoding == vector.Constant {
		return v.Unscaled(0).FitsInt64()
	}
	return v.Layout() <= vector.Float64 || v.Encoding == vector.Narrow
}

func ordinals(v *vector.Vector, scratch *[]int64) []int64 {
	//exhaustive:ignore any other vector that comes here holds integers
	switch v.Layout() {
	case vector.Float32:
		return floatOrdinals(vector.Values[float32](v), scratch)
	case vector.Float64:
		return floatOrdinals(vector.Values[float64](v), scratch)
	}
	return v.Integers(scratch) // the first word of a wide constant is its low one
}

func floatOrdinals[T vector.Floating](values []T, scratch *[]int64) []int64 {
	*scratch = vector.Sized(*scratch, len(values))
	for i, value := range values {
		(*scratch)[i] = int64(vector.OrderedFloat(float64(value))) ^ math.MinInt64
	}
	return *scratch
}

// holds says, for each comparison, whether it is true of less, equal and greater, in bits 0, 1 and 2.
var holds = [...]uint8{
	logical.Equal: 0b010, logical.NotEqual: 0b101, logical.Less: 0b001, logical.LessOrEqual: 0b011,
	logical.Greater: 0b100, logical.GreaterOrEqual: 0b110,
}

func selectByOrder(out []int32, op logical.Comparison, order func(position int) int) []int32 {
	kept := 0
	for i := range out {
		out[kept] = int32(i)
		kept += int(holds[op] >> (order(i) + 1) & 1)
	}
	return out[:kept]
}

func selectStrings(out []int32, op logical.Comparison, a, b *vector.Vector) []int32 {
	x, y, mask := vector.Values[vector.View](a), vector.Values[vector.View](b), b.Mask()
	if op != logical.Equal && op != logical.NotEqual {
		return selectByOrder(out, op, func(i int) int {
			return bytes.Compare(x[i].Bytes(a.Buffers), y[i&mask].Bytes(b.Buffers))
		})
	}
	kept, want := 0, op == logical.Equal
	for i := range x {
		p, q := &x[i], &y[i&mask]
		equal := p.Len == q.Len && p.Prefix == q.Prefix && vector.EqualViews(p, a.Buffers, q, b.Buffers)
		out[kept] = int32(i)
		kept += vector.OneIf(equal == want)
	}
	return out[:kept]
}

func selectPairs[T int32 | int64](out []int32, op logical.Comparison, a, b []T) []int32 {
	if op == logical.Greater || op == logical.LessOrEqual {
		a, b, op = b, a, op.Flipped()
	}
	kept, negate := 0, vector.OneIf(op == logical.NotEqual || op == logical.GreaterOrEqual)
	b = b[:len(a)]
	if op == logical.Equal || op == logical.NotEqual {
		for i, value := range a {
			out[kept] = int32(i)
			kept += vector.OneIf(value == b[i]) ^ negate
		}
		return out[:kept]
	}
	for i, value := range a {
		out[kept] = int32(i)
		kept += vector.OneIf(value < b[i]) ^ negate
	}
	return out[:kept]
}
