package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// manyTerms is the number of terms from which pushDownChain pays.
const manyTerms = 32

// pushDownChain is push for a run of projections and filters that all the terms pass, as a chain of views or CTEs has.
// It translates each term once for the whole run, rather than once for each projection. It returns nil if the terms
// need more than other names to pass the first projection.
func (s pusher) pushDownChain(top *logical.Project, terms []logical.Expr) logical.Plan {
	if slices.ContainsFunc(terms, isVolatile) {
		return nil
	}
	chain, bottom := renamingChain(top, logical.References(terms...))
	if len(chain) == 0 {
		return nil
	}
	// sources has, for each column of the chain that is a copy, the column of bottom that it is a copy of.
	sources := map[logical.ColumnID]logical.Expr{}
	var below []logical.Expr
	for _, p := range slices.Backward(chain) {
		switch n := p.(type) {
		case *logical.Filter:
			for _, term := range slices.DeleteFunc(logical.Conjuncts(n.Condition), isTrue) {
				below = append(below, logical.Substitute(term, sources))
			}
		case *logical.Project:
			for i, e := range n.Exprs {
				if _, isCopy := e.(*logical.Ref); isCopy {
					sources[n.Columns[i].ID] = logical.Substitute(e, sources)
				}
			}
		}
	}
	for _, term := range terms {
		below = append(below, logical.Substitute(term, sources))
	}
	pushed := s.push(bottom, below)
	for _, p := range slices.Backward(chain) {
		if _, isProject := p.(*logical.Project); isProject {
			pushed = logical.WithInputs(p, pushed)
		}
	}
	return pushed
}

// renamingChain returns the deterministic filters and projections from p down, for as long as the columns that are read
// above them, or by those filters, are only copied; and the node under them.
func renamingChain(p logical.Plan, read logical.ColumnSet) (chain []logical.Plan, bottom logical.Plan) {
	for !slices.ContainsFunc(logical.Exprs(p), isVolatile) {
		switch n := p.(type) {
		case *logical.Filter:
			read.AddAll(logical.References(n.Condition))
		case *logical.Project:
			var copied logical.ColumnSet
			for i, e := range n.Exprs {
				if !read.Has(n.Columns[i].ID) {
					continue
				}
				ref, isCopy := e.(*logical.Ref)
				if !isCopy {
					return chain, p
				}
				copied.Add(ref.Column.ID)
			}
			read = copied
		default:
			return chain, p
		}
		chain = append(chain, p)
		p = logical.Inputs(p)[0]
	}
	return chain, p
}
