package operator

import (
	"cmp"
	"context"
	"reflect"

	"github.com/flint/flint/exec/runtimefilter"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Compiler turns the plan of one stage into producers. It does the work that the stage's tasks share.
type Compiler struct {
	*Runtime
	Context context.Context
	// Listeners are completed by Release.
	core.Listeners
	// background has the outcome of each table that is being built.
	background []chan error
	// Bound is for BoundedScan, once that is compiled.
	BoundedScan *physical.Scan
	Bound       *runtimefilter.TopBound
	// MayStop is set below a limit. LimitedScan, if there is one, has to give only its first Limit rows.
	MayStop     bool
	LimitedScan *physical.Scan
	Limit       int64
	// Divides is set if partitions may be cut to suit the number of slots, and Distributed on a cluster's executor.
	Divides, Distributed bool
	Slots                int
	// Inputs has the stages that the plan names, and Reads how it reads them.
	Inputs map[physical.StageID]*StageInput
	Reads  []physical.Read
	// Err is the first failure. The producers that come out after one must not be used.
	Err error
}

// Fail records a failure. It passes over nil.
func (c *Compiler) Fail(err error) { c.Err = cmp.Or(c.Err, err) }

// SharedArena returns memory that lasts as long as the stage.
func (c *Compiler) SharedArena(owner string) *memory.Arena {
	arena := c.Budget.NewArena(owner)
	arena.Abandoned = c.Context.Done()
	c.OnCompletion(arena.Release)
	return arena
}

// InBackground starts work that Wait waits for.
func (c *Compiler) InBackground(f func() error) {
	outcome := make(chan error, 1)
	c.background = append(c.background, outcome)
	go func() {
		err := parallel.ErrExited
		defer func() { outcome <- err }()
		err = parallel.Protect(f)
	}()
}

// Wait must be called before any producer is used. It returns the first failure.
func (c *Compiler) Wait() error {
	for _, outcome := range c.background {
		c.Fail(<-outcome)
	}
	c.background = nil
	return c.Err
}

// Release frees what the tasks have shared.
func (c *Compiler) Release() {
	_ = c.Wait() // whoever wanted the outcome has had it
	c.Complete()
}

// Compile returns a producer of at least those columns of p that are needed.
func (c *Compiler) Compile(p logical.Plan, needed logical.ColumnSet) Producer {
	compileNode := compilers[reflect.TypeOf(p)]
	if compileNode == nil {
		c.Fail(types.InternalError.Errorf("there is no operator for %T", p))
		return Producer{Columns: p.Output()}
	}
	counters := c.Counters(p)
	made := compileNode(c, p, needed)
	create := made.Create
	made.Create = func(t *Task) Operator {
		reader := t.making
		t.making = counters
		own := create(t)
		t.making = reader
		return &measured{Operator: own, counters: counters}
	}
	return made
}

// compilers has, for each type of physical node, the function that makes its producer.
var compilers = map[reflect.Type]func(*Compiler, logical.Plan, logical.ColumnSet) Producer{}

// Register names the operator for a type of node. The file of each operator calls it at start-up.
func Register[N physical.Node](compile func(c *Compiler, n N, needed logical.ColumnSet) Producer) {
	compilers[reflect.TypeFor[N]()] = func(c *Compiler, p logical.Plan, needed logical.ColumnSet) Producer {
		return compile(c, p.(N), needed)
	}
}

// Input compiles the one input of p, for the columns that p reads and those that it passes on.
func (c *Compiler) Input(p logical.Plan, passed logical.ColumnSet) Producer {
	return c.Compile(logical.Inputs(p)[0], AlsoReading(passed, logical.Exprs(p)...))
}

// Whole compiles p for all its columns.
func (c *Compiler) Whole(p logical.Plan) Producer { return c.Compile(p, logical.SetOf(p.Output())) }

// AlsoReading returns some columns together with those that the expressions read.
func AlsoReading(columns logical.ColumnSet, exprs ...logical.Expr) logical.ColumnSet {
	read := logical.References(exprs...)
	read.AddAll(columns)
	return read
}
