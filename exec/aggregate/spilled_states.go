package aggregate

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec/sort"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// spilledStates moves the states of the growing calls to disk, as often as they fill memory. The groups stay in their
// table, so the states are sorted by a group's number, and merged for a few groups at a time as those are given.
type spilledStates struct {
	*groupTable
	isUsed bool
	// emptyBytes is what the states took just after they were last spilled.
	emptyBytes int64
	// states has a group, and then a state for each of the merged calls.
	merged  []*callState
	states  *sortedGroups
	tallies []*spilledTally
	numbers []int32
}

// spilledTally has the entries of a call whose groups need not fit in memory: a group, a value and a count, in order.
type spilledTally struct {
	call    *callState
	entries *sortedGroups
	// rows has the number of rows in each group.
	rows []int64
}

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
	s.states.clear()
	for _, tally := range s.tallies {
		tally.entries.clear()
		tally.rows = tally.rows[:0]
	}
}

func (s *spilledStates) start() {
	var stateTypes []types.Type
	for _, call := range s.growing {
		if tally, isTally := call.Accumulator.(builtin.TallyAccumulator); isTally {
			_, values, counts := tally.Tally()
			s.tallies = append(s.tallies, &spilledTally{call: call, entries: s.newSortedGroups(1, values.Type, counts.Type)})
		} else {
			s.merged = append(s.merged, call)
			stateTypes = append(stateTypes, call.StateType())
		}
	}
	s.states = s.newSortedGroups(0, stateTypes...)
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
	if s.states == nil {
		s.start()
	}
	s.isUsed = true
	s.growingArena.Settle() // the sorts need the room that was kept for growth
	for _, tally := range s.tallies {
		if err := s.writeTally(tally); err != nil {
			return err
		}
	}
	if err := s.writeStates(); err != nil {
		return err
	}
	s.freeGrowing()
	return s.task.Cancelled()
}

func (s *spilledStates) writeStates() error {
	batch := s.states.piece
	for from := 0; from < s.len() && len(s.merged) > 0; from += batch.Len {
		batch.Len = s.batchEnd(s.merged, from) - from
		batch.Columns[0].Reset(0)
		for group := range batch.Len {
			vector.AppendValue(batch.Columns[0], int32(from+group))
		}
		for i, call := range s.merged {
			if err := call.State(from, from+batch.Len, batch.Columns[1+i]); err != nil {
				return err
			}
		}
		if err := cmp.Or(s.states.Add(batch), s.task.Cancelled()); err != nil {
			return err
		}
	}
	return s.states.Spill()
}

func (s *spilledStates) writeTally(tally *spilledTally) error {
	groups, values, counts := tally.call.Accumulator.(builtin.TallyAccumulator).Tally()
	all := &vector.Batch{Columns: []*vector.Vector{vector.New(types.Int), values, counts}, Len: len(groups)}
	vector.Borrow(all.Columns[0], groups)
	tally.rows = memory.Extend(s.arena, tally.rows, s.len())
	batch := tally.entries.piece
	for from := 0; from < all.Len; from += batch.Len {
		batch.Slice(all, from, min(from+s.task.BatchRows, all.Len))
		batch.Slice(all, from, from+batch.RowsWithin(0, s.task.BatchBytes))
		for i, count := range vector.Values[int64](batch.Columns[2]) {
			tally.rows[groups[from+i]] += count
		}
		if err := cmp.Or(tally.entries.Add(batch), s.task.Cancelled()); err != nil {
			return err
		}
	}
	return tally.entries.Spill()
}

// finish follows the last row. If any states are on disk, all go there.
func (s *spilledStates) finish() error {
	if !s.isUsed {
		return nil
	}
	if err := s.write(); err != nil {
		return err
	}
	for _, tally := range s.tallies {
		if err := tally.entries.Finish(); err != nil {
			return err
		}
	}
	return s.states.Finish()
}

