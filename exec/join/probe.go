package join

import (
	"math"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/types"
)

// ErrTooManyRows is the error of a scalar subquery that gives more than one row.
var ErrTooManyRows = types.ErrorClass("SCALAR_SUBQUERY_TOO_MANY_ROWS").Errorf(
	"a subquery that is used as a value gave more than one row")

// probePass says which of the tables that some rows are to meet is the one at hand.
type probePass uint8

const (
	onlyPass probePass = iota
	firstPass
	middlePass
	lastPass
)

// pairs lists rows of a batch, each with a row of the table.
type pairs struct{ probe, build []int32 }

// prober is one task's means of matching rows with a table.
type prober struct {
	*joinShape
	task   *operator.Task
	table  *joinTable
	finder keyFinder
	test   *eval.Predicate
	// These serve a table that is searched. Each is nil unless the residual allows it.
	ranges  *rangeFinder
	lookups *lookupFinder
	values  *valueFilter
	search
	// padsInOrder makes an outer join give each unmatched row in its place, rather than after the pairs of its batch.
	padsInOrder bool

	source operator.Source
	pass   probePass
	// matched has a flag for each row of batch. If the rows meet several tables, history keeps a bit for each row of
	// the source, and those of batch start at position.
	matched  []bool
	history  []uint64
	position int

	// batch is nil between batches. hits are its rows that have a key in the table, and ids are those keys.
	batch     *vector.Batch
	keys      []*vector.Vector
	hits, ids []int32
	// hit is the next to be paired, and paired is how many of its pairs are out.
	hit    int
	paired int32
	// found is the pairs that are still to be given. With hasPadding, some have the build row -1, for NULLs.
	found      pairs
	hasPadding bool
	// padded counts the rows of batch that have been given in their places if they are unmatched.
	padded int32
	// given counts the table's rows that nextBuildRows has passed.
	given int

	candidates, withPadding pairs
	marked                  []int32
	tested, out             *vector.Batch
}

func newProber(t *operator.Task, shape *joinShape) *prober {
	p := &prober{joinShape: shape, task: t, out: t.NewBatch(shape.columns)}
	if shape.residual != nil {
		columns := slices.Concat(shape.probe.tested.Columns, shape.build.tested.Columns)
		p.test = t.Predicate(shape.residual, columns)
		p.tested = t.NewBatch(columns)
	}
	if len(shape.inequalities) > 0 {
		p.ranges = newRangeFinder(t, shape)
	}
	if shape.lookup != nil {
		p.lookups = newLookupFinder(t, shape)
	}
	if shape.difference != nil && shape.onlyMarksBuild() {
		p.values = newValueFilter(t, shape)
	}
	return p
}

func (p *prober) start(source operator.Source, pass probePass) {
	p.source, p.pass = source, pass
	p.batch = nil
	p.found = pairs{}
	p.position = 0
	p.given = 0
	p.abandon()
	if pass == firstPass {
		p.history = p.history[:0]
	}
}

// nextProbed returns the next rows that follow from the source, or nil when that has ended.
func (p *prober) nextProbed() (*vector.Batch, error) {
	for {
		if err := p.task.Cancelled(); err != nil {
			return nil, err
		}
		switch {
		case len(p.found.probe) > 0:
			p.givePairs()
			return p.out, nil
		case p.batch == nil:
			batch, err := p.source.Next()
			if batch == nil || err != nil {
				return nil, err
			}
			p.batch = batch
			p.lookUp()
		case p.hit < len(p.hits):
			if err := p.match(); err != nil {
				return nil, err
			}
		default:
			if p.finishBatch() {
				return p.out, nil
			}
		}
	}
}

// finishBatch makes out the rows of the batch that the join gives for their flags, and reports whether there are any.
func (p *prober) finishBatch() bool {
	batch := p.batch
	p.batch = nil
	isSettled := p.pass == onlyPass || p.pass == lastPass
	if p.marksProbe && !isSettled {
		p.saveFlags()
	}
	p.position += batch.Len
	return p.marksProbe && isSettled && p.padded == 0 && p.giveMarked(&p.probe, &p.build, batch, p.matched)
}

