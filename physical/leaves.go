package physical

import (
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/plantext"
)

// Values gives rows that are already known.
type Values struct{ logical.Values }

func init() { register(&Values{}) }

// Fields implements Node.
func (n *Values) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Columns(&c.Columns)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Values) Meaning() logical.Plan { return &n.Values }

// Explain implements Node.
func (n *Values) Explain() (name, detail string) {
	_, detail = plantext.Describe(&n.Values)
	return "LocalTableScan", detail
}

func (n *Values) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Values) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Values) distribution([]distribution) distribution { return leafDistribution(n.Splits()) }
func (n *Values) order([]keyList) keyList                  { return nil }
func (n *Values) partitions() partitionMap                 { return partitionMap{kind: fixed, count: n.Splits()} }
func (n *Values) sharing() Sharing                         { return NoSharing }
func (n *Values) mayDivide() bool                          { return true }
func (n *Values) dependsOnOrder() bool                     { return false }
func (n *Values) deterministic() bool                      { return true }
func (n *Values) sources() tracer                          { return noSources }
func (n *Values) unplan() logical.Plan                     { return &n.Values }

// Range counts.
type Range struct{ logical.Range }

func init() { register(&Range{}) }

// Fields implements Node.
func (n *Range) Fields(v logical.Visitor) logical.Plan {
	c := *n
	v.Column(&c.Column)
	return logical.Rebuilt(v, n, c)
}

// Meaning implements Node.
func (n *Range) Meaning() logical.Plan { return &n.Range }

// Explain implements Node.
func (n *Range) Explain() (name, detail string) { return plantext.Describe(&n.Range) }

func (n *Range) requiredDistribution(int) requirement     { return anyDistribution }
func (n *Range) requiredOrder(int) []logical.SortKey      { return nil }
func (n *Range) distribution([]distribution) distribution { return leafDistribution(n.Splits()) }
func (n *Range) order([]keyList) keyList                  { return nil }
func (n *Range) partitions() partitionMap                 { return partitionMap{kind: fixed, count: n.Splits()} }
func (n *Range) sharing() Sharing                         { return NoSharing }
func (n *Range) mayDivide() bool                          { return true }
func (n *Range) dependsOnOrder() bool                     { return false }
func (n *Range) deterministic() bool                      { return true }
func (n *Range) sources() tracer                          { return noSources }
func (n *Range) unplan() logical.Plan                     { return &n.Range }

func leafDistribution(partitions int) distribution {
	if partitions == 1 {
		return singlePartition
	}
	return distribution{}
}
