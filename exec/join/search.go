package join

import (
	"sync/atomic"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
)

// Where one match settles a row, the first round tries firstRound partners of each, and each later one roundGrowth
// times as many of those that are still open.
const (
	firstRound  = 4
	roundGrowth = 8
)

// search is the state of listing candidates in a table whose keys have too many rows to test them all.
type search struct {
	// lists has the partners of the row at hand, of which rest is still to be listed. Both are empty between rows.
	lists, rest [][]int32
	// next counts the rows of rest[0] that have been listed.
	next int
	// listed has a bit for each row of the table that is in lists and has been listed, if mayRepeat is set.
	listed    []uint64
	mayRepeat bool
	// The round passes over tried partners of each row, and lists up to width. It keeps open hits for the next.
	tried, width, open int
}

// startSearch prepares for the hits of a new batch.
func (p *prober) startSearch() {
	p.tried = 0
	p.width = firstRound
	p.open = 0
	if p.values != nil {
		p.hits, p.ids = p.values.keep(p.batch, p.table, p.hits, p.ids)
	}
	if p.ranges != nil {
		p.ranges.start(p.batch, p.table)
	}
	if p.lookups != nil {
		p.lookups.startBatch(p.batch)
	}
}

// searchCandidates is nextCandidates for a table that is searched.
func (p *prober) searchCandidates() pairs {
	room := p.task.BatchRows
	p.candidates = pairs{probe: vector.Sized(p.candidates.probe, room)[:0], build: vector.Sized(p.candidates.build, room)[:0]}
	for ; p.hit < len(p.hits); p.hit++ {
		row, key := p.hits[p.hit], p.ids[p.hit]
		if !p.firstIsEnough() || !p.matched[row] {
			if len(p.lists) == 0 {
				p.beginRow(row, key)
			}
			if !p.listRow(row, key, room) {
				return p.candidates
			}
		}
		p.endRow()
	}
	if p.open > 0 {
		p.nextRound()
	}
	return p.candidates
}

// beginRow sets lists to the fewest rows that are known to hold all partners of a row.
func (p *prober) beginRow(row, key int32) {
	t := p.table
	from, to := t.starts[key], t.starts[key+1]
	if p.ranges != nil && p.ranges.usable {
		from, to = p.ranges.narrow(t, row, from, to)
	}
	// Rounds need the same lists each time, so only a join that has none may leave out what has matched meanwhile.
	if p.onlyMarksBuild() {
		first, end := t.unsettled(t.order[t.starts[key]:t.starts[key+1]], &t.settled[key])
		from = max(from, t.starts[key]+int32(first))
		to = max(from, min(to, t.starts[key]+int32(end)))
	}
	isLookedUp := false
	if p.lookups != nil && from < to {
		p.lists, isLookedUp = p.lookups.find(p.lists, t, int(row), key)
	}
	if !isLookedUp || countRows(p.lists) >= int(to-from) {
		p.lists = append(p.lists[:0], t.order[from:to])
	}
	// Once lookups have failed, the lists may differ from those of earlier rounds, so this one takes them whole.
	if p.firstIsEnough() && (p.lookups == nil || p.lookups.usable) && p.cutToRound() {
		p.hits[p.open] = row
		p.ids[p.open] = key
		p.open++
	}
	p.rest = p.lists
	p.mayRepeat = isLookedUp && p.Type.GivesPairs()
	if words := t.rows.Len/64 + 1; p.mayRepeat && len(p.listed) < words {
		p.listed = memory.Extend(p.task.Scratch, p.listed, words)
	}
}

func countRows(lists [][]int32) (n int) {
	for _, rows := range lists {
		n += len(rows)
	}
	return n
}

// cutToRound leaves in lists the partners that belong to this round, and reports whether there are later ones.
func (s *search) cutToRound() (hasMore bool) {
	skip, take := s.tried, s.width
	for i, rows := range s.lists {
		skipped := min(skip, len(rows))
		taken := min(take, len(rows)-skipped)
		s.lists[i] = rows[skipped : skipped+taken]
		skip -= skipped
		take -= taken
		hasMore = hasMore || skipped+taken < len(rows)
	}
	return hasMore
}

func (p *prober) nextRound() {
	p.hits = p.hits[:p.open]
	p.ids = p.ids[:p.open]
	p.hit = 0
	p.open = 0
	p.tried += p.width
	p.width *= roundGrowth
}

// listRow adds the rest of a row's partners to the candidates, and reports whether there was room for them all.
func (p *prober) listRow(row, key int32, room int) bool {
	skipsMatched := p.onlyMarksBuild()
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		for i, partner := range p.rest[0][p.next:] {
			if len(p.candidates.probe) == room {
				p.next += i
				return false
			}
			if p.lookups != nil && (p.table.ids[partner] != key || p.isRepeat(partner)) || skipsMatched && p.table.isMatched(partner) {
				continue
			}
			p.candidates.probe = append(p.candidates.probe, row)
			p.candidates.build = append(p.candidates.build, partner)
		}
		p.next = 0
	}
	return true
}

// isRepeat notes that a partner is listed, and reports whether it was before.
func (s *search) isRepeat(partner int32) bool {
	if !s.mayRepeat {
		return false
	}
	word, bit := &s.listed[partner/64], uint64(1)<<(partner%64)
	before := *word
	*word |= bit
	return before&bit != 0
}

func (s *search) endRow() {
	for i := 0; s.mayRepeat && i < len(s.lists); i++ {
		for _, partner := range s.lists[i] {
			s.listed[partner/64] = 0
		}
	}
	s.lists = s.lists[:0]
	s.rest = nil
	s.next = 0
}

// abandon forgets the row at hand without reading its lists, whose table may be gone.
func (s *search) abandon() {
	if len(s.lists) > 0 {
		clear(s.listed)
		s.lists = s.lists[:0]
		s.next = 0
	}
}

// settledEnds counts the rows at each end of a list that are known to have matched. Tasks share it; one that stores a
// smaller count over a larger only causes work to be done again.
type settledEnds struct{ front, back int32 }

// unsettled returns the part of a list of rows outside of which all have matched.
func (t *joinTable) unsettled(rows []int32, ends *settledEnds) (from, to int) {
	front, back := int(atomic.LoadInt32(&ends.front)), int(atomic.LoadInt32(&ends.back))
	from, to = front, max(front, len(rows)-back)
	for from < to && t.isMatched(rows[from]) {
		from++
	}
	if from > front {
		atomic.StoreInt32(&ends.front, int32(from))
	}
	for from < to && t.isMatched(rows[to-1]) {
		to--
	}
	if len(rows)-to > back {
		atomic.StoreInt32(&ends.back, int32(len(rows)-to))
	}
	return from, to
}
