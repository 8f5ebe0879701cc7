package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// rewriteSubqueries turns lateral joins and subqueries into plain joins, innermost first. An uncorrelated scalar
// subquery stays, reading a shared definition, so that it runs first and the rest is planned with its value.
func rewriteSubqueries(q *Query, p logical.Plan) logical.Plan {
	shared, body := SplitShared(p)
	q.shared = nil
	for _, with := range shared {
		definition := q.withoutSubqueries(with.Definition)
		q.shared = append(q.shared, withDefinition(with, definition))
	}
	body = q.withoutSubqueries(body)
	return joinShared(q.shared, body)
}

func (q *Query) withoutSubqueries(p logical.Plan) logical.Plan {
	p = logical.MapInputs(p, q.withoutSubqueries)
	output := p
	if join, ok := p.(*logical.Join); ok && join.Lateral {
		return withOutput(q.withoutSubqueries(q.plainJoin(join)), output.Output())
	}
	if !slices.ContainsFunc(logical.Exprs(p), isUnrewritten) {
		return p
	}
	switch n := p.(type) {
	case *logical.Filter:
		p = q.filterByJoins(n)
	case *logical.Join:
		p = q.joinCondition(n)
	default:
		r := &subqueryRewriter{Query: q, input: logical.Inputs(p)[0]}
		p = logical.MapExprs(p, r.value)
		p = logical.WithInputs(p, r.input)
	}
	return withOutput(p, output.Output())
}

// isUnrewritten reports whether e holds a subquery that is more than a read of a shared definition.
func isUnrewritten(e logical.Expr) bool {
	return logical.Contains(e, func(e logical.Expr) bool {
		n, ok := e.(*logical.Subquery)
		return ok && !isSharedScalar(n)
	})
}

func isSharedScalar(n *logical.Subquery) bool {
	ref, ok := n.Plan.(*logical.CTERef)
	return ok && n.Kind == logical.ScalarSubquery && ref.Name == SubqueryName
}

// SubqueryName is the name of the definition that a scalar subquery reads. No CTE can have it.
const SubqueryName = ""

func (q *Query) filterByJoins(n *logical.Filter) logical.Plan {
	r := &subqueryRewriter{Query: q, input: n.Input}
	terms := logical.Conjuncts(n.Condition)
	// The plain terms go first, except those that an earlier subquery may be guarding.
	var first, later []logical.Expr
	for _, term := range terms {
		if !isUnrewritten(term) && (len(later) == 0 || isMovable(term)) {
			first = append(first, term)
		} else {
			later = append(later, term)
		}
	}
	r.input = logical.Where(r.input, first...)
	for _, term := range later {
		not, negative := term.(*logical.Not)
		sub, _ := term.(*logical.Subquery)
		if negative {
			sub, _ = not.Input.(*logical.Subquery)
		}
		if sub == nil || sub.Kind == logical.ScalarSubquery || !r.filterBy(sub, negative) {
			condition := r.condition(term)
			r.input = logical.Where(r.input, condition)
		}
	}
	return r.input
}

func (q *Query) joinCondition(n *logical.Join) logical.Plan {
	c := *n
	if n.Type == logical.Inner {
		c.Condition = nil
		return q.filterByJoins(&logical.Filter{Condition: n.Condition, Input: &c})
	}
	left, right := &subqueryRewriter{Query: q, input: n.Left}, &subqueryRewriter{Query: q, input: n.Right}
	c.Condition = logical.TransformExpr(n.Condition, func(e logical.Expr) logical.Expr {
		if _, ok := e.(*logical.Subquery); !ok {
			return e
		}
		read := logical.References(e)
		if !read.Overlaps(logical.SetOf(right.input.Output())) {
			return left.value(e)
		}
		if read.Overlaps(logical.SetOf(left.input.Output())) {
			q.fail(errCorrelation.Errorf("a subquery in the condition of a %s join cannot refer to both sides", n.Type))
		}
		return right.value(e)
	})
	c.Left, c.Right = left.input, right.input
	return &c
}

// subqueryRewriter joins the subqueries of some expressions to the input that those read.
type subqueryRewriter struct {
	*Query
	input   logical.Plan
	scalars map[logical.Plan]logical.Expr
}

// prepared returns a copy of a subquery's plan with no subqueries inside. An expression may hold one plan twice.
func (r *subqueryRewriter) prepared(n *logical.Subquery) logical.Plan {
	return r.withoutSubqueries(logical.Renumber(n.Plan, r.IDs))
}

// condition is value for an expression whose NULL counts as false.
func (r *subqueryRewriter) condition(e logical.Expr) logical.Expr {
	switch n := e.(type) {
	case *logical.And, *logical.Or:
		return logical.MapOperands(e, r.condition)
	case *logical.Subquery:
		if n.Kind == logical.InSubquery {
			values, sub := r.values(n), r.prepared(n)
			return r.exists(sub, equalities(values, sub))
		}
	}
	return r.value(e)
}

