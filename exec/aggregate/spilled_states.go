package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// spilledStates moves the states of the growing calls to disk, as often as they fill memory. The groups stay in their
// table, so the states are sorted by a group's number, and merged for a few groups at a time as those are given.
type spilledStates struct {
	*groupTable
	isUsed bool
	// emptyBytes is what the states took just after they were last spilled.
	emptyBytes int64
	// stores are shared by the calls that write the same columns.
	spilledCalls []*spilledCall
	stores       []*sortedGroups
	numbers      []int32
	// mergedBytes is the size of what has been read for the batch at hand.
	mergedBytes int64
	// A long state takes several times its size to merge, so the tasks of a stage take turns at that.
	turn    chan struct{}
	hasTurn bool
}

// spilledCall is a growing call, whose rows on disk have a number and then a state. Those of a tally have a number, a
// value and a count, and are in order of value too, so that a group need not fit in memory.
type spilledCall struct {
	*callState
	store *sortedGroups
	// groupRows has, for a tally, the number of rows in each group.
	groupRows []int64
}

// number orders the rows of all calls by group, and then by call.
func (c *spilledCall) number(group int) int64 { return int64(group)<<32 | int64(c.column) }

// isWorthwhile reports whether spilling would free more than it keeps.
func (s *spilledStates) isWorthwhile() bool {
	return s.growingArena.Used() > s.emptyBytes+s.emptyBytes/2
}

func (s *spilledStates) clear() {
	if !s.isUsed {
		return
	}
	s.isUsed = false
	s.emptyBytes = 0
	for _, call := range s.spilledCalls {
		call.groupRows = call.groupRows[:0]
	}
	for _, store := range s.stores {
		store.clear()
	}
}

func (s *spilledStates) start() {
	for _, call := range s.growing {
		spilled := &spilledCall{callState: call}
		if tally, isTally := call.Accumulator.(builtin.TallyAccumulator); isTally {
			_, values, counts := tally.Tally()
			spilled.store = s.storeFor(values.Type, counts.Type)
		} else {
			spilled.store = s.storeFor(call.StateType())
		}
		s.spilledCalls = append(s.spilledCalls, spilled)
	}
}

// storeFor returns the store of rows that have these columns after their number. All but the last are keys.
func (s *spilledStates) storeFor(columns ...types.Type) *sortedGroups {
	for _, store := range s.stores {
		if slices.EqualFunc(store.piece.Columns[1:], columns, func(v *vector.Vector, t types.Type) bool { return v.Type == t }) {
			return store
		}
	}
	store := s.newSortedGroups(len(columns)-1, columns...)
	s.stores = append(s.stores, store)
	return store
}

// spill leaves the groups with empty states.
func (s *spilledStates) spill() error {
	if err := s.write(); err != nil {
		return err
	}
	for _, call := range s.growing {
		call.Resize(s.len())
	}
	s.emptyBytes = s.growingArena.Used()
	return nil
}

func (s *spilledStates) write() error {
	if s.stores == nil {
		s.start()
	}
	s.isUsed = true
	s.growingArena.Settle() // the sorts need the room that was kept for growth
	for _, call := range s.spilledCalls {
		write := s.writeStates
		if call.tally() != nil {
			write = s.writeTally
		}
		if err := write(call); err != nil {
			return err
		}
	}
	s.freeGrowing()
	for _, store := range s.stores {
		if err := store.Spill(); err != nil {
			return err
		}
	}
	return s.task.Cancelled()
}

// tally returns the accumulator if it is one, and otherwise nil.
func (c *spilledCall) tally() builtin.TallyAccumulator {
	tally, _ := c.Accumulator.(builtin.TallyAccumulator)
	return tally
}

func (s *spilledStates) writeStates(call *spilledCall) error {
	arena := s.task.Budget.NewArena(growingOwner)
	defer arena.Release()
	states := vector.NewIn(arena, call.StateType())
	batch := call.store.piece
	for from := 0; from < s.len(); from += states.Len() {
		if err := call.State(from, s.batchEnd([]*callState{call.callState}, from), states); err != nil {
			return err
		}
		batch.Columns[0].Reset(0)
		if call.growing.KeepsRows() {
			s.cutCollections(call, from, states)
		} else {
			batch.Columns[1].Reference(states)
			for i := range states.Len() {
				vector.AppendValue(batch.Columns[0], call.number(from+i))
			}
		}
		batch.Len = batch.Columns[0].Len()
		if err := cmp.Or(call.store.Add(batch), s.task.Cancelled()); err != nil {
			return err
		}
	}
	return nil
}

// cutCollections makes the store's piece the states of some groups, cut into short arrays. A merge of sorted runs
// holds a few rows of each, so they must not be long.
func (s *spilledStates) cutCollections(call *spilledCall, firstGroup int, states *vector.Vector) {
	const piecesPerBatch = 32
	numbers, pieces := call.store.piece.Columns[0], call.store.piece.Columns[1]
	pieces.Reset(0)
	entries := vector.Batch{Columns: states.Children}
	for i, span := range vector.Values[vector.Span](states) {
		for from, end := int(span.Offset), int(span.Offset+span.Len); from < end; {
			entries.Len = min(end, from+s.task.BatchRows)
			n := entries.RowsWithin(from, s.task.BatchBytes/piecesPerBatch)
			vector.AppendValue(numbers, call.number(firstGroup+i))
			vector.AppendValue(pieces, vector.Span{Offset: int32(from), Len: int32(n)})
			from += n
		}
	}
	pieces.Children = states.Children
}

