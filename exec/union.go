package exec

import (
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	register((*compiler).union)
	register((*compiler).coalesce)
}

// union has the partitions of all its inputs, one after another.
func (c *compiler) union(n *physical.Union, _ logical.ColumnSet) producer {
	inputs, ends := make([]producer, len(n.Inputs)), make([]int, len(n.Inputs))
	total := 0
	for i, input := range n.Inputs {
		inputs[i] = c.whole(input)
		total += inputs[i].partitions
		ends[i] = total
	}
	return producer{columns: n.Columns, partitions: total, create: func(t *task) operator {
		return &unionOperator{task: t, inputs: inputs, ends: ends, current: -1}
	}}
}

type unionOperator struct {
	operator
	task    *task
	inputs  []producer
	ends    []int
	current int
}

func (o *unionOperator) open(partition int) error {
	at, _ := slices.BinarySearch(o.ends, partition+1)
	if at != o.current {
		// A task meets partitions in ascending order, so it is done with the input before.
		if o.operator, o.current = o.inputs[at].create(o.task), at; o.task.err != nil {
			return o.task.err
		}
	}
	return o.operator.open(partition - o.ends[at] + o.inputs[at].partitions)
}

func (c *compiler) coalesce(n *physical.Coalesce, needed logical.ColumnSet) producer {
	return shrink(c.input(n, needed), n.Partitions)
}

// shrink merges neighbouring partitions, so that there are at most count.
func shrink(input producer, count int) producer {
	count = max(min(count, input.partitions), 1)
	return producer{columns: input.columns, partitions: count, create: func(t *task) operator {
		return &shrinkOperator{input: input.create(t), before: input.partitions, after: count}
	}}
}

type shrinkOperator struct {
	input         operator
	before, after int
	at, end       int
}

func (o *shrinkOperator) open(partition int) error {
	if o.at, o.end = partition*o.before/o.after, (partition+1)*o.before/o.after; o.at == o.end {
		return nil
	}
	return o.input.open(o.at)
}

func (o *shrinkOperator) next() (*vector.Batch, error) {
	for o.at < o.end {
		if batch, err := o.input.next(); batch != nil || err != nil {
			return batch, err
		}
		if o.at++; o.at < o.end {
			if err := o.input.open(o.at); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}