// lookUp finds the keys of a new batch, and records what follows from them alone.
func (p *prober) lookUp() {
	n := p.batch.Len
	p.keys = operator.Pick(p.keys, p.batch, p.probe.keys)
	ids := p.finder.Find(p.keys, n)
	for i, key := range p.keys {
		if !p.NullSafe[i] {
			overwriteNulls(ids, key, keys.Absent)
		}
	}
	if p.NullAware && len(p.keys) > 0 && p.table.rows.Len > 0 {
		// A NULL on either side counts as a match, and which key it matches makes no difference.
		overwriteNulls(ids, p.keys[0], 0)
		if p.table.hasNullKey {
			clear(ids)
		}
	}
	p.hits = simd.SelectRange(vector.Sized(p.hits, n), ids, 0, math.MaxInt32, false)
	kept := len(p.hits)
	if kept < n {
		simd.Gather(ids, ids, p.hits)
	}
	p.ids = ids[:kept]
	p.hit = 0
	p.paired = 0
	p.padded = 0
	if p.table.isSearched {
		p.startSearch()
	}
	if p.marksProbe {
		p.prepareFlags(n)
	}
	if p.marksBuild && p.residual == nil {
		p.table.mark(p.ids)
	}
	if !p.needsPairs() {
		p.hit = kept
		if p.marksProbe {
			for _, row := range p.hits {
				p.matched[row] = true
			}
		}
	}
}

func overwriteNulls(ids []int32, key *vector.Vector, id int32) {
	if stored, _ := key.Locate(0); stored.Nulls == nil {
		return
	}
	if key.Encoding == vector.Flat {
		for row, null := range key.Nulls[:len(ids)] {
			ids[row] ^= (ids[row] ^ id) & -int32(vector.OneIf(null))
		}
		return
	}
	for row := range ids {
		if key.IsNull(row) {
			ids[row] = id
		}
	}
}

func (p *prober) prepareFlags(n int) {
	p.matched = memory.Extend(p.task.Scratch, p.matched[:0], n)
	if p.pass == onlyPass || p.pass == firstPass {
		return
	}
	for row := range p.matched {
		at := p.position + row
		p.matched[row] = p.history[at/64]>>(at%64)&1 != 0
	}
}

func (p *prober) saveFlags() {
	if words := (p.position+len(p.matched))/64 + 1; words > len(p.history) {
		p.history = memory.Extend(p.task.Scratch, p.history, words)
	}
	for row, matched := range p.matched {
		at := p.position + row
		p.history[at/64] |= uint64(vector.OneIf(matched)) << (at % 64)
	}
}

// match works through up to a batch of candidates, and leaves those that are to be given in found.
func (p *prober) match() error {
	found, err := p.passing(p.nextCandidates())
	if err != nil {
		return err
	}
	if p.marksProbe {
		for _, row := range found.probe {
			if p.matched[row] && p.Type == logical.LeftSingle {
				return ErrTooManyRows
			}
			p.matched[row] = true
		}
	}
	if !p.Type.GivesPairs() {
		return nil
	}
	p.found = found
	// Rows that meet several tables have one key in a merge join, so any order is right for them.
	if p.padsInOrder && p.pass == onlyPass {
		p.found = p.pad(found)
	}
	p.hasPadding = len(p.found.probe) > len(found.probe)
	return nil
}

// passing returns the candidates for which the residual holds, in their storage.
func (p *prober) passing(candidates pairs) (pairs, error) {
	if p.test == nil || len(candidates.probe) == 0 {
		return candidates, nil
	}
	p.gatherProbe(p.tested.Columns, p.probe.tested, candidates.probe)
	p.table.gather(p.tested.Columns[len(p.probe.tested.Columns):], p.build.tested, candidates.build)
	p.tested.Len = len(candidates.probe)
	passed, err := p.test.Select(p.tested)
	if err != nil {
		return pairs{}, err
	}
	found := pairs{
		probe: operator.RowsAt(candidates.probe, candidates.probe, passed),
		build: operator.RowsAt(candidates.build, candidates.build, passed),
	}
	if p.marksBuild {
		p.table.mark(found.build)
	}
	return found, nil
}

