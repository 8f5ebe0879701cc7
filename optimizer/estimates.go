package optimizer

import (
	"cmp"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
)

// Equivalent is a node of another package that the estimates see as a logical plan with the same columns.
type Equivalent interface {
	// Meaning returns that plan.
	Meaning() logical.Plan
}

// Counted is a plan whose size is known better than an estimate would have it. Bytes may be 0 for unknown.
type Counted struct {
	logical.Plan
	Rows, Bytes float64
	// Exact says that the rows were counted.
	Exact bool
}

// Estimates guesses the sizes of plans, from the statistics of their sources. It remembers what it has worked out.
type Estimates struct {
	nodes       map[logical.Plan]*estimate
	definitions map[logical.CTEID]logical.Plan
	outputs     map[logical.Plan]*logical.ColumnIndex
	fields      map[*logical.Scan]map[string]int
}

type estimate struct {
	// meaning is the node itself, or what it stands for.
	meaning logical.Plan
	rows    float64
	columns map[logical.ColumnID]columnEstimate
	terms   termIndex
}

// unknownRows stands in where nothing is known, and maxRows keeps products finite.
const (
	unknownRows = 1000
	maxRows     = 1e30
)

func newEstimates() *Estimates {
	return &Estimates{
		nodes: map[logical.Plan]*estimate{}, definitions: map[logical.CTEID]logical.Plan{},
		outputs: map[logical.Plan]*logical.ColumnIndex{}, fields: map[*logical.Scan]map[string]int{},
	}
}

// define records the shared definitions at the root of a plan.
func (s *Estimates) define(p logical.Plan) {
	for with, ok := p.(*logical.With); ok; with, ok = with.Body.(*logical.With) {
		s.definitions[with.ID] = with.Definition
	}
}

// Rows returns about how many rows p gives. It is at least 1, unless p is known to be empty.
func (s *Estimates) Rows(p logical.Plan) float64 { return s.of(p).rows }

// Bytes returns about how much memory the rows of p take.
func (s *Estimates) Bytes(p logical.Plan) float64 {
	if counted, ok := s.of(p).meaning.(*Counted); ok && counted.Exact {
		return counted.Bytes
	}
	width := 0.0
	for _, c := range p.Output() {
		width += float64(vector.LayoutOf(c.Type).Width())
		if vector.LayoutOf(c.Type) >= vector.Views {
			width += s.column(p, c.ID).extraWidth
		}
	}
	return max(width, 1) * s.Rows(p)
}

func (s *Estimates) of(p logical.Plan) *estimate {
	e := s.nodes[p]
	if e == nil {
		e = &estimate{meaning: p}
		for n, ok := p.(Equivalent); ok; n, ok = e.meaning.(Equivalent) {
			e.meaning = n.Meaning()
		}
		if e.rows = min(s.deriveRows(e.meaning), maxRows); e.rows > 0 {
			e.rows = max(e.rows, 1)
		}
		s.nodes[p] = e
	}
	return e
}

func (s *Estimates) deriveRows(p logical.Plan) float64 {
	const elementsPerRow, recursionGrowth = 4, 10
	switch n := p.(type) {
	case *Counted:
		return n.Rows
	case *logical.Scan:
		return cmp.Or(n.Source.Statistics().Rows, 1)
	case *logical.Values:
		return float64(n.Rows.Len)
	case *logical.Range:
		return float64(n.Count())
	case *logical.Filter:
		return s.Rows(n.Input) * s.selectivity(logical.Conjuncts(n.Condition), s.columnsOf(n.Input))
	case *logical.Join:
		return s.joinRows(n)
	case *logical.Aggregate:
		return s.groups(n.Keys, n.Input)
	case *logical.Expand:
		return s.Rows(n.Input) * float64(len(n.Projections))
	case *logical.Generate:
		return s.Rows(n.Input) * elementsPerRow
	case *logical.Limit:
		if n.Count != logical.NoLimit {
			return min(s.Rows(n.Input), float64(n.Count))
		}
	case *logical.Union:
		rows := 0.0
		for _, input := range n.Inputs {
			rows += s.Rows(input)
		}
		return rows
	case *logical.With:
		return s.Rows(n.Body)
	case *logical.CTERef:
		if definition := s.definitions[n.ID]; definition != nil {
			return s.Rows(definition)
		}
		return unknownRows
	case *logical.Recursion:
		return s.Rows(n.Anchor) * recursionGrowth
	}
	return s.Rows(logical.Inputs(p)[0])
}

// groups returns about how many distinct values the keys take together.
func (s *Estimates) groups(keys []logical.Expr, input logical.Plan) float64 {
	if len(keys) == 0 {
		return 1
	}
	// The columns of one table have no more combinations than it gave rows.
	type table struct{ combinations, most float64 }
	tables := map[logical.Plan]table{}
	var order []logical.Plan
	for _, key := range keys {
		c := estimateOf(key, s.columnsOf(input))
		t, seen := tables[c.table]
		if !seen {
			t.combinations, order = 1, append(order, c.table)
		}
		tables[c.table] = table{t.combinations * c.distinct, max(t.most, c.tableRows, c.distinct)}
	}
	groups := 1.0
	for _, source := range order {
		groups *= min(tables[source].combinations, tables[source].most)
	}
	return min(groups, s.Rows(input))
}
