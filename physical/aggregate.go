package physical

import (
	"cmp"
	"slices"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/eval"
	"github.com/flint/flint/logical/plantext"
	"github.com/flint/flint/optimizer"
	"github.com/flint/flint/types"
)

// Aggregate computes its groups in one phase.
type Aggregate struct{ logical.Aggregate }

func init() { register(&Aggregate{}) }

// Fields implements Node.
func (n *Aggregate) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.Keys)
	v.Aggregates(&c.Calls)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Aggregate) Meaning() logical.Plan { return &n.Aggregate }

// Explain implements Node.
func (n *Aggregate) Explain() (name, detail string) {
	_, detail = plantext.Describe(&n.Aggregate)
	return "HashAggregate", detail
}

func (n *Aggregate) requiredDistribution(int) requirement { return clusteredBy(n.Keys) }
func (n *Aggregate) requiredOrder(int) []logical.SortKey  { return nil }
func (n *Aggregate) distribution(inputs []distribution) distribution {
	return inputs[0].through(n.Keys, n.Columns)
}
func (n *Aggregate) order([]keyList) keyList  { return nil }
func (n *Aggregate) partitions() partitionMap { return samePartitions }
func (n *Aggregate) sharing() Sharing         { return NoSharing }
func (n *Aggregate) mayDivide() bool          { return true }
func (n *Aggregate) dependsOnOrder() bool     { return false }
func (n *Aggregate) deterministic() bool      { return true }
func (n *Aggregate) sources() tracer          { return groupedBy(n.Keys, n.Columns) }
func (n *Aggregate) unplan() logical.Plan     { return &n.Aggregate }

// PartialAggregate is the first of two phases. Its Columns are the keys, and then the states of the calls. It lies
// directly under an exchange.
type PartialAggregate struct {
	logical.Aggregate
	// Results are the types that the calls have in the end.
	Results []types.Type
}

func init() { register(&PartialAggregate{}) }

// Fields implements Node.
func (n *PartialAggregate) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.Keys)
	v.Aggregates(&c.Calls)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *PartialAggregate) Meaning() logical.Plan { return &n.Aggregate }

// Explain implements Node.
func (n *PartialAggregate) Explain() (name, detail string) {
	return "HashAggregate", plantext.Aggregate(&n.Aggregate, "partial_")
}

func (n *PartialAggregate) requiredDistribution(int) requirement     { return anyDistribution }
func (n *PartialAggregate) requiredOrder(int) []logical.SortKey      { return nil }
func (n *PartialAggregate) distribution([]distribution) distribution { return distribution{} }
func (n *PartialAggregate) order([]keyList) keyList                  { return nil }
func (n *PartialAggregate) partitions() partitionMap                 { return samePartitions }
func (n *PartialAggregate) sharing() Sharing                         { return NoSharing }
func (n *PartialAggregate) mayDivide() bool                          { return true }
func (n *PartialAggregate) dependsOnOrder() bool                     { return n.MergesInOrder() }
func (n *PartialAggregate) deterministic() bool                      { return true }
func (n *PartialAggregate) sources() tracer                          { return groupedBy(n.Keys, n.Columns) }

// MergesInOrder reports whether the states have to be merged in the order of their rows, as those of first() do.
func (n *PartialAggregate) MergesInOrder() bool { return anyHeedsOrder(n.Calls) }

// FinalAggregate merges the rows of a PartialAggregate. Its Calls are only there to say which functions those are.
type FinalAggregate struct {
	KeyCount int
	Calls    []logical.AggregateCall
	Columns  []logical.Column
	// Groups is the estimated number of rows.
	Groups float64
	Input  logical.Plan
}

func init() { register(&FinalAggregate{}) }

// Output implements Node.
func (n *FinalAggregate) Output() []logical.Column { return n.Columns }

// Fields implements Node.
func (n *FinalAggregate) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *FinalAggregate) Meaning() logical.Plan {
	groups := n.Groups
	if stage := StageOf(n.Input); stage != nil && stage.Sizes != nil && n.KeyCount > 0 {
		groups = float64(stage.Sizes.Rows) // at most; a group may have come from several tasks
	}
	return &optimizer.Counted{Plan: &logical.Aggregate{Keys: n.keys(), Columns: n.Columns, Input: n.Input}, Rows: groups}
}

// Explain implements Node.
func (n *FinalAggregate) Explain() (name, detail string) {
	shown := &logical.Aggregate{Keys: logical.Refs(n.Columns[:n.KeyCount]), Calls: n.Calls, Columns: n.Columns}
	return "HashAggregate", plantext.Aggregate(shown, "")
}

func (n *FinalAggregate) requiredDistribution(int) requirement { return clusteredBy(n.keys()) }
func (n *FinalAggregate) requiredOrder(int) []logical.SortKey  { return nil }
func (n *FinalAggregate) order([]keyList) keyList              { return nil }
func (n *FinalAggregate) partitions() partitionMap             { return samePartitions }
func (n *FinalAggregate) sharing() Sharing                     { return NoSharing }
func (n *FinalAggregate) mayDivide() bool                      { return true }
func (n *FinalAggregate) dependsOnOrder() bool                 { return false }
func (n *FinalAggregate) deterministic() bool                  { return true }
func (n *FinalAggregate) sources() tracer                      { return groupedBy(n.keys(), n.Columns) }

func (n *FinalAggregate) distribution(inputs []distribution) distribution {
	return inputs[0].through(n.keys(), n.Columns)
}

func (n *FinalAggregate) keys() []logical.Expr { return logical.Refs(n.Input.Output()[:n.KeyCount]) }

// aggregate takes one phase if the rows of each group are together already, if a DISTINCT call needs them to be,
// or if a first phase would only pack them into arrays.
func (pl *Planner) aggregate(n *logical.Aggregate) Node {
	takesRows := func(call logical.AggregateCall) bool {
		return call.Distinct || call.Function.Collects && len(n.Keys) > 0
	}
	if slices.ContainsFunc(n.Calls, takesRows) {
		if stable := pl.computeOnce(n, n.Keys); stable != nil {
			return pl.plan(stable)
		}
		return inOrderIfNeeded(pl.over(&Aggregate{*n}), n.Calls)
	}
	input := pl.plan(n.Input)
	if d := pl.distributionOf(input); d.clusters(n.Keys) && !d.skewed {
		return pl.ensure(&Aggregate{*n}, input)
	}
	keys := slices.Clip(n.Columns[:len(n.Keys)])
	partial := &PartialAggregate{
		Aggregate: logical.Aggregate{Keys: n.Keys, Calls: n.Calls, Columns: keys, Input: input},
		Results:   logical.TypesOf(n.Columns[len(keys):]),
	}
	for i, call := range n.Calls {
		state := pl.IDs.Column(call.Function.Name, pl.stateType(call, partial.Results[i]))
		partial.Columns = append(partial.Columns, state)
	}
	final := &FinalAggregate{KeyCount: len(keys), Calls: n.Calls, Columns: n.Columns, Groups: pl.Estimates.Rows(n), Input: partial}
	return pl.ensure(final, partial)
}

// inOrderIfNeeded has the exchange that was just made for an aggregate keep the order of its rows, if a call heeds that.
func inOrderIfNeeded(n Node, calls []logical.AggregateCall) Node {
	if exchange, ok := Inputs(n)[0].(*Exchange); ok && anyHeedsOrder(calls) {
		exchange.InOrder = true
	}
	return n
}

func anyHeedsOrder(calls []logical.AggregateCall) bool {
	return slices.ContainsFunc(calls, func(call logical.AggregateCall) bool { return !optimizer.IgnoresOrder(call) })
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
