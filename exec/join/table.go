package join

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/physical"
)

// bytesPerJoinEntry is about the most that indexing takes for one row.
const bytesPerJoinEntry = 48

// joinTable is rows of a build side, indexed by key. Once it is indexed, any number of tasks may probe it.
type joinTable struct {
	shape *joinShape
	arena *memory.Arena
	rows  *vector.Batch
	// batchBytes bounds what is computed of the rows at a time.
	batchBytes int64
	// keys numbers the keys, of which there are keyCount. A merge join numbers them itself, and has none.
	keys     *keys.Table
	keyCount int
	// ids has the key of each row. The rows with key k are order[starts[k]:starts[k+1]].
	ids, starts, order []int32
	// unique means that starts is not needed, and inOrder that order is not either.
	unique, inOrder bool
	hasNullKey      bool
	// isSearched is set if keys have so many rows that a prober had better search them. What follows serves that.
	isSearched bool
	// envelopes has one for each inequality, by position in order; or none, if the rows of a key are not sorted.
	envelopes [][]uint64
	// rankings has one for each inequality, which is nil if its values have words of their own.
	rankings []*ranking
	// settled has an entry for each key, if the join only marks the table's rows.
	settled []settledEnds
	// computed has the values of parts of the residual, for each row.
	computed map[logical.Expr]*vector.Vector
	// indexes serve the lookup. They are made while tasks probe, so mu guards them, and from then on the arena too.
	mu      sync.Mutex
	indexes map[nullPattern]*signatureIndex

	// matched has a flag for each row; or, if the join has no residual, for each key.
	matched []uint32
	// dictionaries lets a column of strings come out as positions in the table.
	dictionaries []*vector.Dictionary
}

func newJoinTable(shape *joinShape, arena *memory.Arena, batchBytes int64) *joinTable {
	t := &joinTable{
		shape: shape, arena: arena, batchBytes: batchBytes, rows: vector.NewBatch(arena, logical.TypesOf(shape.build.Columns)),
		dictionaries: make([]*vector.Dictionary, len(shape.build.Columns)),
		computed:     map[logical.Expr]*vector.Vector{}, indexes: map[nullPattern]*signatureIndex{},
	}
	if shape.Strategy != physical.SortMerge {
		t.keys = keys.NewTable(arena, shape.build.keyTypes())
	}
	return t
}

func (t *joinTable) reset() {
	t.rows.Reset()
	if t.keys != nil {
		t.keys.Reset()
	}
	for _, envelope := range t.envelopes {
		memory.Free(t.arena, envelope)
	}
	for _, ranks := range t.rankings {
		if ranks != nil {
			memory.Free(t.arena, ranks.distinct)
		}
	}
	for _, index := range t.indexes {
		index.free(t.arena)
	}
	t.envelopes = nil
	t.rankings = nil
	clear(t.indexes)
	t.isSearched = false
}

// stopsAt lets a loop over the rows of a table stop short, at little cost for each, once its arena is abandoned.
func stopsAt(step int, arena *memory.Arena) bool {
	const stepsPerCheck = 1 << 14
	return step%stepsPerCheck == 0 && arena.IsAbandoned()
}

// indexBytes returns about the most that indexing the rows will take.
func (t *joinTable) indexBytes() int64 {
	bytes := t.rows.Rows() * (bytesPerJoinEntry + bytesPerInequality*int64(len(t.shape.inequalities)))
	if t.shape.lookup == nil {
		return bytes
	}
	for _, equalities := range t.shape.lookup.alternatives {
		signatures := t.rows.Rows()
		if equalities[0].build.elements {
			const bytesPerElement = 4 // the arrays may not be computed yet, so this guesses from what they come of
			signatures += t.rows.Size() / bytesPerElement
		}
		bytes += signatures * bytesPerSignature
	}
	return bytes
}

// index hashes the keys, once all rows are there.
func (t *joinTable) index(env *kernel.Env, pool keys.WorkerPool) (err error) {
	t.hasNullKey = false
	if t.rows.Len == 0 {
		return nil
	}
	columns := operator.Pick(nil, t.rows, t.shape.build.keys)
	t.ids, t.unique, err = t.keys.Load(pool, columns, t.rows.Len)
	if err != nil {
		return err
	}
	t.keyCount = t.keys.Len()
	t.hasNullKey = t.shape.NullAware && len(columns) > 0 && slices.Contains(columns[0].Nulls, true)
	if t.shape.needsPairs() {
		if err := t.groupRows(pool); err != nil {
			return err
		}
	}
	t.prepare(env)
	return nil
}

// prepare makes a table whose rows are grouped by key ready to be probed.
func (t *joinTable) prepare(env *kernel.Env) {
	if t.shape.maySearch() && t.hasManyPartners() {
		t.prepareSearch(env)
	}
	if t.shape.marksBuild {
		t.matched = memory.Extend(t.arena, t.matched[:0], t.rows.Len)
	}
	for i, column := range t.rows.Columns {
		if column.Layout() == vector.Views {
			t.dictionaries[i] = vector.NewDictionary(column)
		}
	}
}

func (t *joinTable) prepareSearch(env *kernel.Env) {
	if t.shape.difference != nil && t.shape.firstIsEnough() && t.keepTwoValues(env) {
		return
	}
	t.isSearched = true
	if len(t.shape.inequalities) > 0 {
		t.sortPartners(env)
	}
	if t.shape.lookup != nil {
		t.indexFor(env, 0)
	}
	if t.shape.onlyMarksBuild() {
		t.settled = memory.Extend(t.arena, t.settled[:0], t.keyCount)
	}
}

func (t *joinTable) groupRows(pool keys.WorkerPool) error {
	t.inOrder = t.unique && slices.IsSorted(t.ids)
	if t.inOrder {
		return nil
	}
	t.order = memory.Resize(t.arena, t.order[:0], len(t.ids))
	if t.unique {
		return pool.Invert(t.arena, t.ids, t.order)
	}
	t.starts = memory.Extend(t.arena, t.starts[:0], t.keyCount+1)
	return pool.DealOut(t.arena, t.ids, t.starts, t.order)
}

// mark sets some flags. Reading one first keeps its cache line shared between the tasks.
func (t *joinTable) mark(flags []int32) {
	for _, at := range flags {
		if atomic.LoadUint32(&t.matched[at]) == 0 {
			atomic.StoreUint32(&t.matched[at], 1)
		}
	}
}

// isMatched reports the flag of a row, in a join that has a residual.
func (t *joinTable) isMatched(row int32) bool { return atomic.LoadUint32(&t.matched[row]) != 0 }

// flags writes whether each row, from one on, had a match. No task may still be probing.
func (t *joinTable) flags(from int, out []bool) {
	for i := range out {
		at := int32(from + i)
		if t.shape.residual == nil {
			at = t.ids[at]
		}
		out[i] = t.matched[at] != 0
	}
}

// gather makes out the given rows of some columns. The rows must last as long as out is read.
func (t *joinTable) gather(out []*vector.Vector, columns operator.Subset, rows []int32) {
	for i, at := range columns.Positions {
		if dictionary := t.dictionaries[at]; dictionary != nil {
			out[i].BorrowCodes(dictionary, rows)
		} else {
			out[i].Gather(t.rows.Columns[at], rows)
		}
	}
}

// gatherOrNull is gather for rows of which the negative ones stand for NULLs.
func (t *joinTable) gatherOrNull(out []*vector.Vector, columns operator.Subset, rows []int32) {
	for i, at := range columns.Positions {
		out[i].GatherOrNull(t.rows.Columns[at], rows)
	}
}
