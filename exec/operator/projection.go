package operator

import (
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
)

// Project returns a producer of some expressions over an input, as the given columns.
func Project(input Producer, exprs []logical.Expr, columns []logical.Column) Producer {
	return input.Over(columns, func(t *Task) Operator {
		return &projectOperator{input: input.Create(t), projection: t.Projection(exprs, input.Columns)}
	})
}

type projectOperator struct {
	input      Operator
	projection *eval.Projection
	// The rows of batch from at on are still to be computed.
	batch *vector.Batch
	at    int
}

func (o *projectOperator) Open(partition int) error {
	o.batch = nil
	return o.input.Open(partition)
}

func (o *projectOperator) Next() (*vector.Batch, error) {
	if o.batch == nil || o.at == o.batch.Len {
		batch, err := o.input.Next()
		o.batch, o.at = batch, 0
		if batch == nil || err != nil {
			return nil, err
		}
	}
	computed, err := o.projection.EvalFrom(o.batch, o.at)
	if err != nil {
		return nil, err
	}
	o.at += computed.Len
	return computed, nil
}