// pad puts among some pairs, in their places, the rows that are now known to have no match.
func (p *prober) pad(found pairs) pairs {
	from, to := p.padded, int32(p.batch.Len)
	if p.hit < len(p.hits) {
		to = p.hits[p.hit]
	}
	p.padded = to
	if !slices.Contains(p.matched[from:to], false) {
		return found
	}
	probe := p.withPadding.probe[:0]
	build := p.withPadding.build[:0]
	next := 0
	for row := from; row < to; row++ {
		if !p.matched[row] {
			probe = append(probe, row)
			build = append(build, -1)
		}
		for ; next < len(found.probe) && found.probe[next] == row; next++ {
			probe = append(probe, row)
			build = append(build, found.build[next])
		}
	}
	p.withPadding = pairs{probe: append(probe, found.probe[next:]...), build: append(build, found.build[next:]...)}
	return p.withPadding
}

// givePairs makes out up to a batch of the pairs that were found.
func (p *prober) givePairs() {
	n := min(len(p.found.probe), p.task.BatchRows)
	p.gatherProbe(p.out.Columns[p.probe.first:], p.probe.given, p.found.probe[:n])
	if p.hasPadding {
		p.table.gatherOrNull(p.out.Columns[p.build.first:], p.build.given, p.found.build[:n])
	} else {
		p.table.gather(p.out.Columns[p.build.first:], p.build.given, p.found.build[:n])
	}
	p.out.Len = n
	p.found = pairs{probe: p.found.probe[n:], build: p.found.build[n:]}
}

func (p *prober) gatherProbe(out []*vector.Vector, columns operator.Subset, rows []int32) {
	if p.table.unique {
		columns.Keep(out, p.batch, rows)
	} else {
		columns.Gather(out, p.batch, rows)
	}
}

// nextCandidates lists the next rows with equal keys. The caller may change the lists.
func (p *prober) nextCandidates() pairs {
	t := p.table
	if t.unique {
		p.hit = len(p.hits)
		if !t.inOrder {
			operator.RowsAt(p.ids, t.order, p.ids)
		}
		return pairs{probe: p.hits, build: p.ids}
	}
	if t.isSearched {
		return p.searchCandidates()
	}
	room := p.task.BatchRows
	firstIsEnough := p.firstIsEnough()
	p.candidates = pairs{probe: vector.Sized(p.candidates.probe, room), build: vector.Sized(p.candidates.build, room)}
	probeRows := p.candidates.probe
	buildRows := p.candidates.build
	n := 0
	for ; p.hit < len(p.hits); p.hit, p.paired = p.hit+1, 0 {
		row, id := p.hits[p.hit], p.ids[p.hit]
		if firstIsEnough && p.matched[row] {
			continue
		}
		partners := t.order[t.starts[id]+p.paired : t.starts[id+1]]
		fitting := partners[:min(len(partners), room-n)]
		for _, partner := range fitting {
			probeRows[n], buildRows[n] = row, partner
			n++
		}
		if len(fitting) < len(partners) {
			p.paired += int32(len(fitting))
			break
		}
	}
	return pairs{probe: probeRows[:n], build: buildRows[:n]}
}

// nextBuildRows returns the next rows that follow from the table's flags, or nil.
func (p *prober) nextBuildRows() (*vector.Batch, error) {
	var rows *vector.Batch
	for p.marksBuild && p.given < p.table.rows.Len {
		if rows == nil {
			rows = vector.NewBatch(nil, logical.TypesOf(p.build.Columns))
		}
		rows.Slice(p.table.rows, p.given, min(p.given+p.task.BatchRows, p.table.rows.Len))
		flags := make([]bool, rows.Len)
		p.table.flags(p.given, flags)
		p.given += rows.Len
		if p.giveMarked(&p.build, &p.probe, rows, flags) {
			return p.out, p.task.Cancelled()
		}
	}
	return nil, nil
}

// giveMarked makes out those rows of one side that the join gives for their flags, and reports whether there are any.
func (p *prober) giveMarked(side, other *joinSide, batch *vector.Batch, matched []bool) bool {
	rows := vector.Sequence(batch.Len)
	if p.Type == logical.Existence {
		vector.Borrow(p.out.Columns[len(p.columns)-1], matched)
	} else {
		p.marked = simd.SelectFlags(vector.Sized(p.marked, batch.Len), matched, p.Type == logical.LeftSemi)
		rows = p.marked
	}
	p.out.Len = len(rows)
	if len(rows) == 0 {
		return false
	}
	side.given.Keep(p.out.Columns[side.first:], batch, rows)
	for _, column := range p.out.Columns[other.first:][:len(other.given.Columns)] {
		column.RepeatNull(len(rows))
	}
	return true
}