// emitMerged is emit for final results.
func (s *spilledStates) emitMerged() (*vector.Batch, error) {
	if s.emitted == s.len() {
		s.clear()
		return nil, nil
	}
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
	for _, call := range s.merged {
		err = cmp.Or(err, call.Final(0, to-from, s.out.Columns[call.column]))
	}
	return s.out, cmp.Or(err, s.task.Cancelled())
}

// mergeNext takes groups until they make a batch, and returns their end. It writes the results of the tallies, and
// leaves the other states in their accumulators, numbered from 0.
func (s *spilledStates) mergeNext() (to int, _ error) {
	for _, call := range s.merged {
		call.Resize(0)
	}
	for _, tally := range s.tallies {
		s.out.Columns[tally.call.column].Reset(0)
	}
	from := s.emitted
	end := min(from+s.stepRows, s.len())
	var bytes int64
	for to = from; to < end && bytes < s.task.BatchBytes/2; to++ {
		for _, call := range s.merged {
			call.Resize(to - from + 1)
		}
		for states := s.states.take(to); states != nil; states = s.states.take(to) {
			bytes += states.CopiedSize(0, states.Len, s.task.BatchBytes)
			s.numbers = vector.Sized(s.numbers, states.Len)
			vector.Fill(s.numbers, int32(to-from))
			for i, call := range s.merged {
				if err := call.Merge(s.numbers, states.Columns[1+i]); err != nil {
					return 0, err
				}
			}
		}
		if s.states.err != nil {
			return 0, s.states.err
		}
		for _, tally := range s.tallies {
			out := s.out.Columns[tally.call.column]
			before := out.Size()
			if err := tally.appendResult(to, out); err != nil {
				return 0, err
			}
			bytes += out.Size() - before
		}
	}
	return to, nil
}

func (t *spilledTally) appendResult(group int, out *vector.Vector) error {
	if t.rows[group] == 0 {
		out.AppendNulls(1)
		return nil
	}
	t.call.Accumulator.(builtin.TallyAccumulator).FinalOfSorted(t.rows[group], func() (*vector.Vector, []int64) {
		entries := t.entries.take(group)
		if entries == nil {
			return nil, nil
		}
		return entries.Columns[1], vector.Values[int64](entries.Columns[2])
	}, out)
	return t.entries.err
}

// sortedGroups is rows that start with a group's number, and are read back a group at a time.
type sortedGroups struct {
	*sort.Sorter
	// piece is for rows on their way in or out.
	piece *vector.Batch
	// The rows of batch from at on have not been taken.
	batch *vector.Batch
	at    int
	// err is why the rows ended early.
	err error
}

// newSortedGroups sorts the rows of a group by the first keyCount of their other columns.
func (s *spilledStates) newSortedGroups(keyCount int, others ...types.Type) *sortedGroups {
	columns := []logical.Column{{Type: types.Int}}
	for _, t := range others {
		columns = append(columns, logical.Column{Type: t})
	}
	return &sortedGroups{Sorter: sort.NewSorter(s.task, growingOwner, columns, 1+keyCount, s.counters), piece: s.task.NewBatch(columns)}
}

func (g *sortedGroups) clear() {
	g.Clear()
	g.batch = nil
}

// take lends some more rows of a group, or returns nil. It passes over those of earlier groups.
func (g *sortedGroups) take(group int) *vector.Batch {
	for g.err == nil {
		if g.batch == nil || g.at == g.batch.Len {
			g.batch, g.err = g.Next()
			g.at = 0
		}
		if g.batch == nil || g.err != nil {
			return nil
		}
		groups := vector.Values[int32](g.batch.Columns[0])[:g.batch.Len]
		if int(groups[g.at]) > group {
			return nil
		}
		from, _ := slices.BinarySearch(groups, int32(group))
		from = max(from, g.at)
		g.at, _ = slices.BinarySearch(groups, int32(group+1))
		if from < g.at {
			g.piece.Slice(g.batch, from, g.at)
			return g.piece
		}
	}
	return nil
}
