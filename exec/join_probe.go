package exec

import (
	"math"
	"slices"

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

// prober is one task's means of matching rows with a table.
type prober struct {
	*joinShape
	task   *task
	table  *joinTable
	finder *keys.Finder
	test   *eval.Predicate
	ranges *rangeFinder
	source batchSource
	// matched has a flag for each row of batch. If the rows will meet more tables, or have met others, it is a window
	// on history, which has one for each row of the source; and only the last table settles them.
	matched, history []bool
	keepsHistory     bool
	settles          bool
	position         int

	// batch is nil between batches. hits are its rows that have a key in the table, and ids are those keys.
	batch     *vector.Batch
	keys      []*vector.Vector
	hits, ids []int32
	// hit is the next to be paired, and paired is how many of its pairs are out.
	hit    int
	paired int32
	// given counts the table's rows that nextBuildRows has passed.
	given int

	probeRows, buildRows []int32
	tested, out          *vector.Batch
}

func (t *task) newProber(shape *joinShape) *prober {
	p := &prober{joinShape: shape, task: t, out: t.newBatch(shape.columns), settles: true}
	if shape.residual != nil {
		columns := slices.Concat(shape.probe.tested.columns, shape.build.tested.columns)
		p.test, p.tested = t.predicate(shape.residual, columns), t.newBatch(columns)
	}
	if len(shape.inequalities) > 0 {
		p.ranges = t.newRangeFinder(shape)
	}
	return p
}

func (p *prober) start(source batchSource) {
	p.source, p.batch, p.position, p.given = source, nil, 0, 0
}

// nextProbed returns the next rows that follow from the source, or nil when that has ended.
func (p *prober) nextProbed() (_ *vector.Batch, err error) {
	for {
		if err := p.task.cancelled(); err != nil {
			return nil, err
		}
		if p.batch == nil {
			if p.batch, err = p.source.next(); p.batch == nil || err != nil {
				return nil, err
			}
			p.lookUp()
		}
		if p.hit < len(p.hits) {
			if found, err := p.match(); found || err != nil {
				return p.out, err
			}
			continue
		}
		batch := p.batch
		if p.batch = nil; p.marksProbe && p.settles && p.giveMarked(&p.probe, &p.build, batch, p.matched) {
			return p.out, nil
		}
	}
}

// lookUp finds the keys of a new batch, and records what follows from them alone.
func (p *prober) lookUp() {
	n := p.batch.Len
	p.keys = pick(p.keys, p.batch, p.probe.keys)
	ids := p.finder.Find(p.keys, n)
	for i, key := range p.keys {
		if !p.NullSafe[i] {
			overwriteNulls(ids, key, keys.Absent)
		}
	}
	if p.NullAware && len(p.keys) > 0 && p.table.rows.Len > 0 {
		// A NULL on either side counts as a match, and which key it matches makes no difference.
		if overwriteNulls(ids, p.keys[0], 0); p.table.hasNullKey {
			clear(ids)
		}
	}
	p.hits = simd.SelectRange(vector.Sized(p.hits, n), ids, 0, math.MaxInt32, false)
	kept := len(p.hits)
	if kept < n {
		simd.Gather(ids, ids, p.hits)
	}
	p.ids, p.hit, p.paired = ids[:kept], 0, 0
	if p.ranges != nil {
		p.ranges.start(p.batch, p.table)
	}
	if p.marksProbe {
		p.prepareFlags(n)
	}
	if p.marksBuild && p.residual == nil {
		p.table.mark(p.ids)
	}
	if !p.needsPairs() {
		if p.hit = kept; p.marksProbe {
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
	if !p.keepsHistory {
		p.history, p.position = p.history[:0], 0
	}
	if p.position += n; p.position > len(p.history) {
		p.history = memory.Extend(p.task.scratch, p.history, p.position)
	}
	p.matched = p.history[p.position-n : p.position]
}

// match works through up to a batch of pairs, and reports whether it made out some rows.
func (p *prober) match() (bool, error) {
	probeRows, buildRows := p.pairs()
	if p.test != nil && len(probeRows) > 0 {
		p.gatherProbe(p.tested.Columns, p.probe.tested, probeRows)
		p.table.gather(p.tested.Columns[len(p.probe.tested.columns):], p.build.tested, buildRows)
		p.tested.Len = len(probeRows)
		passed, err := p.test.Select(p.tested)
		if err != nil {
			return false, err
		}
		probeRows, buildRows = rowsAt(probeRows, probeRows, passed), rowsAt(buildRows, buildRows, passed)
		if p.marksBuild {
			p.table.mark(buildRows)
		}
	}
	if p.marksProbe {
		for _, row := range probeRows {
			if p.matched[row] && p.Type == logical.LeftSingle {
				return false, ErrTooManyRows
			}
			p.matched[row] = true
		}
	}
	if !p.Type.GivesPairs() || len(probeRows) == 0 {
		return false, nil
	}
	p.gatherProbe(p.out.Columns[p.probe.first:], p.probe.given, probeRows)
	p.table.gather(p.out.Columns[p.build.first:], p.build.given, buildRows)
	p.out.Len = len(probeRows)
	return true, nil
}

func (p *prober) gatherProbe(out []*vector.Vector, columns subset, rows []int32) {
	if p.table.unique {
		columns.keep(out, p.batch, rows)
	} else {
		columns.gather(out, p.batch, rows)
	}
}

// pairs lists the next rows with equal keys. The caller may change the lists.
func (p *prober) pairs() (probeRows, buildRows []int32) {
	t := p.table
	if t.unique {
		if p.hit = len(p.hits); !t.inOrder {
			rowsAt(p.ids, t.order, p.ids)
		}
		return p.hits, p.ids
	}
	room, firstIsEnough := p.task.batchRows, p.marksProbe && !p.Type.GivesPairs()
	p.probeRows, p.buildRows = vector.Sized(p.probeRows, room), vector.Sized(p.buildRows, room)
	probeRows, buildRows, n := p.probeRows, p.buildRows, 0
	for ; p.hit < len(p.hits); p.hit, p.paired = p.hit+1, 0 {
		row, id := p.hits[p.hit], p.ids[p.hit]
		if firstIsEnough && p.matched[row] {
			continue
		}
		from, to := t.starts[id], t.starts[id+1]
		if p.ranges != nil && p.ranges.usable {
			from, to = p.ranges.narrow(t, row, from, to)
		}
		partners := t.order[from+p.paired : to]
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
	return probeRows[:n], buildRows[:n]
}

// nextBuildRows returns the next rows that follow from the table's flags, or nil.
func (p *prober) nextBuildRows() (*vector.Batch, error) {
	var rows *vector.Batch
	for p.marksBuild && p.given < p.table.rows.Len {
		if rows == nil {
			rows = vector.NewBatch(nil, logical.TypesOf(p.build.columns))
		}
		rows.Slice(p.table.rows, p.given, min(p.given+p.task.batchRows, p.table.rows.Len))
		flags := make([]bool, rows.Len)
		p.table.flags(p.given, flags)
		if p.given += rows.Len; p.giveMarked(&p.build, &p.probe, rows, flags) {
			return p.out, p.task.cancelled()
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
		p.probeRows = simd.SelectFlags(vector.Sized(p.probeRows, batch.Len), matched, p.Type == logical.LeftSemi)
		rows = p.probeRows
	}
	if p.out.Len = len(rows); len(rows) == 0 {
		return false
	}
	side.given.keep(p.out.Columns[side.first:], batch, rows)
	for _, column := range p.out.Columns[other.first:][:len(other.given.columns)] {
		column.RepeatNull(len(rows))
	}
	return true
}
