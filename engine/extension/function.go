package extension

import (
	"cmp"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/encode"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// body is a function for one goroutine: load takes in some rows, and apply computes the i-th of them.
type body[R any] struct {
	load  func(args []*vector.Vector, rows []int32) error
	apply func(i int) (R, error)
}

// Func1 declares a function of one argument.
func Func1[A, R any](f func(A) (R, error)) builtin.Function {
	return scalar([]parameter{parameterOf[A]()}, func(call *builtin.Call) body[R] {
		a := &argument[A]{call: call}
		return body[R]{a.load, func(i int) (R, error) { return f(a.values[i]) }}
	})
}

// Func2 declares a function of two arguments.
func Func2[A, B, R any](f func(A, B) (R, error)) builtin.Function {
	return scalar([]parameter{parameterOf[A](), parameterOf[B]()}, func(call *builtin.Call) body[R] {
		a, b := &argument[A]{call: call}, &argument[B]{call: call, position: 1}
		return body[R]{
			func(args []*vector.Vector, rows []int32) error { return cmp.Or(a.load(args, rows), b.load(args, rows)) },
			func(i int) (R, error) { return f(a.values[i], b.values[i]) },
		}
	})
}

// Func3 declares a function of three arguments.
func Func3[A, B, C, R any](f func(A, B, C) (R, error)) builtin.Function {
	return scalar([]parameter{parameterOf[A](), parameterOf[B](), parameterOf[C]()}, func(call *builtin.Call) body[R] {
		a, b, c := &argument[A]{call: call}, &argument[B]{call: call, position: 1}, &argument[C]{call: call, position: 2}
		return body[R]{
			func(args []*vector.Vector, rows []int32) error {
				return cmp.Or(a.load(args, rows), b.load(args, rows), c.load(args, rows))
			},
			func(i int) (R, error) { return f(a.values[i], b.values[i], c.values[i]) },
		}
	})
}

func scalar[R any](params []parameter, newBody func(*builtin.Call) body[R]) builtin.Function {
	return builtin.Function{Name: "udf", Resolve: resolver[R](params), Compile: func(call *builtin.Call) (kernel.Func, error) {
		encoder, err := encode.NewValueEncoder[R]()
		k := &scalarKernel[R]{body: newBody(call), name: call.Function.Name, params: params, encoder: encoder, dense: vector.New(call.Result)}
		return k.run, err
	}}
}

type scalarKernel[R any] struct {
	body[R]
	name    string
	params  []parameter
	encoder *encode.Encoder[R]
	results []R
	// dense has the results for rows, and places says where each row's is, or -1.
	dense        *vector.Vector
	rows, places []int32
}

func (k *scalarKernel[R]) run(args []*vector.Vector, n int, out *vector.Vector) error {
	k.rows = callable(k.rows, k.params, args, n)
	if err := k.load(args, k.rows); err != nil {
		return err
	}
	k.results = vector.Sized(k.results, len(k.rows))
	err := guard(k.name, func() (err error) {
		for i := 0; i < len(k.results) && err == nil; i++ {
			k.results[i], err = k.apply(i)
		}
		return failure(k.name, err)
	})
	if err != nil {
		return err
	}
	k.dense.Reset(0)
	if err := k.encoder.AppendColumn(k.dense, 0, k.results); err != nil || len(k.rows) == n {
		out.Reference(k.dense)
		return err
	}
	k.places = vector.Sized(k.places, n)
	for i := range k.places {
		k.places[i] = -1
	}
	for i, row := range k.rows {
		k.places[row] = int32(i)
	}
	out.GatherOrNull(k.dense, k.places)
	return nil
}
