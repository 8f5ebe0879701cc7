package exec

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
)

// project returns a producer of some expressions over an input, as the given columns.
func project(input producer, exprs []logical.Expr, columns []logical.Column) producer {
	return input.over(columns, func(t *task) operator {
		return &projectOperator{input.create(t), t.projection(exprs, input.columns)}
	})
}

type projectOperator struct {
	operator
	projection *eval.Projection
}

func (o *projectOperator) next() (*vector.Batch, error) {
	batch, err := o.operator.next()
	if batch == nil || err != nil {
		return nil, err
	}
	return o.projection.Eval(batch)
}
