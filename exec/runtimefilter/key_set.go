package runtimefilter

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/rdd/core/dag"
	"github.com/flint/flint/types"
)

const (
	// A set of integers is a bitmap if that takes at most bitsPerKey for each, or is small anyway.
	bitsPerKey    = 256
	alwaysBitmap  = 1 << 23
	maxBitmapBits = 1 << 28
	bloomPerKey   = 16
	// maxListedKeys is the most keys that a source is told one by one.
	maxListedKeys = 32
)

// KeySet holds the keys of a join's build side, other than NULL. It may also seem to hold others.
type KeySet struct {
	count int64
	// least and most bound the keys, if they are stored as integers.
	integers    bool
	least, most int64
	// words has a bit for each integer from least on, if exact is set; otherwise it is a Bloom filter.
	exact  bool
	words  []uint64
	listed []int64
}

// KeySets is the runtime filters of one stage, by column. It is safe for concurrent use.
type KeySets struct {
	mu sync.Mutex
	// outputs are those that the sets were made from. A set is nil if it did not fit.
	outputs  []*dag.Output
	byColumn map[int]*KeySet
	arena    *memory.Arena
}

// Release frees the sets.
func (k *KeySets) Release() {
	k.arena.Release()
	k.outputs, k.byColumn = nil, nil
}

// Of returns the set of a column, and calls build for it unless it has been made from the same outputs.
func (k *KeySets) Of(outputs []*dag.Output, column int, budget *memory.Budget, build func(*memory.Arena) (*KeySet, error)) (*KeySet, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.arena == nil {
		k.arena = budget.NewArena("a runtime filter")
	}
	if !slices.Equal(k.outputs, outputs) {
		k.outputs = outputs
		k.byColumn = map[int]*KeySet{}
	}
	if set, known := k.byColumn[column]; known {
		return set, nil
	}
	set, err := build(k.arena)
	if err != nil {
		return nil, err
	}
	k.byColumn[column] = set
	return set, nil
}

// Keys is the source of a set, in parts that may be read at the same time.
type Keys struct {
	Type  types.Type
	Parts int
	// Read passes on the flat vectors of every part. It is called twice.
	Read func(add func(part int, keys *vector.Vector)) error
}

// keyReader is the state of one part.
type keyReader struct {
	Tester
	present            *vector.Vector
	count, least, most int64
	listed             []int64
	// isAlone spares the only part the cost of atomic changes.
	isAlone bool
}

func (r *keyReader) setBits(word, bits uint64) {
	if r.isAlone {
		r.set.words[word] |= bits
	} else {
		atomic.OrUint64(&r.set.words[word], bits)
	}
}

func (r *keyReader) withoutNulls(column *vector.Vector) *vector.Vector {
	if column.Nulls == nil {
		return column
	}
	r.rows = withoutNulls(append(r.rows[:0], vector.Sequence(column.Len())...), column.Nulls)
	r.present.Gather(column, r.rows)
	return r.present
}

func (r *keyReader) measure(column *vector.Vector) {
	r.count += int64(column.Len())
	if !r.set.integers {
		return
	}
	values := column.Integers(&r.wide)
	r.least, r.most = simd.Bounds(values, r.least, r.most)
	if r.count <= maxListedKeys {
		r.listed = append(r.listed, values...)
	}
}

func (r *keyReader) add(column *vector.Vector) {
	s := r.set
	if !s.exact {
		for _, hash := range r.hash(column) {
			r.setBits(hash>>32&uint64(len(s.words)-1), bloomBits(hash))
		}
		return
	}
	// Keys often come in order, so the bits of one word are gathered before it is changed.
	var at, gathered uint64
	for _, value := range column.Integers(&r.wide) {
		distance := uint64(value - s.least)
		if distance/64 != at {
			r.setBits(at, gathered)
			at = distance / 64
			gathered = 0
		}
		gathered |= 1 << (distance % 64)
	}
	r.setBits(at, gathered)
}

// NewKeySet returns the set of some keys, or nil if that does not fit.
func NewKeySet(keys Keys, arena *memory.Arena) (*KeySet, error) {
	s := &KeySet{integers: vector.LayoutOf(keys.Type).IsInteger(), least: math.MaxInt64, most: math.MinInt64}
	readers := make([]*keyReader, keys.Parts)
	for i := range readers {
		readers[i] = &keyReader{Tester: Tester{set: s}, present: vector.New(keys.Type), least: s.least, most: s.most}
		readers[i].isAlone = keys.Parts == 1
	}
	each := func(f func(*keyReader, *vector.Vector)) error {
		return keys.Read(func(part int, column *vector.Vector) { f(readers[part], readers[part].withoutNulls(column)) })
	}
	err := each((*keyReader).measure)
	for _, r := range readers {
		s.count += r.count
		s.least = min(s.least, r.least)
		s.most = max(s.most, r.most)
		s.listed = append(s.listed, r.listed...)
	}
	if s.count > maxListedKeys {
		s.listed = nil
	}
	if s.count == 0 || err != nil {
		return s, err
	}
	size := uint64(1) << bits.Len64(uint64(s.count)*bloomPerKey/64)
	if span := uint64(s.most - s.least); s.integers && span < min(max(alwaysBitmap, bitsPerKey*uint64(s.count)), maxBitmapBits) {
		s.exact = true
		size = uint64(simd.BitmapWords(span))
	}
	if !arena.Fits(int64(size) * 8) {
		return nil, nil
	}
	s.words = memory.Zeroed[uint64](arena, int(size))
	return s, each((*keyReader).add)
}

