package operator

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
)

// Project returns a producer of some expressions over an input, as the given columns.
func Project(input Producer, exprs []logical.Expr, columns []logical.Column) Producer {
	return input.Over(columns, func(t *Task) Operator {
		return &projectOperator{input.Create(t), t.Projection(exprs, input.Columns)}
	})
}

type projectOperator struct {
	Operator
	projection *eval.Projection
}

func (o *projectOperator) Next() (*vector.Batch, error) {
	batch, err := o.Operator.Next()
	if batch == nil || err != nil {
		return nil, err
	}
	return o.projection.Eval(batch)
}
