package join

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// differenceOf returns the value that the right side is read for, if the terms of a residual only ask that it differ
// from one of the left side; or else nil. Where the join asks only whether a left row has a match, two right rows of
// each key then stand for all: no value equals both of two different ones.
func differenceOf(terms []logical.Expr, left, right logical.ColumnSet) (value logical.Expr) {
	for _, term := range terms {
		if !logical.References(term).Overlaps(right) {
			continue
		}
		n, ok := term.(*logical.Compare)
		switch {
		case !ok || n.Op != logical.NotEqual || value != nil:
			return nil
		case isOver(n.Left, left) && isOver(n.Right, right):
			value = n.Right
		case isOver(n.Right, left) && isOver(n.Left, right):
			value = n.Left
		default:
			return nil
		}
	}
	return value
}

// keepTwoValues leaves for each key at most two rows, with different values, and reports whether it could.
func (t *joinTable) keepTwoValues(env *kernel.Env) bool {
	values := t.valuesOf(env, t.shape.difference)
	if values == nil {
		return false
	}
	kept := t.order[:0]
	for key := range t.keyCount {
		rows := t.order[t.starts[key]:t.starts[key+1]]
		first := len(kept)
		t.starts[key] = int32(first)
		for i := 0; i < len(rows) && len(kept) < first+2; i++ {
			row := int(rows[i])
			if !values.IsNull(row) && (len(kept) == first || vector.Compare(values, int(kept[first]), values, row) != 0) {
				kept = append(kept, rows[i])
			}
		}
	}
	t.starts[t.keyCount] = int32(len(kept))
	return true
}

// valueFilter does the same for a right side that streams past the table, as far as one task sees it.
type valueFilter struct {
	arena    *memory.Arena
	computed operands
	// states has for each key 0, the place of its first value in firsts counted from 1, or hasTwoValues.
	states []int32
	firsts *vector.Vector
}

const hasTwoValues = -1

func newValueFilter(t *operator.Task, shape *joinShape) *valueFilter {
	return &valueFilter{
		arena: t.Scratch, firsts: vector.NewIn(t.Scratch, shape.difference.Type()),
		computed: operands{projection: t.Projection([]logical.Expr{shape.difference}, shape.probe.Columns)},
	}
}

// forget is for when the table has changed.
func (f *valueFilter) forget() {
	f.states = f.states[:0]
	f.firsts.Reset(0)
}

// keep returns, in their storage, those rows of a batch and their keys that may give a row of the table its first match.
func (f *valueFilter) keep(batch *vector.Batch, table *joinTable, rows, keys []int32) (keptRows, keptKeys []int32) {
	f.computed.forget()
	f.states = memory.Extend(f.arena, f.states, table.keyCount)
	keptRows, keptKeys = rows[:0], keys[:0]
	for i, key := range keys {
		row := int(rows[i])
		if !f.computed.has(row) && !f.computed.compute(batch, row) {
			return append(keptRows, rows[i:]...), append(keptKeys, keys[i:]...)
		}
		if table.starts[key+1]-table.starts[key] < manyPartners || f.isNew(&f.states[key], row-f.computed.from) {
			keptRows = append(keptRows, rows[i])
			keptKeys = append(keptKeys, key)
		}
	}
	return keptRows, keptKeys
}

// isNew notes the value of a row, and reports whether it is the first or the second of its key.
func (f *valueFilter) isNew(state *int32, row int) bool {
	values := f.computed.values[0]
	switch {
	case *state == hasTwoValues, values.IsNull(row):
		return false
	case *state == 0:
		f.firsts.AppendRow(values, row)
		*state = int32(f.firsts.Len())
		return true
	case vector.Compare(f.firsts, int(*state-1), values, row) == 0:
		return false
	}
	*state = hasTwoValues
	return true
}
