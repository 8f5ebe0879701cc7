package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
)

// pushPredicatesIntoCTE keeps out of a shared definition the rows that none of its readers wants. Precondition: every
// reader lies directly under a filter.
func pushPredicatesIntoCTE(_ *Query, p logical.Plan) logical.Plan {
	shared, body := SplitShared(p)
	if len(shared) == 0 {
		return p
	}
	reads, filters := map[logical.CTEID]int{}, map[logical.CTEID][]*logical.Filter{}
	countReads(p, reads)
	logical.Walk(p, func(p logical.Plan) bool {
		if filter, ok := p.(*logical.Filter); ok {
			if ref, ok := filter.Input.(*logical.CTERef); ok {
				filters[ref.ID] = append(filters[ref.ID], filter)
			}
		}
		return true
	})
	for i, with := range shared {
		if readers := filters[with.ID]; len(readers) > 0 && len(readers) == reads[with.ID] {
			shared[i] = withDefinition(with, logical.Where(with.Definition, wantedByAny(readers, with.Definition.Output())...))
		}
	}
	return joinShared(shared, body)
}

// wantedByAny returns what the filters together imply: for each column alone, since that can sink furthest, and whole.
func wantedByAny(filters []*logical.Filter, columns []logical.Column) []logical.Expr {
	var each []logical.Expr
	for _, filter := range filters {
		terms := slices.DeleteFunc(logical.Conjuncts(filter.Condition), func(e logical.Expr) bool {
			return !isMovable(e) || logical.HasSubquery(e)
		})
		if len(terms) == 0 {
			return nil
		}
		each = append(each, logical.Substitute(logical.AllOf(terms...), definitions(filter.Output(), logical.Refs(columns))))
	}
	wanted := logical.AnyOf(each...)
	var terms []logical.Expr
	for i := range columns {
		terms = append(terms, logical.Conjuncts(impliedOn(wanted, logical.SetOf(columns[i:i+1])))...)
	}
	return append(terms, wanted)
}
