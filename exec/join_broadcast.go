package exec

import (
	"sync/atomic"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
)

// broadcastJoin builds one table for all tasks. With no keys it is a nested loop: every row has the same key.
func (c *compiler) broadcastJoin(shape *joinShape) producer {
	build, _ := shape.Sides()
	input := c.inputs[physical.StageOf(build).ID]
	table := newJoinTable(shape, c.sharedArena(broadcastOwner))
	c.build(table, input)
	if input.rows == 0 && !shape.keepsUnmatchedProbe() {
		return shape.probe.over(shape.columns, func(*task) operator { return noRows{} })
	}
	unfinished := new(atomic.Int64)
	unfinished.Store(int64(shape.probe.partitions))
	return shape.probe.over(shape.columns, func(t *task) operator {
		o := &broadcastOperator{prober: t.newProber(shape), input: shape.probe.create(t), unfinished: unfinished}
		o.table, o.finder = table, table.keys.NewFinder(t.scratch)
		return o
	})
}

// broadcastOperator probes a shared table. The partition that ends last also gives the table's own rows.
type broadcastOperator struct {
	*prober
	input           operator
	unfinished      *atomic.Int64
	probing, isLast bool
}

func (o *broadcastOperator) open(partition int) error {
	o.start(o.input, onlyPass)
	o.probing, o.isLast = true, false
	return o.input.open(partition)
}

func (o *broadcastOperator) next() (*vector.Batch, error) {
	if o.probing {
		if batch, err := o.nextProbed(); batch != nil || err != nil {
			return batch, err
		}
		o.probing = false
		o.isLast = o.unfinished.Add(-1) == 0
	}
	if o.isLast {
		return o.nextBuildRows()
	}
	return nil, nil
}
