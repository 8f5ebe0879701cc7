package exec

import (
	"cmp"
	"context"
	"reflect"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/types"
)

// compiler turns the plan of one stage into producers. It does the work that the stage's tasks share.
type compiler struct {
	*runtime
	ctx    context.Context
	arenas []*memory.Arena
	// background has the outcome of each table that is being built, and promised is the size of those.
	background []chan error
	promised   int64
	// bound is for the scan that is bounded, once that is compiled.
	bounded *physical.Scan
	bound   *topBound
	// divides is set if partitions may be cut to suit the number of slots, and distributed on a cluster's executor.
	divides, distributed bool
	slots                int
	// inputs has the stages that the plan names, and reads how it reads them.
	inputs map[physical.StageID]*stageInput
	reads  []physical.Read
	// err is the first failure. The producers that come out after one must not be used.
	err error
}

func (c *compiler) fail(err error) { c.err = cmp.Or(c.err, err) }

// sharedArena returns memory that lasts as long as the stage.
func (c *compiler) sharedArena(owner string) *memory.Arena {
	arena := c.Budget.NewArena(owner)
	arena.Abandoned, c.arenas = c.ctx.Done(), append(c.arenas, arena)
	return arena
}

func (c *compiler) inBackground(f func() error) {
	outcome := make(chan error, 1)
	c.background = append(c.background, outcome)
	go func() {
		err := parallel.ErrExited
		defer func() { outcome <- err }()
		err = parallel.Protect(f)
	}()
}

// wait must be called before any producer is used. It returns the first failure.
func (c *compiler) wait() error {
	for _, outcome := range c.background {
		c.fail(<-outcome)
	}
	c.background, c.promised = nil, 0
	return c.err
}

func (c *compiler) release() {
	_ = c.wait() // whoever wanted the outcome has had it
	for _, arena := range c.arenas {
		arena.Release()
	}
}

// compile returns a producer of at least those columns of p that are needed.
func (c *compiler) compile(p logical.Plan, needed logical.ColumnSet) producer {
	compileNode := compilers[reflect.TypeOf(p)]
	if compileNode == nil {
		c.fail(types.InternalError.Errorf("there is no operator for %T", p))
		return producer{columns: p.Output()}
	}
	counters := c.counters(p)
	made := compileNode(c, p, needed)
	create := made.create
	made.create = func(t *task) operator { return &measured{operator: create(t), counters: counters} }
	return made
}

// compilers has, for each type of physical node, the function that makes its producer.
var compilers = map[reflect.Type]func(*compiler, logical.Plan, logical.ColumnSet) producer{}

// register names the operator for a type of node. The file of each operator calls it at start-up.
func register[N physical.Node](compile func(c *compiler, n N, needed logical.ColumnSet) producer) {
	compilers[reflect.TypeFor[N]()] = func(c *compiler, p logical.Plan, needed logical.ColumnSet) producer {
		return compile(c, p.(N), needed)
	}
}

// input compiles the one input of p, for the columns that p reads and those that it passes on.
func (c *compiler) input(p logical.Plan, passed logical.ColumnSet) producer {
	return c.compile(logical.Inputs(p)[0], alsoReading(passed, logical.Exprs(p)...))
}

// whole compiles p for all its columns.
func (c *compiler) whole(p logical.Plan) producer { return c.compile(p, logical.SetOf(p.Output())) }

func alsoReading(columns logical.ColumnSet, exprs ...logical.Expr) logical.ColumnSet {
	read := logical.References(exprs...)
	read.AddAll(columns)
	return read
}
