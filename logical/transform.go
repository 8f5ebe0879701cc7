package logical

import (
	"iter"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// Batches gives flat batches, each as a loan until the next, and ends after any error.
type Batches = iter.Seq2[*vector.Batch, error]

// TransformFunc computes one partition from another.
type TransformFunc func(task *core.Task, input Batches) Batches

// BindTransform checks the columns that a function is to read, and returns it with the columns that it gives.
type BindTransform func(input types.Schema, env *kernel.Env) (TransformFunc, types.Schema, error)

// Origin tells another process how to get a Go function: it is the one with an index among those that a declared job
// passes to Datasets, when it is called with some arguments.
type Origin struct {
	Job   string
	Args  []byte
	Index int
}

// Transform passes the Args of each partition's rows through a Go function, about which nothing is known. With
// Grouped, the rows with an equal first argument are in one partition, and each is sorted by it.
type Transform struct {
	Name string
	Run  TransformFunc
	// Origin is nil unless a declared job made the node. Bound is the columns that Run was made for.
	Origin  *Origin
	Bound   types.Schema
	Args    []Expr
	Grouped bool
	// IsForeign is set if Run hands the rows to another language.
	IsForeign bool
	Columns   []Column
	Input     Plan
}

// Output implements Plan.
func (n *Transform) Output() []Column { return n.Columns }

// Fields implements Plan.
func (n *Transform) Fields(v Visitor) Plan {
	c := *n
	v.Exprs(&c.Args)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return Rebuilt(v, n, c)
}
