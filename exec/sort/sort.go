package sort

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileOrderBy)
	operator.Register(compileSort)
}

// compileOrderBy has nothing to do: the planner has seen to it that the input is in order.
func compileOrderBy(c *operator.Compiler, n *physical.OrderBy, needed logical.ColumnSet) operator.Producer {
	return c.Compile(n.Input, needed)
}

func compileSort(c *operator.Compiler, n *physical.Sort, needed logical.ColumnSet) operator.Producer {
	input, kept, positions := operator.WithComputed(c.Input(n, needed), needed, operator.KeyExprs(n.Keys))
	orders := operator.OrdersOf(n.Keys)
	counters := c.Counters(n)
	return input.Over(kept.Columns, func(t *operator.Task) operator.Operator {
		buffer := newSortBuffer(t, "a sort", input.Columns, positions, orders, counters)
		return &sortOperator{externalSort: newExternalSort(buffer, len(kept.Columns), counters), input: input.Bounded().Create(t)}
	})
}

type sortOperator struct {
	*externalSort
	input  operator.Operator
	unread bool
}

func (o *sortOperator) Open(partition int) error {
	o.unread = true
	o.reset()
	return o.input.Open(partition)
}

func (o *sortOperator) Next() (*vector.Batch, error) {
	if o.unread {
		o.unread = false
		if err := operator.Drain(o.input, o.add); err != nil {
			return nil, err
		}
		if err := o.finish(); err != nil {
			return nil, err
		}
	}
	return o.nextSorted()
}

func (o *sortOperator) add(batch *vector.Batch) error {
	o.rows.AppendAll(batch)
	if o.isFull() {
		return o.spill()
	}
	return nil
}
