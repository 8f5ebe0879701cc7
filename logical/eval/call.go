package eval

import (
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// application runs a kernel: a function's or a cast's.
type application struct {
	kernel      kernel.Func
	operands    []operand // a lambda's has no node
	takesNarrow bool
	args        []*vector.Vector
	out         *vector.Vector
	// arena is set if the kernel may list the elements of its arguments, on the Go heap.
	arena *memory.Arena
	// in and rows are those of the call in progress, for its lambdas.
	in        *vector.Batch
	rows      []int32
	stopwatch stopwatch
}

func (c *compiler) call(n *logical.Call) node {
	a := &application{
		operands: make([]operand, len(n.Args)), args: make([]*vector.Vector, len(n.Args)),
		takesNarrow: n.Function.TakesNarrow, out: c.scratch(n.Result),
		stopwatch: stopwatch{expr: n, report: c.OnSlowCall},
	}
	call := &builtin.Call{Env: c.Env, Function: n.Function, Args: c.describe(n.Args), Result: n.Result, Task: c.Task}
	for i, arg := range n.Args {
		if lambda, ok := arg.(*logical.Lambda); ok {
			call.Args[i].Lambda = c.lambda(lambda, a)
			a.arena = c.Arena
		} else {
			a.operands[i] = c.flat(arg)
		}
	}
	if n.Result.IsNested() {
		a.arena = c.Arena
	}
	kernel, err := n.Function.Compile(call)
	c.fail(err)
	a.kernel = kernel
	return a
}

func (c *compiler) cast(n *logical.Cast) node {
	mode := cast.Default
	if n.Try {
		mode = cast.Try
	} else if n.Store {
		mode = cast.Store
	}
	kernel, err := cast.Compile(c.Env, n.Input.Type(), n.To, mode)
	c.fail(err)
	return &application{
		kernel: kernel, operands: []operand{c.flat(n.Input)}, args: make([]*vector.Vector, 1), takesNarrow: true,
		out: c.scratch(n.To), stopwatch: stopwatch{expr: n, report: c.OnSlowCall},
	}
}

func (a *application) values(in *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	for i, o := range a.operands {
		if o.node != nil {
			if a.args[i], err = o.plain(in, rows, a.takesNarrow); err != nil {
				return nil, err
			}
		}
	}
	if a.arena != nil && a.arena.Most > 0 {
		a.expectElements(len(rows))
	}
	a.in, a.rows = in, rows
	if !a.stopwatch.isDue() {
		return a.out, a.kernel(a.args, len(rows), a.out)
	}
	start := time.Now()
	err = a.kernel(a.args, len(rows), a.out)
	a.stopwatch.stop(start)
	return a.out, err
}

// expectElements has the pacer take fewer rows if those share long arrays or maps, whose elements count for each.
func (a *application) expectElements(rows int) {
	const scratchPerByte = 2
	for _, arg := range a.args {
		if arg != nil && arg.Layout() == vector.Spans {
			a.arena.Expect(scratchPerByte * copiedSize(arg, rows, a.arena.Most))
		}
	}
}

// copiedSize is Batch.CopiedSize for one column of arrays or maps. It only counts the entries if they are all as large.
func copiedSize(v *vector.Vector, rows int, most int64) int64 {
	width, isFixed := fixedWidth(v.Children)
	if !isFixed || v.Encoding != vector.Flat {
		column := vector.Batch{Columns: []*vector.Vector{v}}
		return column.CopiedSize(0, rows, most)
	}
	var entries int64
	for _, span := range vector.Values[vector.Span](v)[:rows] {
		entries += int64(span.Len)
	}
	return entries*width + int64(rows*vector.Spans.Width())
}

// fixedWidth returns the bytes in a row of some flat vectors, unless they have arrays, maps or long strings.
func fixedWidth(vectors []*vector.Vector) (width int64, ok bool) {
	for _, v := range vectors {
		inner, ok := fixedWidth(v.Children)
		if !ok || v.Layout() == vector.Spans || len(v.Buffers) > 0 {
			return 0, false
		}
		width += inner + int64(v.Layout().Width())
	}
	return width, true
}

// lambda compiles the body over a batch of its own: the parameters, then the outer columns that it reads.
func (c *compiler) lambda(n *logical.Lambda, caller *application) builtin.Lambda {
	columns := append([]logical.Column(nil), n.Params...)
	var captured []int
	logical.EachReference(n, func(column logical.Column) {
		if logical.IndexOf(columns, column.ID) < 0 {
			columns, captured = append(columns, column), append(captured, c.position(column))
		}
	})
	inner := newCompiler(c.Context, columns)
	inner.OnSlowCall = nil // the body's time is part of its caller's
	body := inner.flat(n.Body)
	c.fail(inner.err)
	batch := vector.NewBatch(c.Arena, logical.TypesOf(columns))
	var outerRows []int32
	return func(params []*vector.Vector, rows []int32) (*vector.Vector, error) {
		if len(rows) == 0 {
			body.scratch.Reset(0)
			return body.scratch, nil
		}
		batch.Len = len(rows)
		copy(batch.Columns, params[:len(n.Params)])
		if len(captured) > 0 {
			outerRows = vector.Sized(outerRows, len(rows))
			for i, row := range rows {
				outerRows[i] = caller.rows[row]
			}
		}
		for i, position := range captured {
			batch.Columns[len(n.Params)+i].Gather(caller.in.Columns[position], outerRows)
		}
		return body.flat(batch, vector.Sequence(batch.Len))
	}
}
