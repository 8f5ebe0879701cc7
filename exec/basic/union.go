package basic

import (
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileUnion)
	operator.Register(compileCoalesce)
}

// compileUnion has the partitions of all its inputs, one after another.
func compileUnion(c *operator.Compiler, n *physical.Union, _ logical.ColumnSet) operator.Producer {
	inputs := make([]operator.Producer, len(n.Inputs))
	ends := make([]int, len(n.Inputs))
	total := 0
	for i, input := range n.Inputs {
		inputs[i] = c.Whole(input)
		total += inputs[i].Partitions
		ends[i] = total
	}
	return operator.Producer{Columns: n.Columns, Partitions: total, Create: func(t *operator.Task) operator.Operator {
		o := &unionOperator{task: t, inputs: inputs, ends: ends, current: -1, scope: t.NewScope()}
		t.OnCompletion(func() { o.scope.Complete() })
		return o
	}}
}

type unionOperator struct {
	operator.Operator
	task   *operator.Task
	inputs []operator.Producer
	ends   []int
	// current is the input that has an operator, in a scope of its own.
	current int
	scope   *operator.Task
}

func (o *unionOperator) Open(partition int) error {
	at, _ := slices.BinarySearch(o.ends, partition+1)
	if at != o.current {
		// A task meets partitions in ascending order, so it is done with the input before.
		o.scope.Complete()
		o.scope = o.task.NewNumbering()
		o.Operator = o.inputs[at].Create(o.scope)
		o.current = at
		if o.scope.Err != nil {
			return o.scope.Err
		}
	}
	o.scope.Place.Partition = partition - o.ends[at] + o.inputs[at].Partitions
	return o.Operator.Open(o.scope.Place.Partition)
}

func compileCoalesce(c *operator.Compiler, n *physical.Coalesce, needed logical.ColumnSet) operator.Producer {
	return shrink(c.Input(n, needed), n.Partitions)
}

// shrink merges neighbouring partitions, so that there are at most count.
func shrink(input operator.Producer, count int) operator.Producer {
	count = max(min(count, input.Partitions), 1)
	return operator.Producer{Columns: input.Columns, Partitions: count, Create: func(t *operator.Task) operator.Operator {
		scope := t.NewNumbering()
		t.OnCompletion(scope.Complete)
		o := &shrinkOperator{input: input.Create(scope), scope: scope, before: input.Partitions, after: count}
		t.Fail(scope.Err)
		return o
	}}
}

type shrinkOperator struct {
	input         operator.Operator
	scope         *operator.Task
	before, after int
	at, end       int
}

func (o *shrinkOperator) Open(partition int) error {
	o.at, o.end = partition*o.before/o.after, (partition+1)*o.before/o.after
	if o.at == o.end {
		return nil
	}
	return o.openInput()
}

func (o *shrinkOperator) openInput() error {
	o.scope.Place.Partition = o.at
	return o.input.Open(o.at)
}

func (o *shrinkOperator) Next() (*vector.Batch, error) {
	for o.at < o.end {
		if batch, err := o.input.Next(); batch != nil || err != nil {
			return batch, err
		}
		o.at++
		if o.at < o.end {
			if err := o.openInput(); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}
