package join

import (
	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
)

// lookupFinder is one task's means of finding the partners that a lookup may allow.
type lookupFinder struct {
	*signer
	env      *kernel.Env
	computed operands
	batch    *vector.Batch
	// usable is set until the operands of some rows of batch cannot be computed.
	usable bool
	// indexes has those of the table that the batch has used, which saves taking its lock.
	indexes    map[nullPattern]*signatureIndex
	signatures []uint64
}

func newLookupFinder(t *operator.Task, shape *joinShape) *lookupFinder {
	return &lookupFinder{
		signer: newSigner(shape.lookup, probeOperand), env: t.Env, indexes: map[nullPattern]*signatureIndex{},
		computed: operands{projection: t.Projection(shape.lookup.exprs(probeOperand), shape.probe.Columns)},
	}
}

func (f *lookupFinder) startBatch(batch *vector.Batch) {
	clear(f.indexes)
	f.batch = batch
	f.usable = true
	f.computed.forget()
}

// seek makes the signer ready for a row of the batch, if it can.
func (f *lookupFinder) seek(row int) {
	if !f.usable || f.computed.has(row) {
		return
	}
	f.usable = f.computed.compute(f.batch, row)
	if f.usable {
		f.start(f.computed.values)
	}
}

// find appends lists of the table's rows that hold all partners of a row, and reports whether it could. A partner may
// be in several, and by a clash of hashes they may hold rows of another key.
func (f *lookupFinder) find(lists [][]int32, table *joinTable, row int, key int32) ([][]int32, bool) {
	f.seek(row)
	if !f.usable {
		return lists, false
	}
	row -= f.computed.from
	var nulls nullPattern
	if f.lenient {
		nulls = f.nullsOf(row)
	}
	index, known := f.indexes[nulls]
	if !known {
		index = table.indexFor(f.env, nulls)
		f.indexes[nulls] = index
	}
	if index == nil {
		return lists, false
	}
	f.signatures = f.signatures[:0]
	if !f.lenient {
		f.signatures = f.appendSignatures(f.signatures, row, key)
	}
	for _, pattern := range index.patterns {
		f.signatures = append(f.signatures, f.lenientSignature(row, key, pattern, nulls))
	}
	for _, signature := range f.signatures {
		from, to := index.locate(signature)
		if from == to {
			continue
		}
		rows := index.rows[from:to]
		if index.settled != nil {
			first, end := table.unsettled(rows, &index.settled[from])
			rows = rows[first:end]
		}
		lists = append(lists, rows)
	}
	return lists, true
}
