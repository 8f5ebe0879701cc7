package optimizer

import (
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/types"
)

// domain decorrelates any plan, by computing it for all distinct values of the outer columns at once. The idea is from
// Neumann and Kemper, "Unnesting Arbitrary Queries".
type domain struct {
	correlation
	input   logical.Plan
	columns []logical.Column
}

// values returns a new plan for the distinct values.
func (d domain) values() logical.Plan {
	return logical.Renumber(logical.Distinct(logical.Keep(d.input, d.columns)), d.IDs)
}

// bound makes the expressions of p itself read keys in place of the outer columns.
func (d domain) bound(p logical.Plan, keys []logical.Column) logical.Plan {
	replacements := definitions(d.columns, logical.Refs(keys))
	return logical.MapExprs(p, func(e logical.Expr) logical.Expr { return logical.Substitute(e, replacements) })
}

// push returns the rows of p for each of the values, with at least its columns, and the keys that hold that value.
func (d domain) push(p logical.Plan) (logical.Plan, []logical.Column) {
	if !d.inPlan(p) {
		values := d.values()
		return &logical.Join{Left: values, Right: p}, values.Output()
	}
	switch n := p.(type) {
	case *logical.Join:
		return d.join(n)
	case *logical.Union:
		return d.union(n)
	case *logical.Limit:
		return d.limit(n)
	case *logical.Sort, *logical.Repartition:
		return d.push(logical.Inputs(p)[0])
	case *logical.Recursion:
		d.fail(errCorrelation.Errorf("a recursive CTE cannot refer to an outer query"))
		return p, d.columns
	}
	input, keys := d.push(logical.Inputs(p)[0])
	switch n := d.bound(logical.WithInputs(p, input), keys).(type) {
	case *logical.Aggregate:
		return d.aggregate(n, keys)
	case *logical.Window:
		c := *n
		c.PartitionBy = append(logical.Refs(keys), n.PartitionBy...)
		return &c, keys
	case *logical.Expand:
		copies := d.IDs.Copies(keys)
		c := &logical.Expand{Columns: slices.Concat(n.Columns, copies), Input: input}
		for _, projection := range n.Projections {
			c.Projections = append(c.Projections, slices.Concat(projection, logical.Refs(keys)))
		}
		return c, copies
	default:
		return passing(n, logical.SetOf(keys)), keys
	}
}

func (d domain) aggregate(n *logical.Aggregate, keys []logical.Column) (logical.Plan, []logical.Column) {
	grouped := func(n *logical.Aggregate) logical.Plan {
		return &logical.Aggregate{
			Keys: append(logical.Refs(keys), n.Keys...), Calls: n.Calls, Columns: slices.Concat(keys, n.Columns), Input: n.Input,
		}
	}
	if len(n.Keys) > 0 {
		return grouped(n), keys
	}
	inner, values := *n, d.values()
	inner.Columns = d.IDs.Copies(n.Columns)
	all := values.Output()
	join, results := d.joinGroups(values, grouped(&inner), nullSafeEqualities(all, keys), &inner)
	return &logical.Project{Exprs: append(results, logical.Refs(all)...), Columns: slices.Concat(n.Columns, all), Input: join}, all
}

func (d domain) union(n *logical.Union) (logical.Plan, []logical.Column) {
	keys := d.IDs.Copies(d.columns)
	union := &logical.Union{Columns: slices.Concat(n.Columns, keys)}
	for _, input := range n.Inputs {
		pushed, own := d.push(input)
		union.Inputs = append(union.Inputs, logical.Keep(pushed, slices.Concat(input.Output(), own)))
	}
	return union, keys
}

func (d domain) limit(n *logical.Limit) (logical.Plan, []logical.Column) {
	unsorted, order := liftOrder(n.Input)
	input, keys := d.push(unsorted)
	window, number := d.numbered(input, keys, order)
	position := castTo(number.Ref(), types.BigInt)
	terms := []logical.Expr{&logical.Compare{Op: logical.Greater, Left: position, Right: logical.Integer(types.BigInt, n.Offset)}}
	if last := n.Offset + n.Count; n.Count != logical.NoLimit && last >= 0 {
		terms = append(terms, &logical.Compare{Op: logical.LessOrEqual, Left: position, Right: logical.Integer(types.BigInt, last)})
	}
	return logical.Where(d.bound(window, keys), terms...), keys
}

// liftOrder takes the sort that orders p out of it, and keeps the columns that its keys read.
func liftOrder(p logical.Plan) (logical.Plan, []logical.SortKey) {
	switch n := p.(type) {
	case *logical.Sort:
		return n.Input, n.Keys
	case *logical.Limit:
		_, order := liftOrder(n.Input)
		if !slices.ContainsFunc(order, func(k logical.SortKey) bool { return !readsOnly(k.Expr, logical.SetOf(p.Output())) }) {
			return p, order
		}
	case *logical.Project, *logical.Filter:
		input, order := liftOrder(logical.Inputs(p)[0])
		var read logical.ColumnSet
		for _, key := range order {
			read.AddAll(logical.References(key.Expr))
		}
		return passing(logical.WithInputs(p, input), read), order
	}
	return p, nil
}

func (d domain) join(n *logical.Join) (logical.Plan, []logical.Column) {
	c := *n
	if c.NullAware {
		c.NullAware, c.Condition = false, unlessFalse([]logical.Expr{n.Condition})[0]
	}
	// A side whose rows come out unmatched needs the values even if it does not read them.
	pushRight := d.inPlan(n.Right) || n.Type.KeepsUnmatchedRight()
	pushLeft := d.inPlan(n.Left) || n.Type != logical.Inner && n.Type != logical.RightOuter || !pushRight
	var left, right []logical.Column
	if pushLeft {
		c.Left, left = d.push(n.Left)
	}
	if pushRight {
		c.Right, right = d.push(n.Right)
	}
	keys := left
	if !pushLeft || n.Type == logical.RightOuter {
		keys = right
	}
	join := *d.bound(&c, keys).(*logical.Join)
	if pushLeft && pushRight {
		join.Condition = logical.AllOf(append(nullSafeEqualities(left, right), logical.Conjuncts(join.Condition)...)...)
	}
	if n.Type != logical.FullOuter {
		return &join, keys
	}
	either := logical.Keep(&join, slices.Clip(n.Output()))
	keys = d.IDs.Copies(keys)
	for i := range keys {
		either.Exprs = append(either.Exprs, &logical.Coalesce{Args: []logical.Expr{left[i].Ref(), right[i].Ref()}})
	}
	either.Columns = append(either.Columns, keys...)
	return either, keys
}
