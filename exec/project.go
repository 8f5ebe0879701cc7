package exec

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/physical"
)

func init() {
	register((*compiler).project)
	register((*compiler).filter)
	register((*compiler).expand)
}

func (c *compiler) project(n *physical.Project, _ logical.ColumnSet) producer {
	return project(c.input(n, logical.ColumnSet{}), n.Exprs, n.Columns)
}

func (c *compiler) filter(n *physical.Filter, needed logical.ColumnSet) producer {
	input := c.input(n, needed)
	kept := subsetOf(input.columns, needed)
	return input.over(kept.columns, func(t *task) operator {
		return &filterOperator{input.create(t), t.predicate(n.Condition, input.columns), kept, t.newBatch(kept.columns)}
	})
}

type filterOperator struct {
	operator
	predicate *eval.Predicate
	kept      subset
	out       *vector.Batch
}

func (o *filterOperator) next() (*vector.Batch, error) {
	for {
		batch, err := o.operator.next()
		if batch == nil || err != nil {
			return nil, err
		}
		rows, err := o.predicate.Select(batch)
		if err != nil {
			return nil, err
		}
		if o.out.Len = len(rows); len(rows) > 0 {
			o.kept.keep(o.out.Columns, batch, rows)
			return o.out, nil
		}
	}
}

func (c *compiler) expand(n *physical.Expand, _ logical.ColumnSet) producer {
	input := c.input(n, logical.ColumnSet{})
	return input.over(n.Columns, func(t *task) operator {
		o := &expandOperator{input: input.create(t)}
		for _, exprs := range n.Projections {
			o.projections = append(o.projections, t.projection(exprs, input.columns))
		}
		return o
	})
}

type expandOperator struct {
	input operator
	// pending is the projections that batch has not been through.
	projections, pending []*eval.Projection
	batch                *vector.Batch
}

func (o *expandOperator) open(partition int) error {
	o.pending = nil
	return o.input.open(partition)
}

func (o *expandOperator) next() (_ *vector.Batch, err error) {
	if len(o.pending) == 0 {
		if o.batch, err = o.input.next(); o.batch == nil || err != nil {
			return nil, err
		}
		o.pending = o.projections
	}
	projection := o.pending[0]
	o.pending = o.pending[1:]
	return projection.Eval(o.batch)
}
