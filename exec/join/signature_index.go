package join

import (
	"maps"
	"math"
	"math/bits"
	"slices"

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
	// directory has, for each value of the bits above shift, where the signatures that start so begin.
	directory []int32
	shift     int
	// settled is for a join that only marks the table's rows. It is used at the first position of each signature.
	settled []settledEnds
	// patterns are those that the table's rows have, if the lookup is lenient.
	patterns []nullPattern
}

func (x *signatureIndex) free(arena *memory.Arena) {
	if x != nil {
		memory.Free(arena, x.signatures)
		memory.Free(arena, x.rows)
		memory.Free(arena, x.directory)
		memory.Free(arena, x.settled)
	}
}

// makeDirectory relies on hashes being spread evenly: a search then starts among one or two signatures.
func (x *signatureIndex) makeDirectory(arena *memory.Arena) {
	width := max(bits.Len(uint(len(x.signatures)))-1, 0)
	x.shift = 64 - width
	x.directory = memory.Make[int32](arena, 1<<width)
	at := 0
	for prefix := range x.directory {
		x.directory[prefix] = int32(at)
		for at < len(x.signatures) && x.signatures[at]>>x.shift == uint64(prefix) {
			at++
		}
	}
}

// locate returns the positions that have a signature.
func (x *signatureIndex) locate(signature uint64) (from, to int) {
	prefix := int(signature >> x.shift)
	from, to = int(x.directory[prefix]), len(x.signatures)
	if prefix+1 < len(x.directory) {
		to = int(x.directory[prefix+1])
	}
	from += sorting.CountBelow(x.signatures[from:to], signature)
	if signature < math.MaxUint64 {
		to = from + sorting.CountBelow(x.signatures[from:to], signature+1)
	}
	return from, to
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
		if stopsAt(i, t.arena) {
			return nil
		}
		index.signatures[i] = unsorted.signatures[at]
		index.rows[i] = unsorted.rows[at]
	}
	index.makeDirectory(t.arena)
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
