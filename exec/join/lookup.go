package join

import (
	"maps"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
)

const (
	// bytesPerSignature is about the most that one takes while its index is made.
	bytesPerSignature = 64
	// maxIndexes bounds how many patterns of NULLs on the probe side get an index of their own.
	maxIndexes    = 64
	urgentIndexes = 4
	// maxSignatures keeps positions within 32 bits.
	maxSignatures = 1 << 30
)

// signatureIndex lists the rows of a table by their signatures.
type signatureIndex struct {
	// signatures ascend, and rows has the row of each.
	signatures []uint64
	rows       []int32
	// settled is for a join that only marks the table's rows. It is used at the first position of each signature.
	settled []settledEnds
	// patterns are those that the table's rows have, if the lookup is lenient.
	patterns []nullPattern
}

func (x *signatureIndex) free(arena *memory.Arena) {
	if x != nil {
		memory.Free(arena, x.signatures)
		memory.Free(arena, x.rows)
		memory.Free(arena, x.settled)
	}
}

// indexFor returns the index for probe rows with a pattern of NULLs, or nil if there can be none. The first task to
// ask makes it: which patterns there are is not known before.
func (t *joinTable) indexFor(env *kernel.Env, probe nullPattern) *signatureIndex {
	t.mu.Lock()
	defer t.mu.Unlock()
	index, known := t.indexes[probe]
	if !known && len(t.indexes) < maxIndexes {
		index = t.makeIndex(env, probe)
		t.indexes[probe] = index
	}
	return index
}

func (t *joinTable) makeIndex(env *kernel.Env, probe nullPattern) *signatureIndex {
	defer t.arena.Settle()
	var unsorted signatureIndex
	defer unsorted.free(t.arena)
	if !t.sign(env, probe, &unsorted) {
		return nil
	}
	n := len(unsorted.rows)
	index := &signatureIndex{rows: memory.Make[int32](t.arena, n), patterns: unsorted.patterns}
	for i := range index.rows {
		index.rows[i] = int32(i)
	}
	sorter := sorting.Sorter{Arena: t.arena}
	sorter.SortByWords(index.rows, unsorted.signatures)
	sorter.Free()
	index.signatures = memory.Make[uint64](t.arena, n)
	for i, at := range index.rows {
		index.signatures[i] = unsorted.signatures[at]
		index.rows[i] = unsorted.rows[at]
	}
	if t.shape.onlyMarksBuild() {
		index.settled = memory.Zeroed[settledEnds](t.arena, n)
	}
	if t.arena.IsAbandoned() {
		return nil // the sort may have stopped short
	}
	return index
}

// sign lists the signatures of all rows, and reports whether they could be computed, and have room to be sorted.
func (t *joinTable) sign(env *kernel.Env, probe nullPattern, out *signatureIndex) bool {
	signer := newSigner(t.shape.lookup, buildOperand)
	patterns := map[nullPattern]bool{}
	var own []uint64
	isComplete := t.eachStretch(env, t.shape.lookup.exprs(buildOperand), func(from int, values []*vector.Vector) bool {
		signer.start(values)
		for row := range values[0].Len() {
			key := t.ids[from+row]
			if signer.lenient {
				nulls := signer.nullsOf(row)
				patterns[nulls] = true
				own = append(own[:0], signer.lenientSignature(row, key, nulls, probe))
			} else {
				own = signer.appendSignatures(own[:0], row, key)
			}
			if !t.addSignatures(out, own, int32(from+row)) {
				return false
			}
		}
		return true
	})
	out.patterns = slices.Sorted(maps.Keys(patterns))
	return isComplete
}

func (t *joinTable) addSignatures(out *signatureIndex, signatures []uint64, row int32) bool {
	first := len(out.rows)
	n := first + len(signatures)
	if n > cap(out.rows) && !t.hasRoomFor(n) {
		return false
	}
	out.signatures = memory.Resize(t.arena, out.signatures, n)
	out.rows = memory.Resize(t.arena, out.rows, n)
	copy(out.signatures[first:], signatures)
	vector.Fill(out.rows[first:], row)
	return true
}

// hasRoomFor reserves the memory to index some signatures. Only the first few indexes may take the last of it.
func (t *joinTable) hasRoomFor(signatures int) bool {
	bytes := bytesPerSignature * int64(signatures)
	switch {
	case signatures > maxSignatures:
		return false
	case len(t.indexes) < urgentIndexes:
		return t.arena.Reserve(bytes) == nil
	}
	return t.arena.Fits(bytes)
}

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
		from, to := equalWords(index.signatures, signature)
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

// equalWords returns where a word is among some that ascend. Most runs are short, so it gallops to the end.
func equalWords(sorted []uint64, word uint64) (from, to int) {
	from = sorting.CountBelow(sorted, word)
	to = from
	for step := 1; step > 0; {
		if to+step <= len(sorted) && sorted[to+step-1] == word {
			to += step
			step *= 2
		} else {
			step /= 2
		}
	}
	return from, to
}
