package analyzer

import (
	"reflect"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// subquery resolves the plan of a subquery. One in GROUP BY is the same plan as an item's that is written alike.
func (a *analyzer) subquery(p unresolved.Plan, s *scope) *relation {
	if a.countCostly(); s.block == nil {
		return a.plan(p, s.inside())
	}
	for _, known := range s.block.subqueries {
		if s.clause == "GROUP BY" && reflect.DeepEqual(known.written, p) {
			return known.resolved
		}
	}
	r := relationOf(a.exact(a.plan(p, s.inside())))
	if !s.inAggregate {
		s.block.subqueries = append(s.block.subqueries, knownSubquery{p, r})
	}
	return r
}

type knownSubquery struct {
	written  unresolved.Plan
	resolved *relation
}

func (a *analyzer) scalarSubquery(n *unresolved.Subquery, s *scope) logical.Expr {
	plan := a.exact(a.subquery(n.Plan, s))
	if count := len(plan.Output()); count != 1 {
		return a.fail("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
			"a subquery that gives a value must have one column, not %d", count)
	}
	a.subqueries[n] = plan
	return &logical.Subquery{Kind: logical.ScalarSubquery, Plan: plan}
}

func (a *analyzer) exists(n *unresolved.Exists, s *scope) logical.Expr {
	a.subqueries[n] = a.subquery(n.Plan, s).plan
	return &logical.Subquery{Kind: logical.ExistsSubquery, Plan: a.subqueries[n]}
}

func (a *analyzer) inSubquery(n *unresolved.InSubquery, s *scope) logical.Expr {
	r := a.subquery(n.Plan, s)
	columns := a.fresh(r)
	written := []unresolved.Expr{n.Input}
	if row, ok := n.Input.(*unresolved.Row); ok && (len(columns) != 1 || columns[0].Type.Kind() != types.KindStruct) {
		written = row.Items
	}
	values, _ := a.expanded(written, s)
	if len(values) != len(columns) {
		return a.fail(errMismatch+".IN_SUBQUERY_LENGTH_MISMATCH",
			"IN compares %d values with a subquery of %d columns", len(values), len(columns))
	}
	for i, value := range values {
		operands := a.comparableAlike([]logical.Expr{value, columns[i].Ref()})
		value = operands[0]
		t, ok := a.rules.Wider(value.Type(), namedLike(operands[1].Type(), value.Type()))
		if !ok {
			return a.fail(errMismatch+".IN_SUBQUERY_DATA_TYPE_MISMATCH", "IN cannot compare %s with %s", value.Type(), columns[i].Type)
		}
		a.checkOrderable(t)
		values[i], columns[i].Type = a.cast(value, t), t
	}
	a.subqueries[n] = a.converted(r, columns)
	return &logical.Subquery{Kind: logical.InSubquery, Values: values, Plan: a.subqueries[n]}
}
