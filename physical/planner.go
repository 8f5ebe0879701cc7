package physical

import (
	"cmp"
	"slices"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

// Planner makes the physical plans of one statement.
type Planner struct {
	*optimizer.Query
	Cores int
	// Memory returns the statement's share of the budget, which shrinks as others start.
	Memory func() int64
	// Distributed is set if tasks run in several processes, each of which builds a broadcast table for itself.
	Distributed bool

	lastStage  StageID
	properties map[Node]properties
	err        error
}

// Plan returns a plan that exec can run, stage by stage. The input is a logical plan, or one from Unplan.
func (pl *Planner) Plan(p logical.Plan) (Node, error) {
	clear(pl.properties)
	planned := pl.plan(p)
	if pl.err != nil {
		return nil, pl.err
	}
	return pl.addRuntimeFilters(planned), nil
}

// PlanResult is Plan for the plan whose rows are read in order, so that its reader can apply a limit.
func (pl *Planner) PlanResult(p logical.Plan) (Node, error) {
	switch n := p.(type) {
	case *logical.Limit:
		if topNOf(n) == nil {
			input, err := pl.Plan(n.Input)
			return &CollectLimit{logical.Limit{Count: n.Count, Offset: n.Offset, Input: input}}, err
		}
	case *logical.Project:
		if limit, ok := n.Input.(*logical.Limit); ok && topNOf(limit) == nil && isPlain(n) {
			return pl.PlanResult(logical.WithInputs(limit, logical.WithInputs(n, limit.Input)))
		}
	}
	return pl.Plan(p)
}

// isPlain reports whether a projection may be computed for rows that a limit then drops.
func isPlain(n *logical.Project) bool {
	return !slices.ContainsFunc(n.Exprs, func(e logical.Expr) bool {
		return optimizer.CanFail(e) || !logical.IsDeterministic(e)
	})
}

// plan chooses the operator for a node, and for all under it.
func (pl *Planner) plan(p logical.Plan) Node {
	switch n := p.(type) {
	case *logical.Scan:
		return &Scan{Scan: *n}
	case *logical.Values:
		return &Values{*n}
	case *logical.Range:
		return &Range{*n}
	case *logical.Project:
		return pl.over(&Project{*n})
	case *logical.Filter:
		if scan, ok := n.Input.(*logical.Scan); ok && logical.IsDeterministic(n.Condition) {
			return &Scan{Scan: *scan, Conditions: logical.Conjuncts(n.Condition)}
		}
		return pl.over(&Filter{*n})
	case *logical.Expand:
		return pl.over(&Expand{*n})
	case *logical.Generate:
		return pl.over(&Generate{*n})
	case *logical.Union:
		return pl.over(&Union{*n})
	case *logical.GroupLimit:
		return pl.over(&GroupLimit{*n})
	case *logical.Transform:
		return pl.over(&Transform{*n})
	case *logical.Sort:
		if stable := pl.computeOnce(n, logical.Exprs(n)); stable != nil {
			return pl.plan(stable)
		}
		return pl.over(&OrderBy{*n})
	case *logical.Join:
		return pl.join(n)
	case *logical.Aggregate:
		return pl.aggregate(n)
	case *logical.Window:
		return pl.window(n)
	case *logical.Limit:
		return pl.limit(n)
	case *logical.Repartition:
		return pl.repartition(n)
	case *logical.With, *logical.CTERef, *logical.Recursion:
		return pl.over(&Deferred{p})
	case *TopN:
		return pl.topN(n.Keys, n.Count, n.Input)
	case Node: // which Unplan has left
		return pl.over(n)
	}
	pl.err = cmp.Or(pl.err, types.InternalError.Errorf("there is no physical plan for %T", p))
	return &Values{*logical.Empty(p.Output())}
}

// over plans the inputs of a node, and ensures what it requires of them.
func (pl *Planner) over(n Node) Node {
	var inputs []Node
	for _, input := range logical.Inputs(n) {
		inputs = append(inputs, pl.plan(input))
	}
	return pl.ensure(n, inputs...)
}

// computeOnce returns p with the volatile ones among some of its expressions computed by a projection under it, or nil
// if none is volatile. An exchange, a sort and p itself would otherwise each see another value of a key.
func (pl *Planner) computeOnce(p logical.Plan, exprs []logical.Expr) logical.Plan {
	if !slices.ContainsFunc(exprs, isVolatile) {
		return nil
	}
	input := logical.Inputs(p)[0]
	below := logical.Keep(input, slices.Clone(input.Output()))
	stable := logical.MapExprs(p, func(e logical.Expr) logical.Expr {
		if !slices.Contains(exprs, e) || !isVolatile(e) {
			return e
		}
		column := pl.IDs.Column("_nondeterministic", e.Type())
		below.Exprs = append(below.Exprs, e)
		below.Columns = append(below.Columns, column)
		return column.Ref()
	})
	return logical.Keep(logical.WithInputs(stable, below), p.Output())
}

// unplanner is a node that can be taken back. One that cannot stays as it is, and hides its input from the optimizer.
type unplanner interface {
	// unplan returns the logical node that this one runs, or its input if the planner added it for another's sake.
	unplan() logical.Plan
}

// Unplan takes back the decisions that true sizes could change, so that the optimizer's rules and Plan can run again.
// Stages that have started stay, and so do the phases of aggregates.
func Unplan(p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		if n, ok := p.(unplanner); ok {
			return n.unplan()
		}
		return p
	})
}
