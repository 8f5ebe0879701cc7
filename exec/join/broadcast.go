package join

import (
	"sync/atomic"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/physical"
)

// broadcastJoin builds one table for all tasks. With no keys it is a nested loop: every row has the same key.
func broadcastJoin(c *operator.Compiler, shape *joinShape) operator.Producer {
	build, _ := shape.Sides()
	input := c.Inputs[physical.StageOf(build).ID]
	table := newJoinTable(shape, broadcastArena(c), c.BatchBytes)
	startBuild(c, table, input)
	if input.Rows == 0 && !shape.keepsUnmatchedProbe() {
		return shape.probe.Over(shape.columns, func(*operator.Task) operator.Operator { return operator.NoRows{} })
	}
	unfinished := new(atomic.Int64)
	unfinished.Store(int64(shape.probe.Partitions))
	return shape.probe.Over(shape.columns, func(t *operator.Task) operator.Operator {
		o := &broadcastOperator{prober: newProber(t, shape), input: shape.probe.Create(t), unfinished: unfinished}
		o.table, o.finder = table, table.keys.NewFinder(t.Scratch)
		return o
	})
}

// broadcastOperator probes a shared table. The partition that ends last also gives the table's own rows.
type broadcastOperator struct {
	*prober
	input           operator.Operator
	unfinished      *atomic.Int64
	probing, isLast bool
}

func (o *broadcastOperator) Open(partition int) error {
	o.start(o.input, onlyPass)
	o.probing, o.isLast = true, false
	return o.input.Open(partition)
}

func (o *broadcastOperator) Next() (*vector.Batch, error) {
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
