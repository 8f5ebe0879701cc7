package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Union has the partitions of all its inputs.
type Union struct{ logical.Union }

func init() { register(&Union{}) }

// Fields implements Node.
func (n *Union) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Columns(&c.Columns)
	v.Plans(&c.Inputs)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Union) Meaning() logical.Plan { return &n.Union }

// Explain implements Node.
func (n *Union) Explain() (name, detail string) { return plantext.Describe(&n.Union) }

func (n *Union) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Union) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Union) distribution([]distribution) distribution { return distribution{} }
func (n *Union) order([]keyList) keyList                  { return nil }
func (n *Union) partitions() partitionMap                 { return partitionMap{kind: concatenated} }
func (n *Union) sharing() Sharing                         { return NoSharing }
func (n *Union) mayDivide() bool                          { return true }
func (n *Union) dependsOnOrder() bool                     { return false }
func (n *Union) deterministic() bool                      { return true }
func (n *Union) unplan() logical.Plan                     { return &n.Union }

func (n *Union) sources() tracer {
	return func(c logical.Column) []source {
		at := logical.IndexOf(n.Columns, c.ID)
		if at < 0 {
			return nil
		}
		sources := make([]source, len(n.Inputs))
		for i, input := range n.Inputs {
			sources[i] = source{input: i, column: input.Output()[at], exact: true}
		}
		return sources
	}
}

// Coalesce merges neighbouring partitions, without an exchange.
type Coalesce struct{ logical.Repartition }

func init() { register(&Coalesce{}) }

// Fields implements Node.
func (n *Coalesce) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.SortKeys(&c.Keys)
	v.Plan(&c.Input)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Coalesce) Meaning() logical.Plan { return &n.Repartition }

// Explain implements Node.
func (n *Coalesce) Explain() (name, detail string) { return plantext.Describe(&n.Repartition) }

func (n *Coalesce) requiredDistribution(int) requirement { return anyDistribution }
func (n *Coalesce) requiredOrder(int) []logical.SortKey  { return nil }
func (n *Coalesce) order([]keyList) keyList              { return nil }
func (n *Coalesce) partitions() partitionMap             { return partitionMap{kind: merged, count: n.Partitions} }
func (n *Coalesce) sharing() Sharing                     { return NoSharing }
func (n *Coalesce) mayDivide() bool                      { return false }
func (n *Coalesce) dependsOnOrder() bool                 { return false }
func (n *Coalesce) deterministic() bool                  { return true }
func (n *Coalesce) sources() tracer                      { return noSources }
func (n *Coalesce) unplan() logical.Plan                 { return &n.Repartition }

func (n *Coalesce) distribution([]distribution) distribution {
	if n.Partitions == 1 {
		return singlePartition
	}
	return distribution{}
}
