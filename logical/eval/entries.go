package eval

import (
	"cmp"
	"math"

	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/simd"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

const (
	// entriesPerRow bounds the entries that are computed for each row that has come with their dictionary.
	entriesPerRow = 4
	entryChunk    = 4096
)

// perEntry is an expression over one column. While that column is coded, it is computed on the dictionary's entries.
type perEntry struct {
	position    int
	mostEntries int
	// dates is nil unless the column has dates, and the expression calls a function.
	dates *dateCoder
	// compile makes the nodes, over a batch of the one column. Most uses need only one of them.
	compile func() *compiler
	expr    logical.Expr
	node    node
	test    selector
	column  vector.Batch

	dictionary uint64
	seen       int
	state      entriesState
	results    *vector.Dictionary
	passes     simd.Bitmap

	chunk       spare
	stored, out *vector.Vector
	selected    []int32
}

type entriesState uint8

const (
	waiting entriesState = iota
	ready
	// failed means that some entry raised an error. It may be one that no row uses, so rows are computed instead.
	failed
)

// perEntry returns nil unless e is deterministic, and reads exactly one column, which has not been used above it.
func (c *compiler) perEntry(e logical.Expr) *perEntry {
	if _, plain := e.(*logical.Ref); plain || c.inEntries {
		return nil
	}
	f := c.factsOf(e)
	only := f.column
	if f.several || only.ID == 0 || only.Type.IsNested() || f.volatile {
		return nil
	}
	var dates *dateCoder
	if only.Type == types.Date && f.calls {
		dates = &dateCoder{out: c.scratch(types.Date)}
	}
	context := c.Context
	return &perEntry{
		dates: dates, mostEntries: cmp.Or(c.mostEntries, math.MaxInt),
		position: c.position(only), expr: e, column: vector.Batch{Columns: make([]*vector.Vector, 1)},
		chunk: c.spare(only.Type), stored: c.scratch(e.Type()), out: c.scratch(e.Type()),
		compile: func() *compiler {
			inner := newCompiler(context, []logical.Column{only})
			inner.inEntries = true
			return inner
		},
	}
}

// coded returns the column, coded if it can be. Only work on most of the rows repays coding them.
func (p *perEntry) coded(in *vector.Batch, rows []int32) *vector.Vector {
	if 2*len(rows) < in.Len {
		return in.Columns[p.position]
	}
	return p.dates.code(in.Columns[p.position])
}

// over points the inner batch at some rows of a vector.
func (p *perEntry) over(v *vector.Vector, rows []int32) (*vector.Batch, []int32) {
	p.column.Len = v.Len()
	p.column.Columns[0] = subset(v, &p.column, rows, &p.chunk)
	p.column.Len = len(rows)
	return &p.column, vector.Sequence(len(rows))
}

// prepare reports whether the results for the dictionary of v are at hand, after calling compute if they are due.
func (p *perEntry) prepare(v *vector.Vector, rows int, compute func(entries *vector.Batch, from int) error) bool {
	if v.Encoding != vector.Coded {
		return false
	}
	if p.dictionary != v.Dictionary.ID {
		p.dictionary, p.seen, p.state = v.Dictionary.ID, 0, waiting
	}
	p.seen += rows
	entries := v.Dictionary.Values
	if p.state == waiting && entries.Len() <= min(entriesPerRow*p.seen, p.mostEntries) {
		p.state = ready
		for from := 0; from < entries.Len() && p.state == ready; from += entryChunk {
			chunk := p.chunk.vector()
			chunk.Slice(entries, from, min(from+entryChunk, entries.Len()))
			p.column.Columns[0], p.column.Len = chunk, chunk.Len()
			if compute(&p.column, from) != nil {
				p.state = failed
			}
		}
	}
	return p.state == ready
}

func (p *perEntry) values(in *vector.Batch, rows []int32) (*vector.Vector, error) {
	if p.node == nil {
		inner := p.compile()
		if p.node = inner.node(p.expr); inner.err != nil {
			return nil, inner.err
		}
	}
	v := p.coded(in, rows)
	if !p.prepare(v, len(rows), p.storeResults) {
		return p.node.values(p.over(in.Columns[p.position], rows))
	}
	p.out.BorrowCodes(p.results, subset(v, in, rows, &p.chunk).Codes())
	return p.out, nil
}

func (p *perEntry) storeResults(entries *vector.Batch, from int) error {
	if from == 0 {
		p.stored.Reset(0)
		p.results = vector.NewDictionary(p.stored)
	}
	results, err := p.node.values(entries, vector.Sequence(entries.Len))
	if err == nil {
		p.stored.AppendRange(results, 0, entries.Len)
	}
	return err
}

func (p *perEntry) selectTrue(in *vector.Batch, rows []int32) ([]int32, error) {
	if p.test == nil {
		inner := p.compile()
		if p.test = inner.selector(p.expr); inner.err != nil {
			return nil, inner.err
		}
	}
	v := p.coded(in, rows)
	p.selected = vector.Sized(p.selected, len(rows))
	if !p.prepare(v, len(rows), p.storePasses) {
		positions, err := p.test.selectTrue(p.over(in.Columns[p.position], rows))
		return rowsAt(p.selected, rows, positions, in), err
	}
	positions := simd.SelectCodes(p.selected, subset(v, in, rows, &p.chunk).Codes(), p.passes, v.Dictionary.Values.Len())
	return rowsAt(positions, rows, positions, in), nil
}

func (p *perEntry) storePasses(entries *vector.Batch, from int) error {
	if from == 0 {
		p.passes.Words = p.passes.Words[:0]
	}
	p.passes.Words = memory.Extend(nil, p.passes.Words, simd.BitmapWords(uint64(from+entries.Len)))
	passed, err := p.test.selectTrue(entries, vector.Sequence(entries.Len))
	for _, row := range passed {
		p.passes.Add(int64(from) + int64(row))
	}
	return err
}

// rowsAt turns positions among rows into rows of the batch, using out, which may be positions, if they differ.
func rowsAt(out, rows, positions []int32, in *vector.Batch) []int32 {
	if len(rows) == in.Len {
		return positions
	}
	simd.Gather(out, rows, positions)
	return out[:len(positions)]
}