func (r *subqueryRewriter) value(e logical.Expr) logical.Expr {
	n, ok := e.(*logical.Subquery)
	switch {
	case !ok:
		return logical.MapOperands(e, r.value)
	case isSharedScalar(n):
		return e
	case n.Kind == logical.InSubquery:
		return r.in(r.values(n), r.prepared(n))
	case n.Kind == logical.ExistsSubquery:
		sub := existsPart(r.prepared(n))
		if r.canShare(sub) {
			witness, _ := r.withColumn(logical.Keep(&logical.Limit{Count: 1, Input: sub}, nil), "exists", logical.True)
			return &logical.IsNull{Input: r.scalar(witness), Negated: true}
		}
		return r.exists(sub, nil)
	}
	if r.scalars[n.Plan] == nil {
		if r.scalars == nil {
			r.scalars = map[logical.Plan]logical.Expr{}
		}
		r.scalars[n.Plan] = r.scalar(r.prepared(n))
	}
	return r.scalars[n.Plan]
}

func (r *subqueryRewriter) values(n *logical.Subquery) []logical.Expr {
	values := make([]logical.Expr, len(n.Values))
	for i, e := range n.Values {
		if values[i] = r.value(e); isVolatile(values[i]) {
			var once logical.Column
			r.input, once = r.withColumn(r.input, "value", values[i])
			values[i] = once.Ref()
		}
	}
	return values
}

// existsPart drops the top of a plan that has no say in whether it has rows.
func existsPart(p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Project, *logical.Sort:
		return existsPart(logical.Inputs(p)[0])
	case *logical.Limit:
		if n.Count != 0 && n.Offset == 0 {
			return existsPart(n.Input)
		}
	case *logical.Aggregate:
		if len(n.Keys) > 0 {
			return existsPart(n.Input)
		}
		return logical.OneRow()
	}
	return p
}

func equalities(values []logical.Expr, sub logical.Plan) []logical.Expr {
	terms := make([]logical.Expr, len(values))
	for i, c := range sub.Output() {
		terms[i] = &logical.Compare{Op: logical.Equal, Left: values[i], Right: c.Ref()}
	}
	return terms
}

// unlessFalse returns terms that hold where the given ones are true or NULL.
func unlessFalse(terms []logical.Expr) []logical.Expr {
	lenient := make([]logical.Expr, len(terms))
	for i, term := range terms {
		lenient[i] = &logical.Coalesce{Args: []logical.Expr{term, logical.True}}
	}
	return lenient
}

// join joins the input with the rows that sub has for each of its rows, and that meet the terms.
func (r *subqueryRewriter) join(t logical.JoinType, sub logical.Plan, terms []logical.Expr) *logical.Join {
	join := r.unnest(r.input, sub)
	join.Type, join.Condition = t, logical.AllOf(append(logical.Conjuncts(join.Condition), terms...)...)
	r.input = join
	return join
}

// filterBy keeps the rows for which an EXISTS or IN holds, or with negative its opposite, if a join is the best way.
func (r *subqueryRewriter) filterBy(n *logical.Subquery, negative bool) bool {
	t := logical.LeftSemi
	if negative {
		t = logical.LeftAnti
	}
	if n.Kind == logical.ExistsSubquery {
		if len(logical.FreeColumns(n.Plan)) == 0 {
			return false
		}
		r.join(t, existsPart(r.prepared(n)), nil)
		return true
	}
	values, sub := r.values(n), r.prepared(n)
	switch terms := equalities(values, sub); {
	case !negative:
		r.join(t, sub, terms)
	case len(terms) == 1 && len(logical.FreeColumns(sub)) == 0 && readsOnly(values[0], logical.SetOf(r.input.Output())):
		r.join(t, sub, terms).NullAware = true
	default:
		r.join(t, sub, unlessFalse(terms))
	}
	return true
}

func (r *subqueryRewriter) exists(sub logical.Plan, terms []logical.Expr) logical.Expr {
	join := r.join(logical.Existence, sub, terms)
	join.Exists = r.IDs.Column("exists", types.Boolean)
	return join.Exists.Ref()
}

// in is true if a row of sub equals the values, NULL if one might, and otherwise false.
func (r *subqueryRewriter) in(values []logical.Expr, sub logical.Plan) logical.Expr {
	sub = r.reusable(sub)
	again := logical.Renumber(sub, r.IDs)
	found := r.exists(sub, equalities(values, sub))
	doubts := unlessFalse(equalities(values, again))
	// Grouping a correlated subquery could take every pair of its rows and the outer ones, which a join can avoid.
	if len(values) == 1 && len(logical.FreeColumns(again)) == 0 {
		// All that matters of the rows is whether there is a NULL, or any at all.
		isNull := r.IDs.Column("is_null", types.Boolean)
		again = &logical.Aggregate{
			Keys: []logical.Expr{&logical.IsNull{Input: again.Output()[0].Ref()}}, Columns: []logical.Column{isNull}, Input: again,
		}
		doubts = []logical.Expr{logical.AnyOf(&logical.IsNull{Input: values[0]}, isNull.Ref())}
	}
	return ifElse(found, logical.True, ifElse(r.exists(again, doubts), logical.Null(types.Boolean), logical.False))
}

func (r *subqueryRewriter) scalar(sub logical.Plan) logical.Expr {
	single := hasAtMostOneRow(sub)
	if r.canShare(sub) {
		if !single {
			sub = &logical.Limit{Count: 2, Input: sub}
		}
		return &logical.Subquery{Plan: r.share(SubqueryName, sub)}
	}
	if joined, value := r.joinAggregate(r.input, sub); joined != nil {
		r.input = joined
		return value
	}
	if single {
		r.join(logical.LeftOuter, sub, nil)
	} else {
		r.join(logical.LeftSingle, sub, nil)
	}
	return sub.Output()[0].Ref()
}
