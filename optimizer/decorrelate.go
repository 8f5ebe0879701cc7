package optimizer

import (
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/types"
)

const errCorrelation types.ErrorClass = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_COLUMN_NOT_ALLOWED_IN_PREDICATE"

// correlation is the columns of an outer plan that an inner one may read.
type correlation struct {
	*Query
	outer logical.ColumnSet
}

func (c correlation) inExpr(e logical.Expr) bool { return logical.References(e).Overlaps(c.outer) }

func (c correlation) inNode(p logical.Plan) bool {
	return slices.ContainsFunc(logical.Exprs(p), c.inExpr)
}

func (c correlation) inPlan(p logical.Plan) (found bool) {
	logical.Walk(p, func(p logical.Plan) bool {
		found = found || c.inNode(p)
		return !found
	})
	return found
}

// unnest returns an inner join that pairs each row of input with the rows that sub has for it. Its sides have the
// columns of the two, and may have more.
func (q *Query) unnest(input, sub logical.Plan) *logical.Join {
	c := correlation{q, logical.SetOf(input.Output())}
	if right, terms, ok := c.pullUp(sub); ok {
		return &logical.Join{Condition: logical.AllOf(terms...), Left: input, Right: right}
	}
	input = q.reusable(input)
	d := domain{correlation: c, input: input, columns: among(logical.FreeColumns(sub), c.outer)}
	right, keys := d.push(sub)
	return &logical.Join{Condition: logical.AllOf(nullSafeEqualities(d.columns, keys)...), Left: input, Right: right}
}

// plainJoin returns a join with the rows of a lateral one, and at least its columns.
func (q *Query) plainJoin(n *logical.Join) logical.Plan {
	if grafted := graft(n.Right, n.Left); grafted != nil && n.Type == logical.Inner {
		return logical.Where(grafted, logical.Conjuncts(n.Condition)...)
	}
	join := q.unnest(n.Left, n.Right)
	join.Type, join.LeftHint, join.RightHint = n.Type, n.LeftHint, n.RightHint
	join.Condition = logical.AllOf(append(logical.Conjuncts(join.Condition), logical.Conjuncts(n.Condition)...)...)
	return join
}

// graft runs a plan that has no FROM clause, and works row by row, over each row of input; or returns nil.
func graft(p, input logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Values:
		if n.Rows.Len == 1 && len(n.Columns) == 0 {
			return input
		}
	case *logical.Project, *logical.Filter, *logical.Generate:
		if below := graft(logical.Inputs(p)[0], input); below != nil {
			return passing(logical.WithInputs(p, below), logical.SetOf(input.Output()))
		}
	}
	return nil
}

// passing returns p, which if it is a projection also gives those of its input's columns that are in a set.
func passing(p logical.Plan, columns logical.ColumnSet) logical.Plan {
	n, ok := p.(*logical.Project)
	if !ok {
		return p
	}
	has := logical.SetOf(n.Columns)
	extra := slices.DeleteFunc(among(n.Input.Output(), columns), func(c logical.Column) bool { return has.Has(c.ID) })
	return &logical.Project{
		Exprs: slices.Concat(n.Exprs, logical.Refs(extra)), Columns: slices.Concat(n.Columns, extra), Input: n.Input,
	}
}

// pullUp rewrites p as an uncorrelated plan under a filter of some terms, if its correlation lies only in conditions
// that can be tested last.
func (c correlation) pullUp(p logical.Plan) (plain logical.Plan, terms []logical.Expr, ok bool) {
	if !c.inPlan(p) {
		return p, nil, true
	}
	if slices.ContainsFunc(logical.Exprs(p), isVolatile) {
		return nil, nil, false
	}
	switch n := p.(type) {
	case *logical.Filter:
		plain, terms, ok = c.pullUp(n.Input)
		own, pulled := c.split(n.Condition)
		return logical.Where(plain, own...), append(terms, pulled...), ok
	case *logical.Sort:
		return c.pullUp(n.Input)
	case *logical.Project, *logical.Generate:
		if plain, terms, ok = c.pullUp(logical.Inputs(p)[0]); ok && !c.inNode(p) {
			return passing(logical.WithInputs(p, plain), logical.References(terms...)), terms, true
		}
	case *logical.Aggregate:
		if len(n.Keys) > 0 {
			return c.pullUpAggregate(n)
		}
	case *logical.Join:
		return c.pullUpJoin(n)
	}
	return nil, nil, false
}

func (c correlation) split(condition logical.Expr) (own, correlated []logical.Expr) {
	for _, term := range logical.Conjuncts(condition) {
		if c.inExpr(term) {
			correlated = append(correlated, term)
		} else {
			own = append(own, term)
		}
	}
	return own, correlated
}

