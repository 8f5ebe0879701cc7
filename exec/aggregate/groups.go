package aggregate

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// groupTable is the groups of an aggregate, with their states.
type groupTable struct {
	task     *operator.Task
	counters *metrics.Operator
	operands *operands
	keyTypes []types.Type
	table    *keys.Table
	// arena holds what grows only with the number of groups, and growingArena the states of the growing calls.
	arena, growingArena *memory.Arena
	calls, growing      []*callState
	// stepRows is how many groups may be made at once, which is few if even empty states are long.
	stepRows int
	// The groups from emitted on are still to be given.
	emitted int
	// ids has the group of each row of the last batch, until the table changes.
	ids []int32
	out *vector.Batch
}

func newGroupTable(t *operator.Task, input *operands, results []types.Type, output []logical.Column, counters *metrics.Operator) *groupTable {
	g := &groupTable{
		task: t, counters: counters, operands: input, keyTypes: logical.TypesOf(input.Columns[:input.keyCount]), out: t.NewBatch(output),
		arena:        t.Arena("an aggregate", counters).Advising("group by shorter keys, or compute fewer aggregates at once"),
		growingArena: t.Arena(growingOwner, counters).Advising("collect fewer or shorter values in each group"),
	}
	g.table = keys.NewReservedTable(g.arena, g.keyTypes)
	for i, call := range input.calls {
		g.calls = append(g.calls, g.newCall(call, results[i], input.keyCount+i))
	}
	emptyBytes := int64(1)
	for _, call := range g.growing {
		call.Resize(1)
		emptyBytes += call.growing.Size(0, 1)
		call.Resize(0)
	}
	g.stepRows = int(min(max(t.BatchBytes/emptyBytes, 1), int64(t.BatchRows)))
	return g
}

const growingOwner = "the values that an aggregate keeps"

func (g *groupTable) newCall(call callOperands, result types.Type, column int) *callState {
	t := g.task
	argTypes := make([]types.Type, len(call.args))
	for i, at := range call.args {
		argTypes[i] = g.operands.Columns[at].Type
	}
	s := &callState{callOperands: call, result: result, column: column, flat: vector.NewBatch(t.Scratch, argTypes).Columns}
	s.Accumulator = t.Accumulator(call.AggregateCall, result, g.arena)
	if _, grows := s.Accumulator.(builtin.GrowingAccumulator); grows && t.Err == nil {
		g.startGrowing(s)
		g.growing = append(g.growing, s)
	}
	if call.filter != noFilter {
		s.filtered = vector.NewBatch(t.Scratch, argTypes).Columns
		s.condition = vector.NewIn(t.Scratch, types.Boolean)
	}
	if call.Distinct {
		s.distinct = newDistinctValues(t, argTypes, s.accumulate, g.operands.distinctCalls, g.counters)
	}
	return s
}

func (g *groupTable) startGrowing(s *callState) {
	s.Accumulator = g.task.Accumulator(s.AggregateCall, s.result, g.growingArena)
	s.growing = s.Accumulator.(builtin.GrowingAccumulator)
}

// freeGrowing leaves the growing calls with no groups, and gives their memory back.
func (g *groupTable) freeGrowing() {
	g.growingArena.Release()
	for _, call := range g.growing {
		g.startGrowing(call)
	}
}

// inSteps returns an input whose batches make no more groups than may be made at once.
func (g *groupTable) inSteps(input operator.Source) operator.Source {
	if g.stepRows == g.task.BatchRows || len(g.keyTypes) == 0 {
		return input
	}
	return &shortBatches{input: input, mostRows: g.stepRows, out: vector.NewBatch(nil, logical.TypesOf(g.operands.Columns))}
}

func (g *groupTable) len() int {
	if len(g.keyTypes) == 0 {
		return 1
	}
	return g.table.Len()
}

// reset keeps the memory for the next groups only if there is room for it to grow, which it then reserves.
func (g *groupTable) reset() {
	if g.task.IsShortOfMemory(g.arena, 0) {
		g.free()
	}
	g.table.Reset()
	g.emitted = 0
	if g.growingArena.Used() > g.keptBytes() {
		g.freeGrowing()
	}
	for _, call := range g.calls {
		call.Resize(0)
		call.Resize(g.len())
		if call.distinct != nil {
			call.distinct.reset()
		}
	}
}

// free gives back the memory of the keys, and of the calls that are not growing ones.
func (g *groupTable) free() {
	g.arena.Release()
	g.table = keys.NewReservedTable(g.arena, g.keyTypes)
	for _, call := range g.calls {
		if call.growing == nil {
			call.Accumulator = g.task.Accumulator(call.AggregateCall, call.result, g.arena)
		}
	}
}

// keptBytes returns how much memory the growing calls keep for their next groups. Each has a few small buffers anyway.
func (g *groupTable) keptBytes() int64 {
	const bytesPerCall = 2 << 10
	return operator.LeastSpill + bytesPerCall*int64(len(g.growing))
}

// settle gives back the room that was reserved for growth.
func (g *groupTable) settle() {
	g.arena.Settle()
	g.growingArena.Settle()
}

// add puts each row in its group, which is made if need be.
func (g *groupTable) add(batch *vector.Batch) error {
	g.ids = vector.Zeros(batch.Len)
	if len(g.keyTypes) > 0 {
		g.ids = g.table.Insert(batch.Columns[:len(g.keyTypes)], batch.Len)
	}
	return g.update(batch, g.ids, g.len())
}

func (g *groupTable) update(batch *vector.Batch, groups []int32, count int) (err error) {
	for _, call := range g.calls {
		call.Resize(count)
		if g.operands.areStates {
			err = call.Merge(groups, batch.Columns[call.args[0]].Flat(call.flat[0]))
		} else {
			err = call.update(batch, groups)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batchEnd returns the end of the groups, from one on, whose states in some growing calls make a batch.
func (g *groupTable) batchEnd(calls []*callState, from int) int {
	end := min(from+g.task.BatchRows, g.len())
	if len(calls) == 0 {
		return end
	}
	to, room := from, g.task.BatchBytes
	for step := 1; to < end; step *= 2 {
		next := min(to+step, end)
		for _, call := range calls {
			room -= call.growing.Size(to, next)
		}
		if room < 0 {
			break
		}
		to = next
	}
	return min(max(to, from+1), end)
}

// beginBatch writes the keys of the next groups, up to to, and returns the first of them.
func (g *groupTable) beginBatch(to int) (from int) {
	from = g.emitted
	g.emitted = to
	g.out.Len = to - from
	if len(g.keyTypes) > 0 {
		g.table.Keys(from, to, g.out.Columns)
	}
	return from
}

// emit returns the next groups, with their results or else their states; at the end, nil.
func (g *groupTable) emit(final bool) (*vector.Batch, error) {
	if g.emitted == g.len() {
		return nil, nil
	}
	to := g.batchEnd(g.growing, g.emitted)
	from := g.beginBatch(to)
	for _, call := range g.calls {
		write := call.State
		if final {
			write = call.Final
		}
		if err := write(from, to, g.out.Columns[call.column]); err != nil {
			return nil, err
		}
	}
	return g.out, g.task.Cancelled()
}
