package join

import (
	"math"
	"slices"

	"github.com/flint/flint/exec/operator"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/sorting"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
)

const (
	maxInequalities = 4
	// bytesPerInequality is about the most that one takes for a row of a table.
	bytesPerInequality = 48
	// Where keys have fewer than manyPartners rows on average, testing them all costs less than searching them.
	manyPartners = 16
)

// inequality is a term of a join's residual that bounds a value of the build side by one of the probe side.
type inequality struct {
	build, probe logical.Expr
	// below is set if the build side's value may not be above the other, and otherwise it may not be below.
	below bool
}

// inequalitiesOf returns first one whose value is bounded from both sides, if there is one.
func (s sides) inequalitiesOf(terms []logical.Expr) (found []inequality) {
	for _, term := range terms {
		n, ok := term.(*logical.Compare)
		ok = ok && n.Op >= logical.Less && n.Op <= logical.GreaterOrEqual && n.Left.Type() == n.Right.Type() && !n.Left.Type().IsNested()
		if ok && s.areBuildAndProbe(n.Left, n.Right) {
			found = append(found, inequality{n.Left, n.Right, n.Op <= logical.LessOrEqual})
		} else if ok && s.areBuildAndProbe(n.Right, n.Left) {
			found = append(found, inequality{n.Right, n.Left, n.Op > logical.LessOrEqual})
		} else if optimizer.CanFail(term) {
			break // it has to see the pairs that later terms would drop
		}
	}
	at := slices.IndexFunc(found, func(a inequality) bool {
		return slices.ContainsFunc(found, func(b inequality) bool { return a.below != b.below && logical.Same(a.build, b.build) })
	})
	if at > 0 {
		found[0], found[at] = found[at], found[0]
	}
	return found[:min(len(found), maxInequalities)]
}

// hasManyPartners judges by the rows that share a key with the average row.
func (t *joinTable) hasManyPartners() bool {
	var pairs int64
	for id := 0; !t.unique && id < t.keyCount; id++ {
		count := int64(t.starts[id+1] - t.starts[id])
		pairs += count * count
	}
	return pairs >= manyPartners*int64(t.rows.Len)
}

// sortPartners orders the rows of each key by the first inequality, and makes the envelopes. An envelope ascends within
// each key. For a value that must be below another, it is the least from each row on, and otherwise the greatest so far.
// If a value cannot be computed, it makes none.
func (t *joinTable) sortPartners(env *kernel.Env) {
	n, terms := t.rows.Len, t.shape.inequalities
	words := make([][]uint64, len(terms))
	for i, term := range terms {
		words[i] = memory.Make[uint64](t.arena, n)
		defer memory.Free(t.arena, words[i])
		if !t.fillWords(env, term, words[i]) || t.arena.IsAbandoned() {
			return
		}
	}
	sorter := sorting.Sorter{Arena: t.arena}
	defer sorter.Free()
	for id := 0; id < t.keyCount && !stopsAt(id, t.arena); id++ {
		sorter.SortByWords(t.order[t.starts[id]:t.starts[id+1]], words[0])
	}
	for i, term := range terms {
		if t.arena.IsAbandoned() {
			return
		}
		envelope := memory.Make[uint64](t.arena, n)
		simd.Gather(envelope, words[i], t.order)
		for id := range t.keyCount {
			makeAscending(envelope[t.starts[id]:t.starts[id+1]], term.below)
		}
		t.envelopes = append(t.envelopes, envelope)
	}
}

// fillWords gives each row a word that orders as its side of an inequality does, and reports whether it could. It adds
// the inequality's entry to rankings.
func (t *joinTable) fillWords(env *kernel.Env, term inequality, words []uint64) bool {
	// A NULL matches nothing, so it gets the word that leaves the envelope alone.
	order := sorting.Order{NullsFirst: !term.below}
	if !hasExactWords(term.build.Type()) {
		values := t.valuesOf(env, term.build)
		if values != nil {
			t.rankings = append(t.rankings, newRanking(t.arena, values, order, words))
		}
		return values != nil
	}
	t.rankings = append(t.rankings, nil)
	var prefixes sorting.Prefixes
	return t.eachStretch(env, []logical.Expr{term.build}, func(from int, values []*vector.Vector) bool {
		copy(words[from:], prefixes.Of(values[0], order))
		return true
	})
}

func makeAscending(words []uint64, byLowering bool) {
	for i := 1; i < len(words); i++ {
		if at := len(words) - i; byLowering {
			words[at-1] = min(words[at-1], words[at])
		} else {
			words[i] = max(words[i], words[i-1])
		}
	}
}

// rangeFinder is one task's means of narrowing the partners of its rows to those that the inequalities may allow.
type rangeFinder struct {
	computed operands
	orders   []sorting.Order
	prefixes sorting.Prefixes
	// words has those of the batch at hand, if usable is set.
	words  [][]uint64
	usable bool
}

func newRangeFinder(t *operator.Task, shape *joinShape) *rangeFinder {
	f := &rangeFinder{words: make([][]uint64, len(shape.inequalities))}
	var exprs []logical.Expr
	for _, term := range shape.inequalities {
		exprs = append(exprs, term.probe)
		f.orders = append(f.orders, sorting.Order{NullsFirst: term.below})
	}
	f.computed.projection = t.Projection(exprs, shape.probe.Columns)
	return f
}

func (f *rangeFinder) start(batch *vector.Batch, table *joinTable) {
	f.usable = len(table.envelopes) > 0
	for i := range f.words {
		f.words[i] = f.words[i][:0]
	}
	for from := 0; f.usable && from < batch.Len; from = f.computed.to {
		f.usable = f.computed.compute(batch, from)
		for i := 0; f.usable && i < len(f.words); i++ {
			f.words[i] = f.appendWords(f.words[i], f.computed.values[i], table.rankings[i], f.orders[i])
		}
	}
}

func (f *rangeFinder) appendWords(words []uint64, values *vector.Vector, ranks *ranking, order sorting.Order) []uint64 {
	if ranks == nil {
		return append(words, f.prefixes.Of(values, order)...)
	}
	for row := range values.Len() {
		words = append(words, ranks.wordOf(values, row, order))
	}
	return words
}

// narrow takes and returns positions in the table's order.
func (f *rangeFinder) narrow(table *joinTable, row, from, to int32) (int32, int32) {
	for i, envelope := range table.envelopes {
		if word := f.words[i][row]; !table.shape.inequalities[i].below {
			from += int32(sorting.CountBelow(envelope[from:to], word))
		} else if word < math.MaxUint64 {
			to = from + int32(sorting.CountBelow(envelope[from:to], word+1))
		}
	}
	return from, to
}
