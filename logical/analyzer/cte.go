package analyzer

import (
	"maps"
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const errRecursiveReference types.ErrorClass = "INVALID_RECURSIVE_REFERENCE"

// cte is a named query.
type cte struct {
	name string
	id   logical.CTEID
	// columns is nil for a recursive query until its anchor has been resolved.
	columns []logical.Column
	hint    logical.JoinHint
	reads   int
}

// cteScope holds the named queries of one WITH that are resolved so far, and leads to those around it. It may be nil.
type cteScope struct {
	rule   nameRule
	byName map[string]*cte
	outer  *cteScope
}

func (a *analyzer) newCTEScope(outer *cteScope) *cteScope {
	return &cteScope{a.names, map[string]*cte{}, outer}
}

func (s *cteScope) add(c *cte) { s.byName[s.rule.key(c.name)] = c }

func (s *cteScope) find(name []string) *cte {
	for ; s != nil && len(name) == 1; s = s.outer {
		if c := s.byName[s.rule.key(name[0])]; c != nil {
			return c
		}
	}
	return nil
}

func (s *cteScope) names() []string {
	var names []string
	for ; s != nil; s = s.outer {
		for _, key := range slices.Sorted(maps.Keys(s.byName)) {
			names = append(names, s.byName[key].name)
		}
	}
	return names
}

func (a *analyzer) readCTE(c *cte) *relation {
	if c.columns == nil {
		return a.failPlan("INVALID_RECURSIVE_CTE",
			"the recursive query %s must be a UNION ALL that reads itself only on its right side", quoted(c.name))
	}
	c.reads++
	r := relationOf(&logical.CTERef{ID: c.id, Name: c.name, Columns: a.IDs.Copies(c.columns)}).qualified(c.name)
	r.hint = c.hint
	return r
}

// with resolves the named queries, and then the body by the given function.
func (a *analyzer) with(n *unresolved.With, in surroundings, body func(unresolved.Plan, surroundings) *relation) *relation {
	definitions, ctes := make([]logical.Plan, len(n.CTEs)), make([]*cte, len(n.CTEs))
	hints := in.hints
	in.hints = nil
	in.ctes = a.newCTEScope(in.ctes)
	for i, named := range n.CTEs {
		var r *relation
		if n.Recursive {
			r = a.recursive(named, in)
		} else {
			r = a.renamed(a.plan(named.Plan, in), named.Columns)
		}
		ctes[i] = &cte{name: named.Name, id: a.IDs.CTE(), columns: a.fresh(r), hint: r.hint}
		definitions[i] = a.exact(r)
		in.ctes.add(ctes[i])
	}
	in.hints = hints
	r := body(n.Body, in)
	plan := r.plan
	for i, c := range slices.Backward(ctes) {
		if c.reads > 0 {
			plan = &logical.With{ID: c.id, Name: c.name, Definition: definitions[i], Body: plan}
		}
	}
	return r.over(plan)
}

// recursive resolves a query that may read itself.
func (a *analyzer) recursive(named unresolved.CTE, in surroundings) *relation {
	self := &cte{name: named.Name, id: a.IDs.CTE()}
	in.ctes = a.newCTEScope(in.ctes)
	in.ctes.add(self)
	var resolve func(p unresolved.Plan, in surroundings) *relation
	resolve = func(p unresolved.Plan, in surroundings) *relation {
		switch n := p.(type) {
		case *unresolved.With:
			return a.with(n, in, resolve)
		case *unresolved.SetOperation:
			if n.Op == unresolved.Union {
				return a.recursion(n, named, self, in)
			}
		}
		return a.renamed(a.plan(p, in), named.Columns)
	}
	return resolve(named.Plan, in)
}

func (a *analyzer) recursion(union *unresolved.SetOperation, named unresolved.CTE, self *cte, in surroundings) *relation {
	anchor := a.renamed(a.plan(union.Left, in), named.Columns)
	self.columns = a.fresh(anchor)
	step := a.plan(union.Right, in)
	switch {
	case self.reads == 0:
		return a.union([]*relation{anchor, step}, union.All)
	case !union.All:
		return a.failPlan("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "the recursive query %s needs UNION ALL", quoted(self.name))
	}
	for i, t := range a.sameWidth(self.columns, step) {
		losesFraction := self.columns[i].Type.IsInteger() && t.column.Type.IsNumeric() && !t.column.Type.IsInteger()
		if _, ok := a.rules.Wider(self.columns[i].Type, namedLike(t.column.Type, self.columns[i].Type)); !ok || losesFraction {
			return a.failPlan("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE", "column %d of %s starts as %s, and goes on as %s",
				i+1, quoted(self.name), self.columns[i].Type, t.column.Type)
		}
	}
	a.checkRecursiveReference(step.plan, self, "")
	return relationOf(&logical.Recursion{
		ID: self.id, Name: self.name, MaxLevels: named.MaxLevels, Columns: self.columns,
		Anchor: a.exact(anchor), Step: a.converted(step, self.columns),
	})
}

// checkRecursiveReference refuses a reference in a place where one step's rows are not enough to give the answer.
func (a *analyzer) checkRecursiveReference(p logical.Plan, self *cte, place string) {
	left, right := place, place
	switch n := p.(type) {
	case *logical.CTERef:
		if n.ID == self.id && place != "" {
			a.fail(errRecursiveReference+".PLACE", "%s cannot read itself %s", quoted(self.name), place)
		}
	case *logical.Aggregate:
		if len(n.Calls) > 0 {
			left = "below an aggregate"
		}
	case *logical.Window, *logical.Sort:
		left = "below a window function or ORDER BY"
	case *logical.Join:
		if n.Type.KeepsUnmatchedRight() {
			left = "on the optional side of a join"
		}
		if n.Type != logical.Inner && n.Type != logical.RightOuter {
			right = "on the optional side of a join"
		}
	}
	for _, e := range logical.Exprs(p) {
		logical.WalkExpr(e, func(e logical.Expr) bool {
			if subquery, ok := e.(*logical.Subquery); ok {
				a.checkRecursiveReference(subquery.Plan, self, place)
			}
			return true
		})
	}
	for _, input := range logical.Inputs(p) {
		a.checkRecursiveReference(input, self, left)
		left = right
	}
}
