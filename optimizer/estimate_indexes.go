package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// The estimates ask about one column at a time. These indexes keep each question from reading all of a wide node.

// shortList is the most items that are searched rather than indexed.
const shortList = 32

// position returns where a column is among those of p, or -1.
func (s *Estimates) position(p logical.Plan, id logical.ColumnID) int {
	index := s.outputs[p]
	if index == nil {
		index = logical.NewColumnIndex(p.Output())
		s.outputs[p] = index
	}
	return index.Find(id)
}

// fieldPosition returns where the first field with a name is in the source of a scan, or -1.
func (s *Estimates) fieldPosition(n *logical.Scan, name string) int {
	if len(n.Columns) <= shortList {
		return slices.IndexFunc(n.Source.Schema(), func(f types.Field) bool { return f.Name == name })
	}
	positions := s.fields[n]
	if positions == nil {
		positions = map[string]int{}
		for i, f := range slices.Backward(n.Source.Schema()) {
			positions[f.Name] = i
		}
		s.fields[n] = positions
	}
	if at, ok := positions[name]; ok {
		return at
	}
	return -1
}

// termIndex finds the terms of a condition that may read a column.
type termIndex struct {
	all []logical.Expr
	// byColumn is nil if there are few terms.
	byColumn map[logical.ColumnID][]logical.Expr
}

func newTermIndex(terms []logical.Expr) termIndex {
	index := termIndex{all: terms}
	if len(terms) <= shortList {
		return index
	}
	index.byColumn = map[logical.ColumnID][]logical.Expr{}
	for _, term := range terms {
		logical.EachReference(term, func(c logical.Column) { index.byColumn[c.ID] = append(index.byColumn[c.ID], term) })
	}
	return index
}

// about returns, in order, the terms that read a column, and perhaps others.
func (x termIndex) about(id logical.ColumnID) []logical.Expr {
	if x.byColumn == nil {
		return x.all
	}
	return x.byColumn[id]
}

// termsAbout is termIndex.about for the node's own condition.
func (e *estimate) termsAbout(condition logical.Expr, id logical.ColumnID) []logical.Expr {
	if e.terms.all == nil {
		e.terms = newTermIndex(logical.Conjuncts(condition))
	}
	return e.terms.about(id)
}
