package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Window computes its calls over rows that come sorted.
type Window struct{ logical.Window }

func init() { register(&Window{}) }

// Fields implements Node.
func (n *Window) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.PartitionBy)
	v.SortKeys(&c.OrderBy)
	v.WindowCalls(&c.Calls)
	v.Columns(&c.Columns)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Window) Meaning() logical.Plan { return &n.Window }

// Explain implements Node.
func (n *Window) Explain() (name, detail string) { return plantext.Describe(&n.Window) }

func (n *Window) requiredDistribution(int) requirement { return clusteredBy(n.PartitionBy) }
func (n *Window) requiredOrder(int) []logical.SortKey {
	return append(ascending(n.PartitionBy), n.OrderBy...)
}
func (n *Window) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *Window) order(inputs []keyList) keyList                  { return inputs[0] }
func (n *Window) partitions() partitionMap                        { return samePartitions }
func (n *Window) sharing() Sharing                                { return NoSharing }
func (n *Window) mayDivide() bool                                 { return true }
func (n *Window) dependsOnOrder() bool                            { return false }
func (n *Window) deterministic() bool                             { return true }
func (n *Window) unplan() logical.Plan                            { return &n.Window }

func (n *Window) sources() tracer {
	return func(c logical.Column) []source {
		if !containsExpr(n.PartitionBy, c.Ref()) {
			return nil
		}
		return []source{{column: c}}
	}
}

// GroupLimit drops some of the rows that rank too low in their group. It ranks a stretch of rows at a time.
type GroupLimit struct{ logical.GroupLimit }

func init() { register(&GroupLimit{}) }

// Fields implements Node.
func (n *GroupLimit) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Exprs(&c.PartitionBy)
	v.SortKeys(&c.OrderBy)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *GroupLimit) Meaning() logical.Plan { return &n.GroupLimit }

// Explain implements Node.
func (n *GroupLimit) Explain() (name, detail string) { return plantext.Describe(&n.GroupLimit) }

func (n *GroupLimit) requiredDistribution(int) requirement            { return anyDistribution }
func (n *GroupLimit) requiredOrder(int) []logical.SortKey             { return nil }
func (n *GroupLimit) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *GroupLimit) order([]keyList) keyList                         { return nil }
func (n *GroupLimit) partitions() partitionMap                        { return samePartitions }
func (n *GroupLimit) sharing() Sharing                                { return NoSharing }
func (n *GroupLimit) mayDivide() bool                                 { return true }
func (n *GroupLimit) dependsOnOrder() bool                            { return false }
func (n *GroupLimit) deterministic() bool                             { return true }
func (n *GroupLimit) sources() tracer                                 { return noSources }
func (n *GroupLimit) unplan() logical.Plan                            { return &n.GroupLimit }

// parallelSortRows is how many rows repay being sorted on all cores before they meet in a window that has no keys.
const parallelSortRows = 200_000

func (pl *Planner) window(n *logical.Window) Node {
	if stable := pl.computeOnce(n, logical.Exprs(n)); stable != nil {
		return pl.plan(stable)
	}
	w, input := &Window{*n}, pl.plan(n.Input)
	if positions := pl.orderOf(input).permutationOf(n.PartitionBy); positions != nil {
		w.PartitionBy = pick(n.PartitionBy, positions)
	}
	isGlobal := len(n.PartitionBy) == 0 && len(n.OrderBy) > 0
	if isGlobal && !pl.isSingle(input) && !pl.isSortedBy(input, n.OrderBy) && pl.Estimates.Rows(n.Input) > parallelSortRows {
		input = pl.ensure(&OrderBy{logical.Sort{Keys: n.OrderBy}}, input)
	}
	return pl.ensure(w, input)
}