func (s *KeySet) bitmap() simd.Bitmap { return simd.Bitmap{Words: s.words, Least: s.least} }

func bloomBits(hash uint64) uint64 { return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) }

func withoutNulls(rows []int32, nulls []bool) []int32 {
	kept := 0
	for _, row := range rows {
		rows[kept] = row
		kept += vector.OneIf(!nulls[row])
	}
	return rows[:kept]
}

// Predicates returns what a source can use to skip rows whose column is not in the set.
func (s *KeySet) Predicates(column logical.Column) []format.Predicate {
	if !s.integers || s.count == 0 {
		return nil
	}
	highest := int64(1)<<(8*vector.LayoutOf(column.Type).Width()-1) - 1
	predicate := func(operator format.Operator, values ...int64) format.Predicate {
		p := format.Predicate{Column: column.Name, Operator: operator, Values: vector.New(column.Type)}
		for _, value := range values {
			p.Values.AppendRow(vector.ConstantInteger(column.Type, min(max(value, ^highest), highest)), 0)
		}
		return p
	}
	if s.listed != nil {
		return []format.Predicate{predicate(format.In, s.listed...)}
	}
	return []format.Predicate{predicate(format.GreaterOrEqual, s.least), predicate(format.LessOrEqual, s.most)}
}

// Tester is one goroutine's means of testing a column against a set.
type Tester struct {
	set    *KeySet
	arena  *memory.Arena
	flat   *vector.Vector
	wide   []int64
	hashes []uint64
	rows   []int32
	// passes has the entries of the dictionary that are in the set.
	passes     simd.Bitmap
	dictionary uint64
}

// IsEmpty reports whether no row can pass.
func (s *KeySet) IsEmpty() bool { return s.count == 0 }

// NewTester returns a tester for columns of a type, whose buffers come from the arena.
func (s *KeySet) NewTester(arena *memory.Arena, t types.Type) *Tester {
	return &Tester{set: s, arena: arena, flat: vector.NewIn(arena, t)}
}

func (k *Tester) hash(flat *vector.Vector) []uint64 {
	k.hashes = memory.Resize(k.arena, k.hashes, flat.Len())
	clear(k.hashes)
	vector.Hash(flat, k.hashes)
	return k.hashes
}

// SelectMembers returns the rows whose values may be in the set, as a loan.
func (k *Tester) SelectMembers(v *vector.Vector) []int32 {
	if v.Encoding != vector.Coded || v.Dictionary.Values.Len() > 16*v.Len() && v.Dictionary.ID != k.dictionary {
		return k.selectFlat(v.Flat(k.flat))
	}
	if entries := v.Dictionary.Values; v.Dictionary.ID != k.dictionary {
		k.dictionary = v.Dictionary.ID
		k.passes.Words = memory.Extend(nil, k.passes.Words[:0], simd.BitmapWords(uint64(entries.Len())))
		for _, entry := range k.selectFlat(entries) {
			k.passes.Add(int64(entry))
		}
	}
	k.rows = memory.Resize(k.arena, k.rows, v.Len())
	return simd.SelectCodes(k.rows, v.Codes(), k.passes, v.Dictionary.Values.Len())
}

func (k *Tester) selectFlat(v *vector.Vector) []int32 {
	s, kept := k.set, 0
	k.rows = memory.Resize(k.arena, k.rows, v.Len())
	switch {
	case s.count == 0:
	case s.exact && v.Layout() == vector.Int32:
		kept = len(simd.SelectInBitmap(k.rows, vector.Values[int32](v), s.bitmap()))
	case s.exact:
		kept = len(simd.SelectInBitmap(k.rows, v.Integers(&k.wide), s.bitmap()))
	default:
		for i, hash := range k.hash(v) {
			wanted := bloomBits(hash)
			k.rows[kept] = int32(i)
			kept += vector.OneIf(s.words[hash>>32&uint64(len(s.words)-1)]&wanted == wanted)
		}
	}
	if v.Nulls != nil {
		return withoutNulls(k.rows[:kept], v.Nulls)
	}
	return k.rows[:kept]
}
