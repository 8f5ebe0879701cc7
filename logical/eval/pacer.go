package eval

import (
	"context"
	"math"
	"slices"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// pacer finds how many rows some expressions can be computed for at once. No function says how large its results will
// be, so it tries: their arena refuses to grow past MostBytes, and they are then compiled afresh and given fewer rows.
// Volatile expressions cannot be computed twice, so they start with one row, and get more while they take little.
type pacer struct {
	context  Context
	input    []logical.Column
	compile  func(*compiler)
	volatile bool
	// mostRows doubles after patience steps in a row have had that many. Each refusal makes the pacer more patient.
	mostRows, steps, patience int
	some                      *vector.Batch
}

func (p *pacer) start(c Context, input []logical.Column, exprs []logical.Expr, compile func(*compiler)) error {
	*p = pacer{context: c, input: input, compile: compile, mostRows: math.MaxInt32, patience: 1}
	if c.MostBytes > 0 {
		p.context.Arena = c.Arena.NewChild("an expression").Advising("compute smaller values")
		p.volatile = slices.ContainsFunc(exprs, func(e logical.Expr) bool { return !logical.IsDeterministic(e) })
	}
	if p.volatile {
		p.mostRows = 1
	}
	return p.compileAfresh()
}

func (p *pacer) compileAfresh() error {
	compiler := newCompiler(p.context, p.input)
	p.compile(compiler)
	return compiler.err
}

// run passes some rows, from one on, to compute, and returns how many.
func (p *pacer) run(in *vector.Batch, from int, compute func(*vector.Batch) error) (rows int, _ error) {
	arena, most := p.context.Arena, p.context.MostBytes
	for {
		rows = min(in.Len-from, p.mostRows)
		if p.volatile {
			rows = min(rows, in.RowsWithin(from, most/4))
		}
		if rows < in.Len && p.context.Env.Context.Err() != nil {
			return 0, context.Cause(p.context.Env.Context)
		}
		some := p.slice(in, from, rows)
		if most == 0 || p.volatile || rows == 1 {
			err := compute(some)
			p.succeeded(rows)
			return rows, err
		}
		err := p.try(some, compute)
		if err == nil || !arena.WasRefused(err) {
			p.succeeded(rows)
			return rows, err
		}
		const mostPatience = 256
		p.mostRows = max(rows/4, 1)
		p.context.mostEntries = p.mostRows
		p.steps = 0
		p.patience = min(4*p.patience, mostPatience)
		arena.Release()
		if err := p.compileAfresh(); err != nil {
			return 0, err
		}
	}
}

func (p *pacer) try(some *vector.Batch, compute func(*vector.Batch) error) (err error) {
	arena := p.context.Arena
	arena.Most = p.context.MostBytes
	defer func() { arena.Most = 0 }()
	defer memory.Catch(&err)
	return compute(some)
}

func (p *pacer) succeeded(rows int) {
	if rows < p.mostRows || p.volatile && p.context.Arena.Used() > p.context.MostBytes/2 {
		return
	}
	p.steps++
	if p.steps == p.patience {
		p.steps = 0
		p.mostRows *= 2
	}
}

func (p *pacer) slice(in *vector.Batch, from, rows int) *vector.Batch {
	if rows == in.Len {
		return in
	}
	if p.some == nil {
		p.some = vector.NewBatch(nil, logical.TypesOf(p.input))
	}
	p.some.Slice(in, from, from+rows)
	return p.some
}
