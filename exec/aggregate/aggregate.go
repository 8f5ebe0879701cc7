package aggregate

import (
	"cmp"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileCompleteAggregate)
	operator.Register(compileFinalAggregate)
}

func compileCompleteAggregate(c *operator.Compiler, n *physical.Aggregate, _ logical.ColumnSet) operator.Producer {
	return aggregateOver(computeOperands(c.Input(n, logical.ColumnSet{}), &n.Aggregate), n.Columns, c.Counters(n))
}

func compileFinalAggregate(c *operator.Compiler, n *physical.FinalAggregate, _ logical.ColumnSet) operator.Producer {
	return aggregateOver(stateOperands(c.Whole(n.Input), n.KeyCount, n.Calls), n.Columns, c.Counters(n))
}

func aggregateOver(input *operands, output []logical.Column, counters *metrics.Operator) operator.Producer {
	turn := make(chan struct{}, 1)
	return input.Over(output, func(t *operator.Task) operator.Operator {
		groups := newGroupTable(t, input, logical.TypesOf(output[input.keyCount:]), output, counters)
		return &aggregateOperator{
			groupTable: groups, input: input.Create(t), spilled: &spilledStates{groupTable: groups, turn: turn},
			overflow: newOverflow(t, logical.TypesOf(input.Columns), input.keyCount, 1, counters), some: t.NewBatch(input.Columns),
		}
	})
}

// aggregateOperator gives the results of the groups in a partition. When memory runs short it makes no more groups:
// the rows of others overflow, and each part of them is aggregated in the same way afterwards. If the states of the
// groups that it has go on growing, they are spilled too.
type aggregateOperator struct {
	*groupTable
	input    operator.Operator
	unread   bool
	overflow *overflow
	spilled  *spilledStates
	// held is what the arena kept from an earlier partition. It is there anyway, so only growth beyond it counts.
	held int64
	some *vector.Batch
}

func (o *aggregateOperator) Open(partition int) error {
	o.unread = true
	o.overflow.reset()
	return o.input.Open(partition)
}

func (o *aggregateOperator) Next() (*vector.Batch, error) {
	if o.unread {
		o.unread = false
		if err := o.load(o.input); err != nil {
			return nil, err
		}
	}
	for {
		if batch, err := o.nextResults(); batch != nil || err != nil {
			return batch, err
		}
		part := o.overflow.nextPart()
		if part == nil {
			return nil, nil
		}
		if err := o.load(part); err != nil {
			return nil, err
		}
	}
}

func (o *aggregateOperator) nextResults() (*vector.Batch, error) {
	if o.spilled.isUsed {
		return o.spilled.emitMerged()
	}
	return o.emit(true)
}

func (o *aggregateOperator) load(source operator.Source) error {
	o.spilled.clear()
	o.reset()
	o.held = o.arena.Used()
	defer o.settle()
	if err := operator.Drain(o.inSteps(source), o.addOrSpill); err != nil {
		return err
	}
	o.arena.Settle()
	if err := cmp.Or(o.overflow.close(), o.finishDistinct()); err != nil {
		return err
	}
	return o.spilled.finish()
}

func (o *aggregateOperator) addOrSpill(batch *vector.Batch) error {
	if o.overflow.isOpen {
		return o.addKnown(batch)
	}
	if err := o.add(batch); err != nil {
		return err
	}
	isShort := o.growingIsShort()
	isFull := isShort || o.overflow.isOverThreshold(o.arena) || o.arena.Used() > o.held && o.overflow.isNeeded(o.arena)
	if isFull && len(o.keyTypes) > 0 {
		o.overflow.open(o.table)
		o.arena.Settle()
	}
	if isShort {
		return o.spilled.spill()
	}
	return o.task.Cancelled()
}

// addKnown adds the rows that have a group, and lets the others overflow.
func (o *aggregateOperator) addKnown(batch *vector.Batch) error {
	found, groups, err := o.overflow.spillAbsent(batch)
	if len(found) == 0 || err != nil {
		return cmp.Or(err, o.task.Cancelled())
	}
	o.some.Gather(batch, found)
	if err := o.update(o.some, groups, o.len()); err != nil {
		return err
	}
	return o.spillGrowingIfShort()
}

func (o *aggregateOperator) growingIsShort() bool {
	return len(o.growing) > 0 && o.spilled.isWorthwhile() && o.overflow.isNeeded(o.growingArena)
}

func (o *aggregateOperator) spillGrowingIfShort() error {
	if o.growingIsShort() {
		return o.spilled.spill()
	}
	return o.task.Cancelled()
}

func (o *aggregateOperator) finishDistinct() error {
	for _, call := range o.calls {
		if call.distinct == nil {
			continue
		}
		if err := call.distinct.endInput(); err != nil {
			return err
		}
	}
	for _, call := range o.calls {
		if call.distinct == nil {
			continue
		}
		if err := call.distinct.finish(o.spillGrowingIfShort); err != nil {
			return err
		}
	}
	return nil
}
