package analyzer

import (
	"math/rand/v2"
	"slices"

	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

func (a *analyzer) plan(p unresolved.Plan, in surroundings) *relation {
	if !a.ok(a.ctx.Err()) || !a.descend() {
		return noColumns()
	}
	defer a.ascend()
	r := a.planNode(p, in)
	if a.err != nil {
		a.blame(p)
		return noColumns()
	}
	a.remember(p, r, a.depth)
	return r
}

// blame names in the error, if there is one, the Go line that built a node. The nodes around the cause are offered from
// the inside out, and the first that has a line takes the blame.
func (a *analyzer) blame(nodes ...unresolved.Plan) {
	for _, node := range nodes {
		if a.err == nil || a.isBlamed {
			return
		}
		if node != nil && node.Site().IsKnown() {
			a.err = node.Site().Blame(a.err)
			a.isBlamed = true
		}
	}
}

func (a *analyzer) planNode(p unresolved.Plan, in surroundings) *relation {
	switch n := p.(type) {
	case nil:
		return noColumns()
	case *unresolved.Table:
		return in.hinted(a.table(n.Name, a.readOptions(n, in), in), n.Name)
	case *unresolved.Source:
		return a.scan(n.Source)
	case *unresolved.Files:
		return a.files(n, in)
	case *unresolved.Values:
		return a.values(n, in)
	case *unresolved.TableFunction:
		return a.tableFunction(n.Call, in)
	case *unresolved.As:
		if r := a.resolved[n]; r != nil {
			return r
		}
		return a.alias(n, in)
	case *unresolved.Select, *unresolved.Sort, *unresolved.Distribute, *unresolved.Filter, *unresolved.Hint:
		return a.selectWithTail(p, in)
	case *unresolved.Join:
		return a.join(n, in)
	case *unresolved.LateralView:
		return a.lateralView(n, in)
	case *unresolved.SetOperation:
		return a.setOperation(n, in)
	case *unresolved.Limit:
		return a.limit(n, in)
	case *unresolved.Sample:
		return a.sample(n, in)
	case *unresolved.With:
		return a.with(n, in, a.plan)
	case *unresolved.Pivot:
		return a.pivot(n, in)
	case *unresolved.Unpivot:
		return a.unpivot(n, in)
	case *unresolved.WithColumns:
		return a.withColumns(n, in)
	case *unresolved.Rename:
		return a.rename(n, in)
	case *unresolved.Drop:
		return a.drop(n, in)
	case *unresolved.DropDuplicates:
		return a.dropDuplicates(n, in)
	case *unresolved.Invalid:
		a.ok(n.Err)
		return noColumns()
	case *unresolved.Late:
		return a.late(n, in)
	case *unresolved.Deferred:
		return a.deferred(n, in)
	case *unresolved.Transform:
		return a.transform(n, in)
	case *unresolved.Cached:
		return a.cached(n, in)
	case *unresolved.Bind:
		in.parameters = &n.Parameters
		return a.plan(n.Input, in)
	}
	return a.failPlan(types.InternalError, "the analyzer does not know the node %T", p)
}

func (a *analyzer) alias(n *unresolved.As, in surroundings) *relation {
	inner := in
	if n.Name != "" {
		inner.hints = nil
	}
	r := a.plan(n.Input, inner)
	if _, isCall := n.Input.(*unresolved.TableFunction); isCall && n.Columns != nil && len(n.Columns) != len(r.attributes) {
		return a.failPlan("NUM_TABLE_VALUE_ALIASES_MISMATCH",
			"there are %d names for the function's %d columns", len(n.Columns), len(r.attributes))
	}
	if _, isValues := n.Input.(*unresolved.Values); isValues && n.Columns != nil && len(n.Columns) != len(r.attributes) {
		return a.failPlan(errInlineTable+".NUM_COLUMNS_MISMATCH",
			"there are %d names for the %d columns of VALUES", len(n.Columns), len(r.attributes))
	}
	if r = a.renamed(r, n.Columns); n.Name == "" {
		return r
	}
	return in.hinted(r.qualified(n.Name), []string{n.Name})
}

func (a *analyzer) limit(n *unresolved.Limit, in surroundings) *relation {
	r := a.plan(n.Input, in)
	limit := &logical.Limit{Count: logical.NoLimit, Input: r.plan}
	if n.Count != nil {
		limit.Count = a.rowCount(n.Count, in.over(r, "LIMIT"))
	}
	if n.Offset != nil {
		limit.Offset = a.rowCount(n.Offset, in.over(r, "OFFSET"))
	}
	return r.over(limit)
}

func (a *analyzer) rowCount(e unresolved.Expr, s *scope) int64 {
	const invalid types.ErrorClass = "INVALID_LIMIT_LIKE_EXPRESSION"
	value := a.mustFold(a.expr(e, s), invalid+".IS_UNFOLDABLE", s.clause)
	_, isParameter := e.(*unresolved.Parameter) // Go's int comes as a BIGINT
	switch {
	case value.Type != types.Int && (!isParameter || !value.Type.IsInteger()):
		a.fail(invalid+".DATA_TYPE", "%s takes an INT, not %s", s.clause, value.Type)
	case value.IsNull(0):
		a.fail(invalid+".IS_NULL", "%s cannot be NULL", s.clause)
	case value.Integer(0) < 0:
		a.fail(invalid+".IS_NEGATIVE", "%s cannot be negative", s.clause)
	default:
		return value.Integer(0)
	}
	return 0
}

func (a *analyzer) sample(n *unresolved.Sample, in surroundings) *relation {
	r := a.plan(n.Input, in)
	seed := rand.Int64()
	if n.Seed != nil {
		seed = *n.Seed
	}
	return r.over(logical.Where(r.plan, &logical.Compare{
		Op: logical.Less, Left: a.operator("rand", logical.Integer(types.BigInt, seed)),
		Right: &logical.Literal{Value: vector.ConstantOf(types.Double, n.Fraction)},
	}))
}

// distinct returns the rows of r once each.
func (a *analyzer) distinct(r *relation) *relation {
	visible := r.visible()
	columns := columnsOf(visible)
	a.checkSetTypes(columns)
	if len(columns) == 0 {
		return r.over(&logical.Limit{Count: 1, Input: r.plan})
	}
	return r.with(&logical.Aggregate{Keys: logical.Refs(columns), Columns: columns, Input: r.plan}, visible)
}

func (a *analyzer) checkSetTypes(columns []logical.Column) {
	a.refuseVariants(types.UnsupportedFeature+".SET_OPERATION_ON_VARIANT_TYPE", "compared", logical.Refs(columns)...)
	if i := slices.IndexFunc(columns, func(c logical.Column) bool { return holdsMap(c.Type) }); i >= 0 {
		a.fail(types.UnsupportedFeature+".SET_OPERATION_ON_MAP_TYPE",
			"rows cannot be compared, because the column %s holds a map", quoted(columns[i].Name))
	}
}
