package physical

import (
	"cmp"
	"math"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

// maxTopN is the largest limit over a sort that is planned as a top-n.
const maxTopN = 1 << 20

// Planner makes the physical plans of one statement.
type Planner struct {
	*optimizer.Query
	Cores int
	// Memory returns the statement's share of the budget, which shrinks as others start.
	Memory func() int64
	// Distributed is set if tasks run in several processes, each of which builds a broadcast table for itself.
	Distributed bool

	lastStage     StageID
	distributions map[logical.Plan]distribution
	err           error
}

// Plan returns a plan that exec can run, stage by stage. The input is a logical plan, or one from Unplan.
func (pl *Planner) Plan(p logical.Plan) (logical.Plan, error) {
	pl.distributions = map[logical.Plan]distribution{}
	return pl.addRuntimeFilters(pl.plan(p)), pl.err
}

// PlanResult is Plan for the plan whose rows are read in order, so that its reader can apply a limit.
func (pl *Planner) PlanResult(p logical.Plan) (logical.Plan, error) {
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

// Unplan takes back the decisions that true sizes could change: those about joins, unless their stages have started.
func Unplan(p logical.Plan) logical.Plan {
	return logical.TransformUp(p, func(p logical.Plan) logical.Plan {
		switch n := p.(type) {
		case *Join:
			plain := n.Join
			if n.Strategy == SortMerge {
				plain.Left, plain.Right = logical.Inputs(n.Left)[0], logical.Inputs(n.Right)[0]
			}
			return &plain
		case *Exchange:
			if n.Origin == ForJoin || n.Origin == ForBroadcast {
				return n.Input
			}
		case *Scan:
			return n.Meaning()
		case *CollectLimit:
			return &n.Limit
		}
		return p
	})
}

func (pl *Planner) plan(p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Scan:
		return &Scan{Scan: *n}
	case *logical.Filter:
		if scan, ok := n.Input.(*logical.Scan); ok && logical.IsDeterministic(n.Condition) {
			return &Scan{Scan: *scan, Conditions: logical.Conjuncts(n.Condition)}
		}
	case *logical.Join:
		return pl.join(n)
	case *logical.Aggregate:
		return pl.aggregate(n)
	case *logical.Window:
		return pl.window(n)
	case *logical.Transform:
		if n.Grouped {
			return logical.WithInputs(n, pl.clustered(pl.plan(n.Input), n.Args[:1]))
		}
	case *logical.Sort:
		return pl.sort(n)
	case *logical.Limit:
		return pl.limit(n)
	case *TopN:
		if !n.Partial {
			return pl.topN(n.Keys, n.Count, n.Input)
		}
	case *logical.Repartition:
		return pl.repartition(n)
	}
	return logical.MapInputs(p, pl.plan)
}

// Exchange returns a new exchange.
func (pl *Planner) Exchange(layout Layout, input logical.Plan) *Exchange {
	pl.lastStage++
	if layout.Placement == Anywhere || layout.Placement == Single {
		layout.Partitions = 1
	} else if layout.Partitions == 0 {
		layout.Partitions = pl.shufflePartitions()
	}
	return &Exchange{ID: pl.lastStage, Layout: layout, Input: input}
}

func (pl *Planner) shufflePartitions() int {
	settings := pl.Env.Settings
	partitions := conf.ShufflePartitions.Get(settings)
	if conf.Adaptive.Get(settings) && conf.CoalescePartitions.Get(settings) {
		return conf.InitialPartitions.GetOr(settings, partitions)
	}
	return partitions
}

// ascending returns keys for sorting or hashing by the expressions.
func ascending(exprs []logical.Expr) []logical.SortKey {
	keys := make([]logical.SortKey, len(exprs))
	for i, e := range exprs {
		keys[i] = logical.SortKey{Expr: e, NullsFirst: true}
	}
	return keys
}

// clustered returns input, exchanged unless rows with equal keys are already together.
func (pl *Planner) clustered(input logical.Plan, keys []logical.Expr) logical.Plan {
	switch {
	case pl.distributionOf(input).clusters(keys):
		return input
	case len(keys) == 0:
		return pl.Exchange(Layout{Placement: Single}, input)
	}
	return pl.Exchange(Layout{Placement: Hashed, Keys: ascending(keys)}, input)
}

// window sorts many rows on all cores, before they meet in the one partition of a window that has no keys.
func (pl *Planner) window(n *logical.Window) logical.Plan {
	const manyRows = 200_000
	c := *n
	c.Input = pl.plan(n.Input)
	if len(n.PartitionBy) == 0 && len(n.OrderBy) > 0 && pl.distributionOf(c.Input).placement != Single &&
		pl.Estimates.Rows(n.Input) > manyRows && !slices.ContainsFunc(n.OrderBy, func(k logical.SortKey) bool { return isVolatile(k.Expr) }) {
		c.Input, c.Sorted = pl.sorted(n.OrderBy, c.Input), true
	}
	c.Input = pl.clustered(c.Input, n.PartitionBy)
	return &c
}

func (pl *Planner) aggregate(n *logical.Aggregate) logical.Plan {
	input := pl.plan(n.Input)
	hasDistinct := slices.ContainsFunc(n.Calls, func(call logical.AggregateCall) bool { return call.Distinct })
	if hasDistinct || pl.distributionOf(input).clusters(n.Keys) && !pl.endsInSkew(input) {
		return logical.WithInputs(n, pl.clustered(input, n.Keys))
	}
	keys := n.Columns[:len(n.Keys):len(n.Keys)]
	partial := &PartialAggregate{
		Aggregate: logical.Aggregate{Keys: n.Keys, Calls: n.Calls, Columns: keys, Input: input},
		Results:   logical.TypesOf(n.Columns[len(keys):]),
	}
	final := &FinalAggregate{KeyCount: len(keys), Calls: n.Calls, Columns: n.Columns, Groups: pl.Estimates.Rows(n)}
	for i, call := range n.Calls {
		result := n.Columns[len(keys)+i]
		partial.Columns = append(partial.Columns, pl.IDs.Column(call.Function.Name, pl.stateType(call, result.Type)))
	}
	final.Input = pl.clustered(partial, logical.Refs(keys))
	return final
}

// DescribeCall returns an aggregate call as its function takes it.
func DescribeCall(env *kernel.Env, call logical.AggregateCall, result types.Type) *builtin.Call {
	return &builtin.Call{Env: env, Function: call.Function, Args: eval.Describe(env, call.Args), Result: result}
}

func (pl *Planner) stateType(call logical.AggregateCall, result types.Type) types.Type {
	accumulator, err := call.Function.NewAccumulator(DescribeCall(pl.Env, call, result), nil)
	if err != nil {
		pl.err = cmp.Or(pl.err, err)
		return result
	}
	return accumulator.StateType()
}

func (pl *Planner) sort(n *logical.Sort) logical.Plan {
	input := pl.plan(n.Input)
	if n.Local || pl.distributionOf(input).placement == Single {
		return logical.WithInputs(n, input)
	}
	return pl.sorted(n.Keys, input)
}

func (pl *Planner) sorted(keys []logical.SortKey, input logical.Plan) logical.Plan {
	return &logical.Sort{Keys: keys, Local: true, Input: pl.Exchange(Layout{Placement: Ranged, Keys: keys}, input)}
}

// Reach returns how many rows a limit reads.
func Reach(n *logical.Limit) int64 {
	if n.Count == logical.NoLimit || n.Count > math.MaxInt64-n.Offset {
		return math.MaxInt64
	}
	return n.Count + n.Offset
}

// topNOf returns the sort under a limit, if the two are best run as one.
func topNOf(n *logical.Limit) *logical.Sort {
	if sort, ok := n.Input.(*logical.Sort); ok && !sort.Local && Reach(n) <= maxTopN {
		return sort
	}
	return nil
}

func (pl *Planner) limit(n *logical.Limit) logical.Plan {
	if sort := topNOf(n); sort != nil {
		top := pl.topN(sort.Keys, Reach(n), sort.Input)
		if n.Offset == 0 {
			return top
		}
		return logical.WithInputs(n, top)
	}
	input := pl.plan(n.Input)
	if pl.distributionOf(input).placement != Single {
		input = pl.Exchange(Layout{Placement: Single}, &LocalLimit{Count: Reach(n), Input: input})
	}
	return logical.WithInputs(n, input)
}

func (pl *Planner) topN(keys []logical.SortKey, count int64, input logical.Plan) logical.Plan {
	input = pl.plan(input)
	if pl.distributionOf(input).placement != Single {
		input = pl.Exchange(Layout{Placement: Single}, &TopN{Keys: keys, Count: count, Partial: true, Input: input})
	}
	return &TopN{Keys: keys, Count: count, Input: input}
}

func (pl *Planner) repartition(n *logical.Repartition) logical.Plan {
	input := pl.plan(n.Input)
	if n.Kind == logical.Shrink {
		return logical.WithInputs(n, input)
	}
	layout := Layout{Placement: Hashed, Origin: ByUser, Partitions: n.Partitions, Keys: n.Keys}
	switch {
	case n.Partitions == 1:
		layout.Placement, layout.Keys = Single, nil
	case len(n.Keys) == 0:
		layout.Placement = RoundRobin
	case n.Kind == logical.ByRange:
		layout.Placement = Ranged
	}
	if n.Kind == logical.Rebalance {
		layout.Origin = Rebalancing
	} else if n.Partitions > 0 {
		layout.Origin = FixedByUser
	}
	return pl.Exchange(layout, input)
}
