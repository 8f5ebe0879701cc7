package kernel

import (
	"unsafe"

	"github.com/flint/flint/internal/decimal"
	"github.com/flint/flint/internal/vector"
)

// Value is what a body takes or returns. Bytes are on loan for the call, and are copied when they are returned.
type Value interface {
	bool | vector.Integer | vector.Floating | decimal.Int128 | vector.Interval | vector.Span | []byte
}

// column reads or writes the rows of a flat or constant vector as values of type T.
type column[T Value] struct {
	vector *vector.Vector
	values []T
	views  []vector.View
	mask   int
}

// isBytes is known when T is: no other Value has the size of a slice.
func isBytes[T Value]() bool { return unsafe.Sizeof(*new(T)) == unsafe.Sizeof([]byte{}) }

func columnOf[T Value](v *vector.Vector) column[T] {
	if isBytes[T]() {
		return column[T]{vector: v, views: vector.Values[vector.View](v), mask: v.Mask()}
	}
	raw := vector.Values[uint8](v)
	values := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(*new(T))))
	return column[T]{vector: v, values: values, mask: v.Mask()}
}

func (c *column[T]) at(row int) T {
	if isBytes[T]() {
		var value T
		*(*[]byte)(unsafe.Pointer(&value)) = c.views[row&c.mask].Bytes(c.vector.Buffers)
		return value
	}
	return c.values[row&c.mask]
}

func (c *column[T]) set(row int, value T) {
	if isBytes[T]() {
		c.vector.SetBytes(row, *(*[]byte)(unsafe.Pointer(&value)))
	} else {
		c.values[row] = value
	}
}

// Begin resets out to n rows, which are NULL where any argument is.
func Begin(args []*vector.Vector, n int, out *vector.Vector) {
	out.Reset(n)
	for _, arg := range args {
		out.MergeNulls(arg)
	}
}

// Strict1 returns a kernel that calls body for each row whose argument is not NULL.
func Strict1[A, R Value](body func(A) (R, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error { return runStrict1(args, n, out, body) }
}

func runStrict1[A, R Value](args []*vector.Vector, n int, out *vector.Vector, body func(A) (R, error)) error {
	Begin(args, n, out)
	a, results, nulls := columnOf[A](args[0]), columnOf[R](out), out.Nulls
	for row := range n {
		if nulls != nil && nulls[row] {
			continue
		}
		if result, err := body(a.at(row)); err == nil {
			results.set(row, result)
		} else if err = settle(err, out, row); err != nil {
			return err
		}
	}
	return nil
}

// Strict2 is Strict1 for two arguments.
func Strict2[A, B, R Value](body func(A, B) (R, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error { return runStrict2(args, n, out, body) }
}

func runStrict2[A, B, R Value](args []*vector.Vector, n int, out *vector.Vector, body func(A, B) (R, error)) error {
	Begin(args, n, out)
	a, b, results, nulls := columnOf[A](args[0]), columnOf[B](args[1]), columnOf[R](out), out.Nulls
	for row := range n {
		if nulls != nil && nulls[row] {
			continue
		}
		if result, err := body(a.at(row), b.at(row)); err == nil {
			results.set(row, result)
		} else if err = settle(err, out, row); err != nil {
			return err
		}
	}
	return nil
}

// Strict3 is Strict1 for three arguments.
func Strict3[A, B, C, R Value](body func(A, B, C) (R, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error { return runStrict3(args, n, out, body) }
}

func runStrict3[A, B, C, R Value](args []*vector.Vector, n int, out *vector.Vector, body func(A, B, C) (R, error)) error {
	Begin(args, n, out)
	a, b, c := columnOf[A](args[0]), columnOf[B](args[1]), columnOf[C](args[2])
	results, nulls := columnOf[R](out), out.Nulls
	for row := range n {
		if nulls != nil && nulls[row] {
			continue
		}
		if result, err := body(a.at(row), b.at(row), c.at(row)); err == nil {
			results.set(row, result)
		} else if err = settle(err, out, row); err != nil {
			return err
		}
	}
	return nil
}

// Strict is Strict1 for any number of arguments, which the body reads for itself.
func Strict[R Value](body func(args []*vector.Vector, row int) (R, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		return fill(args, out, body)
	}
}

// Rows is Strict, except that the body also sees the rows with NULL arguments.
func Rows[R Value](body func(args []*vector.Vector, row int) (R, error)) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		out.Reset(n)
		return fill(args, out, body)
	}
}

func fill[R Value](args []*vector.Vector, out *vector.Vector, body func([]*vector.Vector, int) (R, error)) error {
	results, nulls := columnOf[R](out), out.Nulls
	for row := range out.Len() {
		if nulls != nil && nulls[row] {
			continue
		}
		if result, err := body(args, row); err == nil {
			results.set(row, result)
		} else if err = settle(err, out, row); err != nil {
			return err
		}
	}
	return nil
}

// Each calls body for each row of out that is not NULL, and makes the row NULL if that returns ErrNull.
func Each(out *vector.Vector, body func(row int) error) error {
	nulls := out.Nulls
	for row := range out.Len() {
		if nulls != nil && nulls[row] {
			continue
		}
		if err := body(row); err != nil {
			if err = settle(err, out, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// Pure1 is Strict1 for a body that always has a result.
func Pure1[A, R Value](body func(A) R) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		a, results, nulls := columnOf[A](args[0]), columnOf[R](out), out.Nulls
		if !isBytes[A]() && !isBytes[R]() && nulls == nil && len(a.values) == n {
			for row, value := range a.values {
				results.values[row] = body(value)
			}
			return nil
		}
		for row := range n {
			if nulls == nil || !nulls[row] {
				results.set(row, body(a.at(row)))
			}
		}
		return nil
	}
}

// Pure2 is Strict2 for a body that always has a result.
func Pure2[A, B, R Value](body func(A, B) R) Func {
	return func(args []*vector.Vector, n int, out *vector.Vector) error {
		Begin(args, n, out)
		a, b, results, nulls := columnOf[A](args[0]), columnOf[B](args[1]), columnOf[R](out), out.Nulls
		for row := range n {
			if nulls == nil || !nulls[row] {
				results.set(row, body(a.at(row), b.at(row)))
			}
		}
		return nil
	}
}

// Loop returns a kernel of one argument whose body has a loop over all values. That spares a call per row, but the body
// also sees what lies under a NULL.
func Loop[A, R vector.Element](body func(values []A, results []R)) Func {
	return Unary(func(in, out *vector.Vector) error {
		out.Reset(in.Len())
		out.MergeNulls(in)
		body(vector.Values[A](in), vector.Values[R](out))
		return nil
	})
}
