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
	"github.com/flint/flint/logical/eval"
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
func inequalitiesOf(residual logical.Expr, build, probe []logical.Column) (found []inequality) {
	if residual == nil || !logical.IsDeterministic(residual) {
		return nil
	}
	isOver := func(e logical.Expr, columns []logical.Column) bool {
		read := logical.References(e)
		return read.Len() > 0 && read.SubsetOf(logical.SetOf(columns)) && !e.Type().IsNested()
	}
	for _, term := range logical.Conjuncts(residual) {
		n, ok := term.(*logical.Compare)
		ok = ok && n.Op >= logical.Less && n.Op <= logical.GreaterOrEqual && n.Left.Type() == n.Right.Type()
		if ok && isOver(n.Left, build) && isOver(n.Right, probe) {
			found = append(found, inequality{n.Left, n.Right, n.Op <= logical.LessOrEqual})
		} else if ok && isOver(n.Right, build) && isOver(n.Left, probe) {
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

// wordsOf returns for each inequality a word for each row, which orders as one side's value does but for ties; and
// false if a value cannot be computed. That need not fail the join, whose residual may never come to that row.
func wordsOf(words [][]uint64, p *eval.Projection, rows *vector.Batch, orders []sorting.Order, s *wordScratch) bool {
	computed, err := p.Eval(rows)
	if err != nil {
		return false
	}
	for i, v := range computed.Columns {
		if len(s.flat) == i {
			s.flat = append(s.flat, vector.New(v.Type))
		}
		words[i] = append(words[i], s.prefixes.Of(v.Flat(s.flat[i]), orders[i])...)
	}
	return true
}

type wordScratch struct {
	prefixes sorting.Prefixes
	flat     []*vector.Vector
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
func (t *joinTable) sortPartners(env *kernel.Env) error {
	n, terms := t.rows.Len, t.shape.inequalities
	words := make([][]uint64, len(terms))
	exprs := make([]logical.Expr, len(terms))
	orders := make([]sorting.Order, len(terms))
	for i, term := range terms {
		// A NULL matches nothing, so it gets the word that leaves the envelope alone.
		orders[i].NullsFirst = !term.below
		exprs[i] = term.build
		words[i] = memory.Make[uint64](t.arena, n)[:0]
		defer memory.Free(t.arena, words[i])
	}
	projection, err := eval.Context{Env: env}.Projection(exprs, t.shape.build.Columns)
	if err != nil {
		return err
	}
	const stretch = 1 << 12
	var scratch wordScratch
	window := vector.NewBatch(nil, logical.TypesOf(t.shape.build.Columns))
	for from := 0; from < n; from += stretch {
		window.Slice(t.rows, from, min(from+stretch, n))
		if !wordsOf(words, projection, window, orders, &scratch) {
			return nil
		}
	}
	sorter := sorting.Sorter{Arena: t.arena}
	defer sorter.Free()
	for id := range t.keyCount {
		sorter.SortByWords(t.order[t.starts[id]:t.starts[id+1]], words[0])
	}
	for i, term := range terms {
		envelope := memory.Make[uint64](t.arena, n)
		simd.Gather(envelope, words[i], t.order)
		for id := range t.keyCount {
			makeAscending(envelope[t.starts[id]:t.starts[id+1]], term.below)
		}
		t.envelopes = append(t.envelopes, envelope)
	}
	return nil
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
	values *eval.Projection
	orders []sorting.Order
	wordScratch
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
	f.values = t.Projection(exprs, shape.probe.Columns)
	return f
}

func (f *rangeFinder) start(batch *vector.Batch, table *joinTable) {
	for i := range f.words {
		f.words[i] = f.words[i][:0]
	}
	f.usable = len(table.envelopes) > 0 && wordsOf(f.words, f.values, batch, f.orders, &f.wordScratch)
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
