package basic

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileProject)
	operator.Register(compileFilter)
	operator.Register(compileExpand)
}

func compileProject(c *operator.Compiler, n *physical.Project, _ logical.ColumnSet) operator.Producer {
	return operator.Project(c.Input(n, logical.ColumnSet{}), n.Exprs, n.Columns)
}

func compileFilter(c *operator.Compiler, n *physical.Filter, needed logical.ColumnSet) operator.Producer {
	input := c.Input(n, needed)
	kept := operator.SubsetOf(input.Columns, needed)
	return input.Over(kept.Columns, func(t *operator.Task) operator.Operator {
		return &filterOperator{input.Create(t), t.Predicate(n.Condition, input.Columns), kept, t.NewBatch(kept.Columns)}
	})
}

type filterOperator struct {
	operator.Operator
	predicate *eval.Predicate
	kept      operator.Subset
	out       *vector.Batch
}

func (o *filterOperator) Next() (*vector.Batch, error) {
	for {
		batch, err := o.Operator.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		rows, err := o.predicate.Select(batch)
		if err != nil {
			return nil, err
		}
		o.out.Len = len(rows)
		if len(rows) > 0 {
			o.kept.Keep(o.out.Columns, batch, rows)
			return o.out, nil
		}
	}
}

func compileExpand(c *operator.Compiler, n *physical.Expand, _ logical.ColumnSet) operator.Producer {
	input := c.Input(n, logical.ColumnSet{})
	return input.Over(n.Columns, func(t *operator.Task) operator.Operator {
		o := &expandOperator{input: input.Create(t)}
		for _, exprs := range n.Projections {
			o.projections = append(o.projections, t.Projection(exprs, input.Columns))
		}
		return o
	})
}

type expandOperator struct {
	input operator.Operator
	// pending is the projections that batch has not been through. The first has had the rows before at.
	projections, pending []*eval.Projection
	batch                *vector.Batch
	at                   int
}

func (o *expandOperator) Open(partition int) error {
	o.pending, o.at = nil, 0
	return o.input.Open(partition)
}

func (o *expandOperator) Next() (_ *vector.Batch, err error) {
	if len(o.pending) == 0 {
		o.batch, err = o.input.Next()
		if o.batch == nil || err != nil {
			return nil, err
		}
		o.pending = o.projections
	}
	computed, err := o.pending[0].EvalFrom(o.batch, o.at)
	if err != nil {
		return nil, err
	}
	o.at += computed.Len
	if o.at == o.batch.Len {
		o.pending, o.at = o.pending[1:], 0
	}
	return computed, nil
}
