package aggregate

import (
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() { operator.Register(compilePartialAggregate) }

const (
	// maxPartialGroups is how many groups a hashed table may have before its cache misses cost more than it saves.
	maxPartialGroups = 1 << 18
	// A table is judged at trialGroups. If it has not merged rows by minReduction, bypassRows go around it.
	trialGroups  = 1 << 16
	minReduction = 1.1
	bypassRows   = 16 * trialGroups
	// Where equal keys come together, a table of clusteredGroups merges as much as a larger one, and stays in cache.
	clusteredGroups = 1 << 15
)

func compilePartialAggregate(c *operator.Compiler, n *physical.PartialAggregate, _ logical.ColumnSet) operator.Producer {
	input := computeOperands(c.Input(n, logical.ColumnSet{}), &n.Aggregate)
	counters := c.Counters(n)
	made := input.Over(n.Columns, func(t *operator.Task) operator.Operator {
		groups := newGroupTable(t, input, n.Results, n.Columns, counters)
		if t.Err == nil {
			groups.reset()
		}
		return &partialOperator{groupTable: groups, input: input.Create(t), perPartition: n.MergesInOrder()}
	})
	made.HoldsBack = !n.MergesInOrder()
	return made
}

// partialOperator merges the rows of a group for as long as that pays, over all the partitions of its task. It gives
// the states up whenever its table is too large, so it never spills.
type partialOperator struct {
	*groupTable
	input operator.Operator
	// steps is the open partition of the input.
	steps        operator.Source
	perPartition bool

	ended, flushing bool
	// lent is set while the states hold the single rows of the last batch.
	lent bool
	// taken counts the rows in the table, and bypass those that are still to go around it.
	taken, bypass int
	held          int64
	single        vector.Batch
}

func (o *partialOperator) Open(partition int) error {
	o.ended = partition == operator.EndOfTask
	if o.ended {
		o.flushing = true
		return nil
	}
	o.steps = o.inSteps(o.input)
	return o.input.Open(partition)
}

func (o *partialOperator) Next() (*vector.Batch, error) {
	if o.lent {
		o.lent = false
		for _, call := range o.calls {
			call.Resize(0)
		}
	}
	for {
		if o.flushing {
			o.settle()
			if batch, err := o.emit(false); batch != nil || err != nil {
				return batch, err
			}
			o.reset()
			o.flushing = false
			o.taken = 0
			o.held = o.arena.Used()
		}
		if o.ended {
			return nil, nil
		}
		batch, err := o.steps.Next()
		switch {
		case err != nil:
			return nil, err
		case batch == nil:
			o.ended, o.flushing = true, o.perPartition
			o.settle()
		case o.bypass > 0:
			return o.statesOfRows(batch)
		default:
			if err := o.add(batch); err != nil {
				return nil, err
			}
			o.taken += batch.Len
			o.review()
		}
	}
}

func (o *partialOperator) review() {
	groups := o.len()
	hashed := o.table.IsHashed()
	if hashed && groups >= trialGroups && float64(o.taken) < minReduction*float64(groups) {
		o.flushing, o.bypass = true, bypassRows
		o.counters.Note("stopped merging rows, as nearly all keys differ")
	}
	if groups >= clusteredGroups && float64(o.taken) >= minReduction*float64(groups) && o.isClustered() {
		o.flushing = true
	}
	if hashed && groups >= maxPartialGroups || o.arena.Used() > o.held && o.task.MustSpill(o.arena, o.arena.Used()) {
		o.flushing = true
	}
	// One group may have all the growing states, and they then go through the shuffle as one row.
	if o.growingArena.Used() > max(2*o.task.BatchBytes, o.keptBytes()) || o.task.MustSpill(o.growingArena, 0) {
		o.flushing = true
	}
}

// isClustered reports whether the last batch went only to the newest groups.
func (o *partialOperator) isClustered() bool {
	oldest := int32(o.len() - 2*len(o.ids))
	return len(o.ids) >= o.task.BatchRows/8 && !slices.ContainsFunc(o.ids, func(id int32) bool { return id < oldest })
}

// statesOfRows makes each row a group of its own.
func (o *partialOperator) statesOfRows(batch *vector.Batch) (*vector.Batch, error) {
	o.bypass -= batch.Len
	if err := o.update(batch, vector.Sequence(batch.Len), batch.Len); err != nil {
		return nil, err
	}
	o.single = vector.Batch{Columns: append(o.single.Columns[:0], batch.Columns[:len(o.keyTypes)]...), Len: batch.Len}
	for _, call := range o.calls {
		states := o.out.Columns[call.column]
		if err := call.State(0, batch.Len, states); err != nil {
			return nil, err
		}
		o.single.Columns = append(o.single.Columns, states)
	}
	o.lent = true
	return &o.single, nil
}