func (c correlation) pullUpJoin(n *logical.Join) (logical.Plan, []logical.Expr, bool) {
	left, leftTerms, leftOK := c.pullUp(n.Left)
	right, rightTerms, rightOK := c.pullUp(n.Right)
	own, pulled := c.split(n.Condition)
	if !leftOK || !rightOK || n.Type != logical.Inner &&
		(len(pulled)+len(rightTerms) > 0 || n.Type.KeepsUnmatchedRight() || n.Type == logical.LeftSingle) {
		return nil, nil, false
	}
	join := *n
	join.Left, join.Right, join.Condition = left, right, logical.AllOf(own...)
	return &join, slices.Concat(leftTerms, rightTerms, pulled), true
}

// pullUpAggregate also groups by the inner side of each correlated equality, so that an outer row picks whole groups.
// Under an inequality, it would need parts of several.
func (c correlation) pullUpAggregate(n *logical.Aggregate) (logical.Plan, []logical.Expr, bool) {
	input, terms, ok := c.pullUp(n.Input)
	if !ok || c.inNode(n) {
		return nil, nil, false
	}
	inner := logical.SetOf(input.Output())
	var keys []logical.Expr
	var columns []logical.Column
	for i, term := range terms {
		if !logical.References(term).Overlaps(inner) {
			continue
		}
		equal, ok := term.(*logical.Compare)
		if !ok || equal.Op != logical.Equal && equal.Op != logical.NullSafeEqual {
			return nil, nil, false
		}
		own, other := equal.Left, equal.Right
		if c.inExpr(own) {
			own, other = other, own
		}
		if c.inExpr(own) || logical.References(other).Overlaps(inner) {
			return nil, nil, false
		}
		key := c.IDs.Column(nameOf(own), own.Type())
		keys, columns = append(keys, own), append(columns, key)
		terms[i] = &logical.Compare{Op: equal.Op, Left: other, Right: key.Ref()}
	}
	return &logical.Aggregate{
		Keys: slices.Concat(keys, n.Keys), Calls: n.Calls, Columns: slices.Concat(columns, n.Columns), Input: input,
	}, terms, true
}

func nameOf(e logical.Expr) string {
	if ref, ok := e.(*logical.Ref); ok {
		return ref.Column.Name
	}
	return "expr"
}

// joinAggregate joins input with a scalar subquery that ends in an aggregate with no keys, and returns its value; or
// returns nil. What lies above the aggregate is computed after the join, so that it holds for empty input too.
func (q *Query) joinAggregate(input, sub logical.Plan) (logical.Plan, logical.Expr) {
	value := sub.Output()[0].Ref()
	for isSmall(value) && !slices.ContainsFunc(logical.Exprs(sub), isVolatile) {
		switch n := sub.(type) {
		case *logical.Project:
			value, sub = logical.Substitute(value, definitions(n.Columns, n.Exprs)), n.Input
			continue
		case *logical.Filter:
			value, sub = ifElse(n.Condition, value, logical.Null(value.Type())), n.Input
			continue
		case *logical.Aggregate:
			if len(n.Keys) > 0 {
				break
			}
			if groups, terms, ok := (correlation{q, logical.SetOf(input.Output())}).pullUpAggregate(n); ok {
				join, results := q.joinGroups(input, groups, terms, n)
				return join, logical.Substitute(value, definitions(n.Columns, results))
			}
		}
		break
	}
	return nil, nil
}

// joinGroups joins each row with at most one group, and returns for each call of n, which has no keys, an expression
// for its result. A row with no group gets that of no input, which for count is 0, not NULL.
func (q *Query) joinGroups(rows, groups logical.Plan, on []logical.Expr, n *logical.Aggregate) (logical.Plan, []logical.Expr) {
	results := logical.Refs(n.Columns)
	var present logical.Column
	for i, call := range n.Calls {
		if empty := q.resultOfNothing(call, n.Columns[i].Type); !logical.IsNullLiteral(empty) {
			if present.ID == 0 {
				groups, present = q.withColumn(groups, "present", logical.True)
			}
			results[i] = ifElse(&logical.IsNull{Input: present.Ref()}, empty, results[i])
		}
	}
	return &logical.Join{Type: logical.LeftOuter, Condition: logical.AllOf(on...), Left: rows, Right: groups}, results
}

func (q *Query) resultOfNothing(call logical.AggregateCall, t types.Type) logical.Expr {
	result := vector.New(t)
	accumulator, err := call.Function.NewAccumulator(
		&builtin.Call{Env: q.Env, Function: call.Function, Args: eval.Describe(q.Env, call.Args), Result: t}, nil)
	if err == nil {
		accumulator.Resize(1)
		err = accumulator.Final(0, 1, result)
	}
	if q.fail(err); err != nil {
		return logical.Null(t)
	}
	return &logical.Literal{Value: vector.ConstantAt(result, 0)}
}
