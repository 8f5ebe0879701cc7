package exec

import (
	"slices"
	"sync/atomic"

	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/keys"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// bytesPerJoinEntry is about the most that indexing takes for one row.
const bytesPerJoinEntry = 48

// joinTable is rows of a build side, indexed by key. Once it is indexed, any number of tasks may probe it.
type joinTable struct {
	shape *joinShape
	arena *memory.Arena
	rows  *vector.Batch
	keys  *keys.Table
	// ids has the key of each row. The rows with key k are order[starts[k]:starts[k+1]].
	ids, starts, order []int32
	// unique means that starts is not needed, and inOrder that order is not either.
	unique, inOrder bool
	hasNullKey      bool
	// envelopes has one for each inequality, by position in order; or none, if the rows of a key are not sorted.
	envelopes [][]uint64
	// matched has a flag for each row; or, if the join has no residual, for each key.
	matched []uint32
	// dictionaries lets a column of strings come out as positions in the table.
	dictionaries []*vector.Dictionary
}

func newJoinTable(shape *joinShape, arena *memory.Arena) *joinTable {
	return &joinTable{
		shape: shape, arena: arena, rows: vector.NewBatch(arena, logical.TypesOf(shape.build.columns)),
		keys: keys.NewTable(arena, shape.build.keyTypes()), dictionaries: make([]*vector.Dictionary, len(shape.build.columns)),
	}
}

func (t *joinTable) reset() {
	t.rows.Reset()
	t.keys.Reset()
	for _, envelope := range t.envelopes {
		memory.Free(t.arena, envelope)
	}
	t.envelopes = nil
}

// index is called once all rows are there.
func (t *joinTable) index(env *kernel.Env, team keys.Team) (err error) {
	n := t.rows.Len
	if t.hasNullKey = false; n == 0 {
		return nil
	}
	columns := pick(nil, t.rows, t.shape.build.keys)
	if t.ids, t.unique, err = t.keys.Load(team, columns, n); err != nil {
		return err
	}
	t.hasNullKey = t.shape.NullAware && len(columns) > 0 && slices.Contains(columns[0].Nulls, true)
	if t.shape.needsPairs() {
		err = t.groupRows(team)
	}
	if err == nil && len(t.shape.inequalities) > 0 && t.hasManyPartners() {
		err = t.sortPartners(env)
	}
	if t.shape.marksBuild {
		t.matched = memory.Extend(t.arena, t.matched[:0], n)
	}
	for i, column := range t.rows.Columns {
		if column.Layout() == vector.Views {
			t.dictionaries[i] = vector.NewDictionary(column)
		}
	}
	return err
}

func (t *joinTable) groupRows(team keys.Team) error {
	if t.inOrder = t.unique && slices.IsSorted(t.ids); t.inOrder {
		return nil
	}
	t.order = memory.Resize(t.arena, t.order[:0], len(t.ids))
	if t.unique {
		for row, id := range t.ids {
			t.order[id] = int32(row)
		}
		return nil
	}
	t.starts = memory.Extend(t.arena, t.starts[:0], t.keys.Len()+1)
	return team.DealOut(t.arena, t.ids, t.starts, t.order)
}

// mark sets some flags. Reading one first keeps its cache line shared between the tasks.
func (t *joinTable) mark(flags []int32) {
	for _, at := range flags {
		if atomic.LoadUint32(&t.matched[at]) == 0 {
			atomic.StoreUint32(&t.matched[at], 1)
		}
	}
}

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
func (t *joinTable) gather(out []*vector.Vector, columns subset, rows []int32) {
	for i, at := range columns.positions {
		if dictionary := t.dictionaries[at]; dictionary != nil {
			out[i].BorrowCodes(dictionary, rows)
		} else {
			out[i].Gather(t.rows.Columns[at], rows)
		}
	}
}
