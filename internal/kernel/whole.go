package kernel

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// Identity gives the first argument, whose type must be stored as the result's is.
func Identity(args []*vector.Vector, _ int, out *vector.Vector) error {
	out.Reference(args[0])
	return nil
}

// AllNull gives NULL for every row.
func AllNull(_ []*vector.Vector, n int, out *vector.Vector) error {
	out.RepeatNull(n)
	return nil
}

// Always returns a kernel that gives a constant for every row.
func Always(constant *vector.Vector) Func {
	return func(_ []*vector.Vector, n int, out *vector.Vector) error {
		out.Slice(constant, 0, n)
		return nil
	}
}

// Unary returns a kernel of one argument whose body never sees a constant, and so can loop over plain values.
func Unary(body func(in, out *vector.Vector) error) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if args[0].Encoding != vector.Constant {
			return body(args[0], out)
		}
		in, result := vector.New(args[0].Type), vector.New(out.Type)
		in.AppendRow(args[0], 0)
		if err := body(in, result); err != nil {
			return err
		}
		out.Repeat(result, 0, n)
		return nil
	}
}

// Then returns a kernel, for one goroutine, that hands the result of first, of type between, to second.
func Then(first Func, between types.Type, second Func) Func {
	middle := []*vector.Vector{vector.New(between)}
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		if err := first(args, n, middle[0]); err != nil {
			return err
		}
		return second(middle, n, out)
	}
}

// Swapped returns a kernel that calls another with its two arguments the other way round.
func Swapped(k Func) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		return k([]*vector.Vector{args[1], args[0]}, n, out)
	}
}
