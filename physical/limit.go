package physical

import (
	"math"
	"strconv"

	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Limit skips some rows, and keeps the next.
type Limit struct{ logical.Limit }

func init() { register(&Limit{}) }

// Fields implements Node.
func (n *Limit) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Limit) Meaning() logical.Plan { return &n.Limit }

// Explain implements Node.
func (n *Limit) Explain() (name, detail string) { return plantext.Describe(&n.Limit) }

func (n *Limit) requiredDistribution(int) requirement            { return allTogether }
func (n *Limit) requiredOrder(int) []logical.SortKey             { return nil }
func (n *Limit) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *Limit) order(inputs []keyList) keyList                  { return inputs[0] }
func (n *Limit) partitions() partitionMap                        { return samePartitions }
func (n *Limit) sharing() Sharing                                { return NoSharing }
func (n *Limit) mayDivide() bool                                 { return true }
func (n *Limit) dependsOnOrder() bool                            { return false }
func (n *Limit) deterministic() bool                             { return true }
func (n *Limit) sources() tracer                                 { return noSources }
func (n *Limit) unplan() logical.Plan                            { return &n.Limit }

// LocalLimit stops a stage once it has given Count rows. It lies directly under an exchange.
type LocalLimit struct {
	Count int64
	Input logical.Plan
}

func init() { register(&LocalLimit{}) }

// Output implements Node.
func (n *LocalLimit) Output() []logical.Column { return n.Input.Output() }

// Fields implements Node.
func (n *LocalLimit) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *LocalLimit) Meaning() logical.Plan { return &logical.Limit{Count: n.Count, Input: n.Input} }

// Explain implements Node.
func (n *LocalLimit) Explain() (name, detail string) {
	return "LocalLimit", strconv.FormatInt(n.Count, 10)
}

func (n *LocalLimit) requiredDistribution(int) requirement     { return anyDistribution }
func (n *LocalLimit) requiredOrder(int) []logical.SortKey      { return nil }
func (n *LocalLimit) distribution([]distribution) distribution { return distribution{} }
func (n *LocalLimit) order(inputs []keyList) keyList           { return inputs[0] }
func (n *LocalLimit) partitions() partitionMap                 { return samePartitions }
func (n *LocalLimit) sharing() Sharing                         { return MayShare }
func (n *LocalLimit) mayDivide() bool                          { return true }
func (n *LocalLimit) dependsOnOrder() bool                     { return false }
func (n *LocalLimit) deterministic() bool                      { return true }
func (n *LocalLimit) sources() tracer                          { return noSources }
func (n *LocalLimit) unplan() logical.Plan                     { return n.Input }

// CollectLimit is a limit at the root of a plan, which the reader of the result applies.
type CollectLimit struct{ logical.Limit }

func init() { register(&CollectLimit{}) }

// Fields implements Node.
func (n *CollectLimit) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *CollectLimit) Meaning() logical.Plan { return &n.Limit }

// Explain implements Node.
func (n *CollectLimit) Explain() (name, detail string) {
	_, detail = plantext.Describe(&n.Limit)
	return "CollectLimit", detail
}

func (n *CollectLimit) requiredDistribution(int) requirement            { return anyDistribution }
func (n *CollectLimit) requiredOrder(int) []logical.SortKey             { return nil }
func (n *CollectLimit) distribution(inputs []distribution) distribution { return inputs[0] }
func (n *CollectLimit) order(inputs []keyList) keyList                  { return inputs[0] }
func (n *CollectLimit) partitions() partitionMap                        { return samePartitions }
func (n *CollectLimit) sharing() Sharing                                { return NoSharing }
func (n *CollectLimit) mayDivide() bool                                 { return true }
func (n *CollectLimit) dependsOnOrder() bool                            { return false }
func (n *CollectLimit) deterministic() bool                             { return true }
func (n *CollectLimit) sources() tracer                                 { return noSources }
func (n *CollectLimit) unplan() logical.Plan                            { return &n.Limit }

// Reach returns how many rows a limit reads.
func Reach(n *logical.Limit) int64 {
	if n.Count == logical.NoLimit || n.Count > math.MaxInt64-n.Offset {
		return math.MaxInt64
	}
	return n.Count + n.Offset
}

func (pl *Planner) limit(n *logical.Limit) Node {
	if sort := topNOf(n); sort != nil {
		top := pl.topN(sort.Keys, Reach(n), sort.Input)
		if n.Offset == 0 {
			return top
		}
		return pl.ensure(&Limit{*n}, top)
	}
	input := pl.plan(n.Input)
	if !pl.isSingle(input) {
		input = &LocalLimit{Count: Reach(n), Input: input}
	}
	return pl.ensure(&Limit{*n}, input)
}