func (s *spilledStates) writeTally(call *spilledCall) error {
	groups, values, counts := call.tally().Tally()
	call.groupRows = memory.Extend(s.arena, call.groupRows, s.len())
	batch := call.store.piece
	all := &vector.Batch{Columns: []*vector.Vector{values, counts}}
	some := &vector.Batch{Columns: batch.Columns[1:]}
	for from := 0; from < len(groups); from += batch.Len {
		all.Len = min(from+s.task.BatchRows, len(groups))
		batch.Len = all.RowsWithin(from, s.task.BatchBytes)
		some.Slice(all, from, from+batch.Len)
		batch.Columns[0].Reset(batch.Len)
		numbers := vector.Values[int64](batch.Columns[0])
		for i, count := range vector.Values[int64](batch.Columns[2]) {
			numbers[i] = call.number(int(groups[from+i]))
			call.groupRows[groups[from+i]] += count
		}
		if err := cmp.Or(call.store.Add(batch), s.task.Cancelled()); err != nil {
			return err
		}
	}
	return nil
}

// finish follows the last row. If any states are on disk, all go there.
func (s *spilledStates) finish() error {
	if !s.isUsed {
		return nil
	}
	if err := s.write(); err != nil {
		return err
	}
	for _, store := range s.stores {
		if err := store.Finish(); err != nil {
			return err
		}
	}
	return nil
}

// emitMerged is emit for final results.
func (s *spilledStates) emitMerged() (*vector.Batch, error) {
	if s.emitted == s.len() {
		s.clear()
		return nil, nil
	}
	defer s.endTurn()
	to, err := s.mergeNext()
	if err != nil {
		return nil, err
	}
	from := s.beginBatch(to)
	for _, call := range s.calls {
		if call.growing == nil {
			err = cmp.Or(err, call.Final(from, to, s.out.Columns[call.column]))
		}
	}
	for _, call := range s.spilledCalls {
		if call.tally() == nil {
			err = cmp.Or(err, call.Final(0, to-from, s.out.Columns[call.column]))
		}
	}
	return s.out, cmp.Or(err, s.task.Cancelled())
}

func (s *spilledStates) takeTurn() error {
	select {
	case s.turn <- struct{}{}:
		s.hasTurn = true
		return nil
	case <-s.task.Context.Done():
		return s.task.Cancelled()
	}
}

func (s *spilledStates) endTurn() {
	if s.hasTurn {
		s.hasTurn = false
		s.freeGrowing()
		<-s.turn
	}
}

// mergeNext takes groups until they make a batch, and returns their end. It writes the results of the tallies, and
// leaves the other states in their accumulators, numbered from 0.
func (s *spilledStates) mergeNext() (to int, err error) {
	for _, call := range s.spilledCalls {
		call.Resize(0)
		s.out.Columns[call.column].Reset(0)
	}
	from := s.emitted
	end := min(from+s.stepRows, s.len())
	s.mergedBytes = 0
	for to = from; to < end && s.mergedBytes < s.task.BatchBytes/2; to++ {
		for _, call := range s.spilledCalls {
			if call.tally() != nil {
				err = s.finishTally(call, to)
			} else {
				err = s.mergeStates(call, to)
			}
			if err != nil {
				return 0, err
			}
		}
	}
	return to, nil
}

func (s *spilledStates) mergeStates(call *spilledCall, group int) error {
	call.Resize(group - s.emitted + 1)
	for states := call.store.take(call.number(group)); states != nil; states = call.store.take(call.number(group)) {
		s.mergedBytes += states.CopiedSize(0, states.Len, math.MaxInt64)
		if s.mergedBytes > s.task.BatchBytes && !s.hasTurn {
			if err := s.takeTurn(); err != nil {
				return err
			}
		}
		s.numbers = vector.Sized(s.numbers, states.Len)
		vector.Fill(s.numbers, int32(group-s.emitted))
		if err := call.Merge(s.numbers, states.Columns[1]); err != nil {
			return err
		}
	}
	return call.store.err
}

func (s *spilledStates) finishTally(call *spilledCall, group int) error {
	out := s.out.Columns[call.column]
	if call.groupRows[group] == 0 {
		out.AppendNulls(1)
		return nil
	}
	before := out.Size()
	call.tally().FinalOfSorted(call.groupRows[group], func() (*vector.Vector, []int64) {
		entries := call.store.take(call.number(group))
		if entries == nil {
			return nil, nil
		}
		return entries.Columns[1], vector.Values[int64](entries.Columns[2])
	}, out)
	s.mergedBytes += out.Size() - before
	return call.store.err
}
