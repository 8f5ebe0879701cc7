package kernel

import (
	"slices"

	"github.com/flint/flint/internal/vector"
)

// Range returns the positions, among the children of v, of the elements of an array or the entries of a map.
func Range(v *vector.Vector, row int) (from, to int) {
	span := vector.Values[vector.Span](v)[row&v.Mask()]
	return int(span.Offset), int(span.Offset + span.Len)
}

// Compact gives each row of out that is not NULL a span as long as its span in v, end to end, and appends the
// positions that these spans stand for among the children of v.
func Compact(positions []int32, v, out *vector.Vector) []int32 {
	spans := vector.Values[vector.Span](out)
	for row := range spans {
		if out.Nulls != nil && out.Nulls[row] {
			continue
		}
		from, to := Range(v, row)
		spans[row] = vector.Span{Offset: int32(len(positions)), Len: int32(to - from)}
		positions = AppendSeries(positions, int32(from), 1, to-from)
	}
	return positions
}

// AppendSeries appends count numbers, a step apart. It writes eight at a time, so that short arrays of varying lengths
// take the same branches.
func AppendSeries(dst []int32, first, step int32, count int) []int32 {
	const together = 8
	at, end := len(dst), len(dst)+count
	dst = slices.Grow(dst, count+together)
	for {
		group := (*[together]int32)(dst[at : at+together])
		group[0], group[1], group[2], group[3] = first, first+step, first+2*step, first+3*step
		first += 4 * step
		group[4], group[5], group[6], group[7] = first, first+step, first+2*step, first+3*step
		first += 4 * step
		if at += together; at >= end {
			return dst[:end]
		}
	}
}

// Builder is a body that appends the elements of one array to out.Children[0], or the entries of one map to both.
type Builder func(args []*vector.Vector, row int, out *vector.Vector) error

// Build gives each row of out that is not NULL the span of what body appends for it.
func Build(args []*vector.Vector, out *vector.Vector, body Builder) error {
	spans, elements := vector.Values[vector.Span](out), out.Children[0]
	return Each(out, func(row int) error {
		from := elements.Len()
		err := body(args, row, out)
		if err == nil {
			spans[row] = vector.Span{Offset: int32(from), Len: int32(elements.Len() - from)}
		}
		return err
	})
}

// Collections is Strict for a result that is an array or a map.
func Collections(body Builder) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		return Build(args, out, body)
	}
}

// CollectionRows is Collections, except that the body also sees the rows with NULL arguments.
func CollectionRows(body Builder) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset(n)
		return Build(args, out, body)
	}
}
