package aggregate

import (
	"cmp"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

func init() {
	operator.Register(compileCompleteAggregate)
	operator.Register(compileFinalAggregate)
}

// spillFanOut is the number of parts that an aggregate spills into.
const spillFanOut = 16

func compileCompleteAggregate(c *operator.Compiler, n *physical.Aggregate, _ logical.ColumnSet) operator.Producer {
	input := c.Input(n, logical.ColumnSet{})
	counters := c.Counters(n)
	return input.Over(n.Columns, func(t *operator.Task) operator.Operator {
		groups := newGroupTable(t, n.Keys, input.Columns, n.Columns, counters)
		for i, call := range n.Calls {
			groups.calls = append(groups.calls, newCallState(t, call, n.Columns[len(n.Keys)+i].Type, input.Columns, groups.arena))
		}
		return &aggregateOperator{groupTable: groups, input: input.Create(t), columns: input.Columns, counters: counters}
	})
}

func compileFinalAggregate(c *operator.Compiler, n *physical.FinalAggregate, _ logical.ColumnSet) operator.Producer {
	input := c.Whole(n.Input)
	counters := c.Counters(n)
	return input.Over(n.Columns, func(t *operator.Task) operator.Operator {
		groups := newGroupTable(t, logical.Refs(input.Columns[:n.KeyCount]), input.Columns, n.Columns, counters)
		groups.merges = true
		for i, call := range n.Calls {
			groups.calls = append(groups.calls, &callState{
				Accumulator: t.Accumulator(call, n.Columns[n.KeyCount+i].Type, groups.arena),
				flat:        []*vector.Vector{vector.NewIn(t.Scratch, input.Columns[n.KeyCount+i].Type)},
			})
		}
		return &aggregateOperator{groupTable: groups, input: input.Create(t), columns: input.Columns, counters: counters}
	})
}

// aggregateOperator gives the results of the groups in a partition. When memory runs short it makes no more groups:
// the rows of others go to disk, in parts by hash, and each part is aggregated in the same way afterwards.
type aggregateOperator struct {
	*groupTable
	input    operator.Operator
	columns  []logical.Column
	counters *metrics.Operator
	unread   bool

	// overflow takes the rows that have no group, once there is one. waiting lists the parts still to do.
	overflow *overflow
	waiting  []spilledPart
	reader   *operator.BatchReader
}

type overflow struct {
	store               *operator.Spill
	finder              *keys.Finder
	hasher              *operator.Hasher
	some, keys          *vector.Batch
	found, rest, places []int32
}

type spilledPart struct {
	store            *operator.Spill
	partition, depth int
}

func (o *aggregateOperator) Open(partition int) error {
	o.unread, o.waiting = true, nil
	return o.input.Open(partition)
}

func (o *aggregateOperator) Next() (*vector.Batch, error) {
	if o.unread {
		o.unread = false
		if err := o.load(o.input, 0); err != nil {
			return nil, err
		}
	}
	for {
		if batch, err := o.emit(true); batch != nil || err != nil || len(o.waiting) == 0 {
			return batch, err
		}
		part := o.waiting[len(o.waiting)-1]
		o.waiting = o.waiting[:len(o.waiting)-1]
		part.store.Read(o.reader, 0, part.partition)
		if err := o.load(o.reader, part.depth); err != nil {
			return nil, err
		}
		if part.partition == 0 {
			part.store.Clear()
		}
	}
}

func (o *aggregateOperator) load(source operator.Source, depth int) error {
	o.reset()
	held, full := o.arena.Used(), false
	err := operator.Drain(source, func(batch *vector.Batch) error {
		if full {
			return cmp.Or(o.addOrSpill(batch, depth), o.arena.Reserve(-o.task.Budget.Limit()/4))
		}
		// Memory kept from an earlier partition is there anyway, so only growth beyond it counts.
		err := o.add(batch)
		if len(o.keyTypes) == 0 {
			return cmp.Or(err, o.arena.Reserve(-o.task.Budget.Limit()/4))
		}
		if o.arena.Used() > held && o.task.IsShortOfMemory(o.arena, 0) || depth == 0 && o.arena.Used() > o.task.SpillThreshold {
			full = true
			o.startOverflow()
		}
		return cmp.Or(err, o.task.Cancelled())
	})
	if err != nil || !full {
		return err
	}
	for partition := range spillFanOut {
		o.waiting = append(o.waiting, spilledPart{o.overflow.store, partition, depth + 1})
	}
	return o.overflow.store.Flush()
}

func (o *aggregateOperator) startOverflow() {
	t, columns := o.task, logical.TypesOf(o.columns)
	if o.overflow == nil {
		o.reader = t.NewReader(columns)
		o.overflow = &overflow{
			finder: o.table.NewFinder(t.Scratch), hasher: t.NewHasher(o.keyTypes),
			some: t.NewBatch(o.columns), keys: vector.NewBatch(t.Scratch, o.keyTypes),
		}
	}
	earlier := o.overflow.store
	o.overflow.finder.Forget()
	o.overflow.store = t.NewSpill(columns, spillFanOut, o.counters)
	if earlier != nil {
		o.overflow.store.TakeBuffersOf(earlier)
	}
}

func (o *aggregateOperator) addOrSpill(batch *vector.Batch, depth int) error {
	computed, err := o.keys.Eval(batch)
	if err != nil {
		return err
	}
	f := o.overflow
	ids := f.finder.Find(computed.Columns, batch.Len)
	f.found, f.rest = f.found[:0], f.rest[:0]
	for row, id := range ids {
		if id == keys.Absent {
			f.rest = append(f.rest, int32(row))
		} else {
			ids[len(f.found)] = id
			f.found = append(f.found, int32(row))
		}
	}
	if len(f.rest) > 0 {
		f.keys.Gather(computed, f.rest)
		f.places = vector.Sized(f.places, len(f.rest))
		f.hasher.Place(f.keys.Columns, uint64(depth+1)*0x9E3779B97F4A7C15, spillFanOut, f.places)
		f.some.Gather(batch, f.rest)
		if err := f.store.Add(f.some, f.places); err != nil {
			return err
		}
	}
	if len(f.found) == 0 {
		return o.task.Cancelled()
	}
	f.some.Gather(batch, f.found)
	return o.update(f.some, ids[:len(f.found)], o.len())
}
