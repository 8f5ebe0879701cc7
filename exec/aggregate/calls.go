package aggregate

import (
	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/metrics"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/types"
)

// callState is the states of one aggregate call, for all groups.
type callState struct {
	builtin.Accumulator
	takesNarrow bool
	args        *eval.Projection
	flat, ready []*vector.Vector

	// filter is set if only some rows count, which are then gathered in filtered.
	filter   *eval.Predicate
	read     operator.Subset
	filtered *vector.Batch
	// seen is set for DISTINCT. It holds each group with each value that it has had.
	seen       *keys.Table
	groupsSeen *vector.Vector
	fresh      []*vector.Vector
	rows, kept []int32
}

// newCallState returns a state that can be updated from batches with the given columns.
func newCallState(t *operator.Task, call logical.AggregateCall, result types.Type, input []logical.Column, arena *memory.Arena) *callState {
	argTypes := operator.TypesOf(call.Args)
	s := &callState{
		Accumulator: t.Accumulator(call, result, arena), takesNarrow: call.Function.TakesNarrow,
		flat: vector.NewBatch(t.Scratch, argTypes).Columns,
	}
	if call.Filter != nil {
		s.filter = t.Predicate(call.Filter, input)
		s.read = operator.SubsetOf(input, logical.References(call.Args...))
		s.filtered = t.NewBatch(s.read.Columns)
		input = s.read.Columns
	}
	s.args = t.Projection(call.Args, input)
	if call.Distinct {
		s.seen = keys.NewTable(arena, append([]types.Type{types.Int}, argTypes...))
		s.groupsSeen = vector.New(types.Int)
		s.fresh = vector.NewBatch(t.Scratch, argTypes).Columns
	}
	return s
}

func (s *callState) reset() {
	s.Resize(0)
	if s.seen != nil {
		s.seen.Reset()
	}
}

func (s *callState) update(batch *vector.Batch, groups []int32) error {
	if s.filter != nil {
		rows, err := s.filter.Select(batch)
		if len(rows) == 0 || err != nil {
			return err
		}
		s.read.Keep(s.filtered.Columns, batch, rows)
		s.filtered.Len = len(rows)
		s.kept = operator.RowsAt(s.kept, groups, rows)
		batch, groups = s.filtered, s.kept
	}
	computed, err := s.args.Eval(batch)
	if err != nil {
		return err
	}
	args := computed.Columns
	if s.seen != nil {
		args, groups = s.unseen(args, groups)
		if len(groups) == 0 {
			return nil
		}
	}
	s.ready = s.ready[:0]
	for i, arg := range args {
		if arg.Encoding != vector.Narrow || !s.takesNarrow {
			arg = arg.Flat(s.flat[i])
		}
		s.ready = append(s.ready, arg)
	}
	return s.Update(groups, s.ready)
}

// unseen returns the rows whose values are new to their groups.
func (s *callState) unseen(args []*vector.Vector, groups []int32) ([]*vector.Vector, []int32) {
	vector.Borrow(s.groupsSeen, groups)
	s.ready = append(append(s.ready[:0], s.groupsSeen), args...)
	s.rows = s.rows[:0]
	next := int32(s.seen.Len())
	for row, id := range s.seen.Insert(s.ready, len(groups)) {
		if id == next {
			s.rows, next = append(s.rows, int32(row)), next+1
		}
	}
	for i, arg := range args {
		s.fresh[i].Gather(arg, s.rows)
	}
	s.kept = operator.RowsAt(s.kept, groups, s.rows)
	return s.fresh, s.kept
}

// groupTable is the groups of an aggregate, with their states.
type groupTable struct {
	task     *operator.Task
	arena    *memory.Arena
	keyTypes []types.Type
	keys     *eval.Projection
	table    *keys.Table
	calls    []*callState
	// merges is set if the input holds states, after the keys, rather than rows.
	merges bool
	// The groups from emitted on are still to be given.
	emitted int
	// ids has the group of each row of the last batch, until the table changes.
	ids []int32
	out *vector.Batch
}

func (g *groupTable) len() int {
	if len(g.keyTypes) == 0 {
		return 1
	}
	return g.table.Len()
}

func (g *groupTable) reset() {
	g.table.Reset()
	g.emitted = 0
	for _, call := range g.calls {
		call.reset()
		call.Resize(g.len())
	}
}

// add puts each row in its group, which is made if need be.
func (g *groupTable) add(batch *vector.Batch) error {
	groups := vector.Zeros(batch.Len)
	if len(g.keyTypes) > 0 {
		computed, err := g.keys.Eval(batch)
		if err != nil {
			return err
		}
		groups = g.table.Insert(computed.Columns, batch.Len)
	}
	g.ids = groups
	return g.update(batch, groups, g.len())
}

func (g *groupTable) update(batch *vector.Batch, groups []int32, count int) (err error) {
	for i, call := range g.calls {
		call.Resize(count)
		if g.merges {
			err = call.Merge(groups, batch.Columns[len(g.keyTypes)+i].Flat(call.flat[0]))
		} else {
			err = call.update(batch, groups)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// emit returns the next groups, with their results or else their states; at the end, nil.
func (g *groupTable) emit(final bool) (*vector.Batch, error) {
	from := g.emitted
	to := min(g.emitted+g.task.BatchRows, g.len())
	if from == to {
		return nil, nil
	}
	g.emitted, g.out.Len = to, to-from
	if len(g.keyTypes) > 0 {
		g.table.Keys(from, to, g.out.Columns)
	}
	for i, call := range g.calls {
		write := call.State
		if final {
			write = call.Final
		}
		if err := write(from, to, g.out.Columns[len(g.keyTypes)+i]); err != nil {
			return nil, err
		}
	}
	return g.out, g.task.Cancelled()
}

func newGroupTable(t *operator.Task, exprs []logical.Expr, input, output []logical.Column, counters *metrics.Operator) *groupTable {
	arena := t.Arena("an aggregate", counters)
	return &groupTable{
		task: t, arena: arena, keyTypes: operator.TypesOf(exprs), keys: t.Projection(exprs, input),
		table: keys.NewTable(arena, operator.TypesOf(exprs)), out: t.NewBatch(output),
	}
}
