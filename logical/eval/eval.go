package eval

import (
	"time"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/collate"
)

// Context is where expressions will run. Task and Arena may be nil.
type Context struct {
	Env   *kernel.Env
	Task  *builtin.Task
	Arena *memory.Arena
	// MostBytes, unless it is 0, is about the most that EvalFrom or Select holds for more than one row. It needs an Arena.
	MostBytes int64
	// OnSlowCall, if set, is told of calls of functions and casts that took long, without their arguments.
	OnSlowCall func(logical.Expr, time.Duration)

	// mostEntries, unless it is 0, is the size of the largest dictionary whose entries are computed.
	mostEntries int
}

// A node computes some rows of a batch, as a vector that has only those. The rows ascend, and there is at least one.
type node interface {
	values(in *vector.Batch, rows []int32) (*vector.Vector, error)
}

// A selector returns those of the rows for which a condition is true, as a loan.
type selector interface {
	selectTrue(in *vector.Batch, rows []int32) ([]int32, error)
}

// Projection computes several expressions over the same rows.
type Projection struct {
	pacer
	nodes []node
	out   vector.Batch
}

// Projection compiles expressions over batches that have the given columns.
func (c Context) Projection(exprs []logical.Expr, input []logical.Column) (*Projection, error) {
	p := &Projection{out: vector.Batch{Columns: make([]*vector.Vector, len(exprs))}}
	return p, p.start(c, input, exprs, func(compiler *compiler) { p.nodes = compiler.nodes(exprs) })
}

// EvalFrom is Eval for as many of the rows, from one on, as fit in the context's MostBytes; at least for one.
func (p *Projection) EvalFrom(in *vector.Batch, from int) (*vector.Batch, error) {
	_, err := p.run(in, from, func(some *vector.Batch) error {
		_, err := p.Eval(some)
		return err
	})
	return &p.out, err
}

// Eval returns a column for each expression, in any encoding. The batch must have rows. It suits expressions that
// make nothing much larger than what they read.
func (p *Projection) Eval(in *vector.Batch) (*vector.Batch, error) {
	rows := vector.Sequence(in.Len)
	for i, n := range p.nodes {
		column, err := n.values(in, rows)
		if err != nil {
			return nil, err
		}
		p.out.Columns[i] = column
	}
	p.out.Len = in.Len
	return &p.out, nil
}

// Predicate finds the rows for which a condition is true.
type Predicate struct {
	pacer
	root   selector
	passed []int32
}

// Predicate compiles a condition over batches that have the given columns.
func (c Context) Predicate(condition logical.Expr, input []logical.Column) (*Predicate, error) {
	p := &Predicate{}
	return p, p.start(c, input, []logical.Expr{condition}, func(compiler *compiler) { p.root = compiler.selector(condition) })
}

// Select returns the rows that pass, ascending, which the caller must not change. The batch must have rows.
func (p *Predicate) Select(in *vector.Batch) ([]int32, error) {
	var rows []int32
	test := func(some *vector.Batch) (err error) {
		rows, err = p.root.selectTrue(some, vector.Sequence(some.Len))
		return err
	}
	p.passed = p.passed[:0]
	for from := 0; from < in.Len; {
		n, err := p.run(in, from, test)
		if n == in.Len || err != nil {
			return rows, err
		}
		for _, row := range rows {
			p.passed = append(p.passed, row+int32(from))
		}
		from += n
	}
	return p.passed, nil
}

// IsFoldable reports whether e has the same value for every row, and can be computed with no plan.
func IsFoldable(e logical.Expr) bool {
	return logical.References(e).Len() == 0 && logical.IsDeterministic(e) && !logical.HasSubquery(e)
}

// Constant computes an expression that reads no column, as a constant of one row that the caller owns.
func Constant(env *kernel.Env, e logical.Expr) (*vector.Vector, error) {
	if literal, ok := e.(*logical.Literal); ok {
		return literal.Value, nil
	}
	compiler := newCompiler(Context{Env: env}, nil)
	root := compiler.node(collate.LowerExpr(e))
	if compiler.err != nil {
		return nil, compiler.err
	}
	value, err := root.values(&vector.Batch{Len: 1}, vector.Sequence(1))
	if err != nil {
		return nil, err
	}
	constant := vector.New(e.Type())
	constant.AppendRow(value, 0)
	constant.Encoding = vector.Constant
	return constant, nil
}

// Describe returns what a function may know of its arguments before it sees a row.
func Describe(env *kernel.Env, args []logical.Expr) []builtin.Arg {
	return newCompiler(Context{Env: env}, nil).describe(args)
}

func (c *compiler) describe(args []logical.Expr) []builtin.Arg {
	described := make([]builtin.Arg, len(args))
	for i, arg := range args {
		described[i].Type = arg.Type()
		if lambda, ok := arg.(*logical.Lambda); ok {
			described[i].Arity = len(lambda.Params)
		} else if c.factsOf(arg).foldable() {
			// One that fails is no constant: it raises its error when a row reaches it.
			described[i].Constant, _ = Constant(c.Env, arg)
		}
	}
	return described
}
